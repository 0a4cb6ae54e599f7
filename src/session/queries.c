#include "session/queries.h"

#include "base/error.h"
#include "journal/catalog.h"
#include "session/checks.h"

typedef struct {
    KerfParts *parts;
    const cJSON *members;
    GCancellable *cancellable;
} Query;

static cJSON *
list_sessions(const Query *query, GError **error G_GNUC_UNUSED)
{
    return kerf_catalog_list(query->parts->agent.workspace->root,
                             kerf_json_get_int(query->members, "limit", G_MAXINT));
}

static cJSON *
list_tools(const Query *query, GError **error G_GNUC_UNUSED)
{
    cJSON *list = cJSON_CreateArray();
    KERF_JSON_FOREACH(tool, kerf_registry_tools(query->parts->agent.registry)) {
        cJSON *entry = kerf_json_pick(tool, "name", "description", "effect", "parameters", NULL);
        kerf_json_set(entry, "on_demand",
                      kerf_json_bool(kerf_json_get_bool(tool, "on_demand", FALSE)));
        cJSON_AddItemToArray(list, entry);
    }
    return list;
}

static cJSON *
check(const Query *query, GError **error G_GNUC_UNUSED)
{
    return kerf_checks_run(query->parts, query->cancellable);
}

static const struct {
    const char *type;
    cJSON *(*run)(const Query *query, GError **error);
} table[] = {
    { "list_sessions", list_sessions },
    { "list_tools", list_tools },
    { "check", check },
};

static cJSON *
dispatch(const Query *query, GError **error)
{
    const char *type = kerf_json_get_string(query->members, "type", "");
    for (gsize i = 0; i < G_N_ELEMENTS(table); i++) {
        if (strcmp(type, table[i].type) == 0)
            return table[i].run(query, error);
    }
    kerf_fail(error, KERF_ERROR_INVALID, "There is no command \"%s\".", type);
    return NULL;
}

cJSON *
kerf_query_answer(KerfParts *parts, const cJSON *query, GCancellable *cancellable)
{
    g_autoptr(GError) error = NULL;
    cJSON *result = dispatch(&(Query){ parts, query, cancellable }, &error);
    return kerf_json_typed("reply", "id", kerf_json_copy(kerf_json_get(query, "id")), "result",
                           result, "error", error != NULL ? kerf_json_error(error) : NULL, NULL);
}
