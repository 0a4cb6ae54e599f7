#include "agent/toolset.h"

#include "extension/listing.h"

#define LEAD "More tools, through discover_tools and call_tool: "
#define OWNER "kerf.tools"

cJSON *
kerf_toolset_offer(const KerfAgent *agent, GString *system)
{
    cJSON *offered = cJSON_CreateArray();
    const cJSON *tools = kerf_registry_tools(agent->registry);
    g_autoptr(GPtrArray) others = kerf_listing_on_demand(tools);
    KERF_JSON_FOREACH(tool, tools) {
        if (!kerf_json_get_bool(tool, "on_demand", FALSE) &&
            !kerf_json_get_bool(tool, "for_subagents", FALSE))
            cJSON_AddItemToArray(offered, kerf_definition_as_sent(tool));
    }
    g_autofree char *names = kerf_listing_spell(others);
    if (names != NULL)
        g_string_append_printf(system, "\n" LEAD "%s", names);
    return offered;
}

char *
kerf_toolset_late_names(const KerfAgent *agent)
{
    g_autoptr(cJSON) told = kerf_history_state(agent->history, OWNER, "told");
    return g_strdup(cJSON_GetStringValue(told));
}

static void
add_names(GHashTable *known, const char *list)
{
    g_autofree char *line = g_strndup(list, strcspn(list, "\n"));
    g_autofree GStrv names = g_strsplit(line, ", ", -1);
    for (char **name = names; *name != NULL; name++)
        g_hash_table_add(known, *name);
}

/* Names and patterns. */
static GHashTable *
known_to_model(const cJSON *header, const char *late)
{
    GHashTable *known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    KERF_JSON_FOREACH(tool, kerf_json_get(header, "tools"))
        g_hash_table_add(known, g_strdup(kerf_definition_name(tool)));
    const char *listed = strstr(kerf_json_get_string(header, "system", ""), LEAD);
    add_names(known, listed != NULL ? listed + strlen(LEAD) : "");
    add_names(known, late != NULL ? late : "");
    return known;
}

void
kerf_toolset_tell_news(const KerfAgent *agent)
{
    g_autofree char *late = kerf_toolset_late_names(agent);
    g_autoptr(GHashTable) known = known_to_model(kerf_history_header(agent->history), late);
    g_autoptr(GPtrArray) news = g_ptr_array_new();
    KERF_JSON_FOREACH(tool, kerf_registry_tools(agent->registry)) {
        g_autofree char *pattern = kerf_listing_pattern(tool);
        if (!g_hash_table_contains(known, kerf_definition_name(tool)) &&
            (pattern == NULL || !g_hash_table_contains(known, pattern)) &&
            !kerf_json_get_bool(tool, "for_subagents", FALSE))
            g_ptr_array_add(news, tool);
    }
    g_autofree char *names = kerf_listing_spell(news);
    if (names == NULL)
        return;
    g_autofree char *note = g_strconcat(LEAD, names, NULL),
                    *all = g_strjoin(", ", names, late, NULL);
    kerf_history_note(agent->history, note);
    kerf_history_set_state(agent->history, OWNER, "told", kerf_json_string(all));
}
