#include "agent/past.h"

#include "base/text.h"

enum { TITLE_LENGTH = 200 };

typedef struct {
    char *turn;
    char *checkpoint; /* NULL if the next message is its prompt */
    guint messages, settings;
} Point;

struct KerfPast {
    KerfMessages *messages;
    KerfSpool *spool;
    GArray *points;
    GArray *settings;  /* for each setting of a state, the KerfSpooled of {name, old?} */
    GHashTable *state; /* values by "owner, newline, key" */
};

static void
clear_point(gpointer point)
{
    g_free(((Point *)point)->turn);
    g_free(((Point *)point)->checkpoint);
}

KerfPast *
kerf_past_new(KerfMessages *messages, KerfSpool *spool)
{
    KerfPast *past = g_new(KerfPast, 1);
    *past = (KerfPast){ messages, spool, g_array_new(FALSE, FALSE, sizeof(Point)),
                        g_array_new(FALSE, FALSE, sizeof(KerfSpooled)),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                              (GDestroyNotify)cJSON_Delete) };
    g_array_set_clear_func(past->points, clear_point);
    return past;
}

void
kerf_past_free(KerfPast *past)
{
    g_array_unref(past->points);
    g_array_unref(past->settings);
    g_hash_table_unref(past->state);
    g_free(past);
}

static const Point *
find(const KerfPast *past, const char *turn)
{
    for (guint i = past->points->len; i-- > 0;) {
        if (g_strcmp0(g_array_index(past->points, Point, i).turn, turn) == 0)
            return &g_array_index(past->points, Point, i);
    }
    return NULL;
}

static void
go_back(KerfPast *past, const Point *point)
{
    for (guint i = past->settings->len; i-- > point->settings;) {
        g_autoptr(cJSON) setting =
            kerf_spool_get(past->spool, g_array_index(past->settings, KerfSpooled, i));
        g_hash_table_insert(past->state, g_strdup(kerf_json_get_string(setting, "name", "")),
                            kerf_json_steal(setting, "old"));
    }
    g_array_set_size(past->settings, point->settings);
    kerf_messages_truncate(past->messages, point->messages);
    g_array_set_size(past->points,
                     point - (Point *)past->points->data + (point->checkpoint != NULL));
}

static char *
name_state(const cJSON *record)
{
    return g_strconcat(kerf_json_get_string(record, "owner", ""), "\n",
                       kerf_json_get_string(record, "key", ""), NULL);
}

void
kerf_past_overwrite(KerfPast *past, cJSON *record)
{
    g_hash_table_insert(past->state, name_state(record), kerf_json_steal(record, "value"));
}

static void
set_state(KerfPast *past, cJSON *record)
{
    g_autofree char *name = name_state(record);
    g_autoptr(cJSON) setting =
        kerf_json_object("name", kerf_json_string(name), "old",
                         kerf_json_copy(g_hash_table_lookup(past->state, name)), NULL);
    KerfSpooled spooled = kerf_spool_put(past->spool, setting);
    g_array_append_val(past->settings, spooled);
    kerf_past_overwrite(past, record);
}

void
kerf_past_take(KerfPast *past, cJSON *record)
{
    const char *turn = kerf_json_get_string(record, "turn", NULL);
    gboolean named = kerf_json_has_type(record, "checkpoint");
    if (kerf_json_has_type(record, "state")) {
        set_state(past, record);
    } else if (kerf_json_has_type(record, "rewind") && find(past, turn) != NULL) {
        go_back(past, find(past, turn));
    } else if (turn != NULL && (named || kerf_json_has_type(record, "user"))) {
        /* A damaged journal may count more than there are. */
        guint last = past->points->len;
        guint floor = last > 0 ? g_array_index(past->points, Point, last - 1).settings : 0;
        gint64 own = kerf_json_get_int(record, "states", 0);
        own = CLAMP(own, 0, (gint64)(past->settings->len - floor));
        Point point = { g_strdup(turn),
                        named ? g_strdup(kerf_json_get_string(record, "name", "")) : NULL,
                        kerf_messages_list(past->messages)->len, past->settings->len - (guint)own };
        g_array_append_val(past->points, point);
    }
}

const cJSON *
kerf_past_state(const KerfPast *past, const char *owner, const char *key)
{
    g_autofree char *name = g_strconcat(owner, "\n", key, NULL);
    return g_hash_table_lookup(past->state, name);
}

static char *
prompt_of(const KerfPast *past, const Point *point)
{
    if (point->checkpoint != NULL)
        return NULL;
    g_autoptr(cJSON) message = kerf_messages_recall(past->messages, point->messages);
    return g_strdup(kerf_json_get_string(message, "text", ""));
}

static cJSON *
describe(const KerfPast *past, const Point *point)
{
    g_autofree char *prompt = prompt_of(past, point);
    g_autofree char *title = prompt != NULL ? kerf_text_headline(prompt, TITLE_LENGTH) : NULL;
    return kerf_json_object("turn", kerf_json_string(point->turn), "title", kerf_json_string(title),
                            "checkpoint", kerf_json_string(point->checkpoint), NULL);
}

cJSON *
kerf_past_points(const KerfPast *past)
{
    cJSON *points = cJSON_CreateArray();
    for (guint i = 0; i < past->points->len; i++)
        cJSON_AddItemToArray(points, describe(past, &g_array_index(past->points, Point, i)));
    return points;
}

cJSON *
kerf_past_point(const KerfPast *past, const char *turn)
{
    const Point *point = find(past, turn);
    if (point == NULL)
        return NULL;
    g_autofree char *prompt = prompt_of(past, point);
    cJSON *description = describe(past, point);
    kerf_json_set(description, "prompt", kerf_json_string(prompt));
    return description;
}
