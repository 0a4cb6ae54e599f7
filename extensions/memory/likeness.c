#include "likeness.h"

#include "base/text.h"
#include "db.h"
#include "live.h"

#include <math.h>
#include <poll.h>
#include <sys/eventfd.h>

enum { TEXT_BYTES = 1000, BATCH = 32 }; /* Some servers refuse a text of over 512 tokens. */

/* Some models put even unrelated texts at a cosine of 0.8. These show where a model's zero is. */
static const char *const unrelated[] = {
    "Garden: tomatoes ripen in late summer\nWater them in the morning.",
    "Choir: rehearsals are held in the town hall\nBring the sheet music.",
    "Ferry: the crossing to the island takes an hour\nIt does not sail in storms.",
};

typedef struct {
    GPtrArray *keys;     /* a hash of the model and the text, for each text */
    GHashTable *vectors; /* GBytes of floats, by key */
    GHashTable *stored;  /* the keys that the file has */
} Cache;

/* Writes what is new, reads what is wanted, and drops the rest. */
static void
exchange(Db *db, gpointer data)
{
    Cache *cache = data;
    db_do(db, "CREATE TABLE IF NOT EXISTS vectors(key PRIMARY KEY, vector)", "");
    g_autoptr(cJSON) keys = kerf_json_strv((const char *const *)cache->keys->pdata);
    g_autofree char *wanted = kerf_json_print(keys);
    db_do(db, "DELETE FROM vectors WHERE key NOT IN (SELECT value FROM json_each(?))", "s", wanted);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, cache->vectors);
    for (gpointer key, vector; g_hash_table_iter_next(&iter, &key, &vector);) {
        if (!g_hash_table_contains(cache->stored, key))
            db_do(db, "REPLACE INTO vectors VALUES (?, ?)", "sb", key, vector);
    }
    Rows *rows = db_select(db, "SELECT key, vector FROM vectors", "");
    while (db_next(db, rows)) {
        g_hash_table_add(cache->stored, g_strdup(db_text(rows, 0)));
        g_hash_table_replace(cache->vectors, g_strdup(db_text(rows, 0)), db_bytes(rows, 1));
    }
}

static GBytes *
to_floats(const cJSON *numbers)
{
    GByteArray *floats = g_byte_array_new();
    KERF_JSON_FOREACH(number, numbers)
        g_byte_array_append(floats, (guint8 *)&(float){ (float)number->valuedouble },
                            sizeof(float));
    return g_byte_array_free_to_bytes(floats);
}

static double
cosine(GBytes *a, GBytes *b)
{
    const float *left = g_bytes_get_data(a, NULL), *right = g_bytes_get_data(b, NULL);
    double product = 0, left_square = 0, right_square = 0;
    for (gsize i = 0; i < MIN(g_bytes_get_size(a), g_bytes_get_size(b)) / sizeof(float); i++) {
        product += left[i] * right[i];
        left_square += left[i] * left[i];
        right_square += right[i] * right[i];
    }
    double value = product / sqrt(left_square * right_square);
    return isfinite(value) ? value : 0;
}

/* Takes `texts`. */
static cJSON *
embed(KerfCall *call, cJSON *texts, GError **error)
{
    g_autoptr(cJSON) result =
        kerf_call_request(call, "model.embed", kerf_json_object("texts", texts, NULL), error);
    return kerf_json_steal(result, "vectors");
}

/* Each batch is stored as it comes, so that short sessions get there in the end. */
static gboolean
fill(KerfCall *call, Cache *cache, char **texts, GError **error)
{
    const cJSON *info = kerf_call_get(call, "info");
    for (guint next = 0; db_run(info, "vectors", exchange, cache, error);) {
        g_autoptr(GPtrArray) keys = g_ptr_array_new();
        g_autoptr(cJSON) batch = cJSON_CreateArray();
        for (; texts[next] != NULL && keys->len < BATCH; next++) {
            if (g_hash_table_contains(cache->vectors, cache->keys->pdata[next]))
                continue;
            g_ptr_array_add(keys, cache->keys->pdata[next]);
            cJSON_AddItemToArray(batch, kerf_json_string(texts[next]));
        }
        if (keys->len == 0)
            return TRUE;
        g_autoptr(cJSON) vectors = embed(call, g_steal_pointer(&batch), error);
        if (vectors == NULL)
            return FALSE;
        guint i = 0;
        KERF_JSON_FOREACH(vector, vectors)
            g_hash_table_replace(cache->vectors, g_strdup(keys->pdata[i++]), to_floats(vector));
    }
    return FALSE;
}

static cJSON *
compare(KerfCall *call, GError **error)
{
    g_autoptr(cJSON) asked = embed(call, kerf_json_copy(kerf_call_get(call, "query")), error);
    if (asked == NULL)
        return NULL;
    g_autoptr(GBytes) query = to_floats(asked->child);
    g_auto(GStrv) texts = kerf_json_get_strv(kerf_call_get(call, "compared"), "texts");
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (char **text = texts; *text != NULL; text++) {
        /* A local server may run another model under the same name; its size often shows that. */
        g_autofree char *source = g_strdup_printf(
            "%s %zu %s", kerf_call_get_string(call, "model", ""), g_bytes_get_size(query), *text);
        g_ptr_array_add(keys, g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1));
    }
    g_autoptr(GHashTable) vectors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) stored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!fill(call, &(Cache){ keys, vectors, stored }, texts, error))
        return NULL;

    cJSON *likeness = cJSON_CreateArray();
    double zero = 0;
    for (guint i = 0; i < keys->len; i++) {
        double value = cosine(query, g_hash_table_lookup(vectors, keys->pdata[i]));
        if (i < G_N_ELEMENTS(unrelated))
            zero += value / G_N_ELEMENTS(unrelated);
        else
            cJSON_AddItemToArray(likeness,
                                 cJSON_CreateNumber((value - zero) / MAX(1 - zero, 0.01)));
    }
    return likeness;
}

char *
likeness_work(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GError) fault = NULL;
    cJSON *likeness = compare(call, &fault);
    Live *live = live_of(call);
    if (likeness == NULL && !live->failing && !kerf_call_cancelled(call))
        kerf_call_warn(call, "Memories are found by their words alone: %s", fault->message);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
    live->likeness = likeness;
    live->failing = likeness == NULL;
    live->embedding = FALSE;
    eventfd_write(live->done, 1);
    return NULL;
}

static void
add_text(cJSON *texts, const char *text)
{
    g_autofree char *start =
        g_strndup(text, kerf_text_boundary(text, MIN(strlen(text), TEXT_BYTES)));
    cJSON_AddItemToArray(texts, kerf_json_string(start));
}

static cJSON *
make_job(const Store *store, const char *model, const char *query)
{
    cJSON *queries = cJSON_CreateArray(), *texts = cJSON_CreateArray();
    add_text(queries, query);
    for (gsize i = 0; i < G_N_ELEMENTS(unrelated); i++)
        add_text(texts, unrelated[i]);
    for (guint i = 0; i < store->entries->len; i++) {
        const Entry *entry = store->entries->pdata[i];
        g_autofree char *text =
            g_strdup_printf("%s: %s\n%s", entry->name, entry->description, entry->body);
        add_text(texts, text);
    }
    return kerf_json_object("info", kerf_json_copy(store->info), "model", kerf_json_string(model),
                            "query", queries, "compared", kerf_json_object("texts", texts, NULL),
                            NULL);
}

/* A server that is still at an earlier query is not waited for again. */
static gboolean
start(KerfCall *call, Live *live, const Store *store, const char *model, const char *query)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
    if (live->done < 0)
        live->done = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (live->embedding || live->done < 0)
        return FALSE;
    eventfd_read(live->done, &(eventfd_t){ 0 });
    g_clear_pointer(&live->likeness, cJSON_Delete);
    g_autoptr(cJSON) started =
        kerf_call_request(call, "worker.start", make_job(store, model, query), NULL);
    live->embedding = started != NULL;
    return live->embedding;
}

cJSON *
likeness_of(KerfCall *call, const Store *store, const char *query, int patience_ms)
{
    g_autoptr(cJSON) setting = kerf_call_request(
        call, "settings.get", kerf_json_object("name", kerf_json_string("embedding_model"), NULL),
        NULL);
    const char *model = kerf_json_get_string(setting, "value", NULL);
    Live *live = live_of(call);
    if (model == NULL || !start(call, live, store, model, query))
        return NULL;
    struct pollfd events[] = { { live->done, POLLIN, 0 },
                               { kerf_call_cancel_fd(call), POLLIN, 0 } };
    poll(events, G_N_ELEMENTS(events), patience_ms);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
    return g_steal_pointer(&live->likeness);
}
