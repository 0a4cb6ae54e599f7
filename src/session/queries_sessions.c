/* queries_sessions.c: queries about the session and its siblings. */
#include "journal/catalog.h"
#include "session/checks.h"
#include "session/query.h"

static cJSON *
list_sessions(const KerfQuery *query, GError **error G_GNUC_UNUSED)
{
    return kerf_catalog_list(query->parts->agent.workspace->root,
                             kerf_json_get_int(query->members, "limit", G_MAXINT));
}

static cJSON *
list_tools(const KerfQuery *query, GError **error G_GNUC_UNUSED)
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
check(const KerfQuery *query, GError **error G_GNUC_UNUSED)
{
    return kerf_checks_run(query->parts, query->cancellable);
}

const KerfQueryKind kerf_queries_sessions[] = {
    { "list_sessions", list_sessions },
    { "list_tools", list_tools },
    { "check", check },
    { NULL },
};
