#include "agent/guardrails.h"

#include "base/error.h"
#include "base/text.h"

enum { NAME_LENGTH = 64 };

typedef enum { SAME_CALL, SAME_TOOL, SAME_READ, PATTERNS } Pattern;

static const struct {
    const char *warn, *stop; /* the settings */
    const char *finding, *advice;
} patterns[] = {
    [SAME_CALL] = { "same_call_warn", "same_call_stop", "has failed with the same arguments",
                    "No file has changed between, so it will fail again. Change the call, or fix "
                    "the cause." },
    [SAME_TOOL] = { "same_tool_warn", "same_tool_stop", "has failed in a row",
                    "Work out why before you try again, take another way, or tell the user what "
                    "blocks you." },
    [SAME_READ] = { "same_read_warn", "same_read_stop", "has given this same result",
                    "Use what you have, and move on." },
};

/* How often something has happened while `state` stayed the same. */
typedef struct {
    gint64 count;
    guint state;
} Streak;

struct KerfGuardrails {
    const KerfAgent *agent;
    GMutex lock;
    GHashTable *streaks[PATTERNS];
    char *stop;
};

KerfGuardrails *
kerf_guardrails_new(const KerfAgent *agent)
{
    KerfGuardrails *rails = g_new0(KerfGuardrails, 1);
    rails->agent = agent;
    g_mutex_init(&rails->lock);
    for (Pattern pattern = 0; pattern < PATTERNS; pattern++)
        rails->streaks[pattern] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return rails;
}

void
kerf_guardrails_free(KerfGuardrails *rails)
{
    for (Pattern pattern = 0; pattern < PATTERNS; pattern++)
        g_hash_table_unref(rails->streaks[pattern]);
    g_mutex_clear(&rails->lock);
    g_free(rails->stop);
    g_free(rails);
}

static int
compare_keys(gconstpointer a, gconstpointer b)
{
    return g_strcmp0((*(cJSON *const *)a)->string, (*(cJSON *const *)b)->string);
}

/* The order of an object's members does not count. */
static void
add_to_digest(GChecksum *digest, const cJSON *value)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    KERF_JSON_FOREACH(member, value)
        g_ptr_array_add(members, member);
    if (cJSON_IsObject(value))
        g_ptr_array_sort(members, compare_keys);
    g_autofree char *leaf = members->len == 0 ? kerf_json_print(value) : NULL;
    g_autofree char *head = g_strdup_printf("%s:%u:%s;", value->string != NULL ? value->string : "",
                                            members->len, leaf != NULL ? leaf : "");
    g_checksum_update(digest, (const guchar *)head, -1);
    for (guint i = 0; i < members->len; i++)
        add_to_digest(digest, members->pdata[i]);
}

static char *
identify(const char *name, const cJSON *arguments)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    if (arguments != NULL)
        add_to_digest(digest, arguments);
    return g_strconcat(g_checksum_get_string(digest), name, NULL);
}

static char *
count(KerfGuardrails *rails, Pattern pattern, const char *key, guint state, const char *name)
{
    Streak *streak = g_hash_table_lookup(rails->streaks[pattern], key);
    if (streak == NULL || streak->state != state) {
        streak = g_memdup2(&(Streak){ 0, state }, sizeof(Streak));
        g_hash_table_insert(rails->streaks[pattern], g_strdup(key), streak);
    }
    streak->count++;

    const cJSON *settings = rails->agent->settings;
    g_autofree char *shown = kerf_text_headline(name, NAME_LENGTH);
    g_autofree char *times = kerf_text_count(streak->count, "time", "times");
    if (rails->stop == NULL &&
        g_str_equal(kerf_json_get_string(settings, "guardrails", ""), "stop") &&
        streak->count >= kerf_json_get_int(settings, patterns[pattern].stop, 0))
        rails->stop = g_strdup_printf("Stopped, since %s %s %s (%s).", shown,
                                      patterns[pattern].finding, times, patterns[pattern].stop);
    if (streak->count < kerf_json_get_int(settings, patterns[pattern].warn, 0))
        return NULL;
    return g_strdup_printf("[kerf: %s %s %s. %s]", shown, patterns[pattern].finding, times,
                           patterns[pattern].advice);
}

static guint
hash_of(const cJSON *result)
{
    guint hash = g_str_hash(kerf_json_get_string(result, "text", ""));
    KERF_JSON_FOREACH(image, kerf_json_get(result, "images"))
        hash += g_str_hash(kerf_json_get_string(image, "base64", ""));
    return hash;
}

char *
kerf_guardrails_observe(KerfGuardrails *rails, const char *name, const cJSON *arguments,
                        const cJSON *result)
{
    const KerfAgent *agent = rails->agent;
    if (g_str_equal(kerf_json_get_string(agent->settings, "guardrails", ""), "off"))
        return NULL;
    g_autofree char *call = identify(name, arguments);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rails->lock);
    if (!kerf_json_get_bool(result, "error", TRUE)) {
        g_hash_table_remove(rails->streaks[SAME_CALL], call);
        g_hash_table_remove(rails->streaks[SAME_TOOL], name);
        const char *effect =
            kerf_json_get_string(kerf_registry_tool(agent->registry, name), "effect", "");
        if (g_str_equal(effect, "read"))
            return count(rails, SAME_READ, call, hash_of(result), name);
        /* A command or a request may be repeated to wait for something. */
        return g_str_equal(effect, "write") || g_str_equal(effect, "state")
                   ? count(rails, SAME_READ, call, hash_of(result) + kerf_gate_writes(agent->gate),
                           name)
                   : NULL;
    }
    /* What a direct command changed is worked out late, and matters only to a repeat. */
    if (g_hash_table_contains(rails->streaks[SAME_CALL], call))
        kerf_gate_settle(agent->gate);
    g_autofree char *of_tool = count(rails, SAME_TOOL, name, 0, name);
    char *of_call = count(rails, SAME_CALL, call, kerf_gate_writes(agent->gate), name);
    return of_call != NULL ? of_call : g_steal_pointer(&of_tool);
}

void
kerf_guardrails_forget_reads(KerfGuardrails *rails)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rails->lock);
    g_hash_table_remove_all(rails->streaks[SAME_READ]);
}

gboolean
kerf_guardrails_check(KerfGuardrails *rails, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rails->lock);
    return rails->stop == NULL || kerf_fail(error, KERF_ERROR_TOO_LARGE, "%s", rails->stop);
}
