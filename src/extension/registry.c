#include "extension/registry.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/picture.h"
#include "base/text.h"
#include "extension/plugin.h"
#include "extension/schema.h"

#include <stdlib.h>

enum { MAX_DEPTH = 4 };

struct KerfRegistry {
    KerfGate *gate;
    GPtrArray *plugins;
    cJSON *tools;
    GHashTable *by_name; /* Tool */
    KerfServices *services;
};

typedef struct {
    KerfHostPlugin *plugin;
    const cJSON *definition;
} Tool;

static const char *
name_of(const KerfHostPlugin *plugin)
{
    return kerf_json_get_string(kerf_plugin_manifest(plugin), "name", NULL);
}

static void
add_plugin(KerfRegistry *registry, const char *path, GPtrArray *notices)
{
    g_autoptr(GError) error = NULL;
    /* One that commands can change is opened now, while it is as the user trusted it. */
    g_autofree char *real = realpath(path, NULL);
    gboolean later =
        real != NULL && !kerf_workspace_contains(kerf_gate_workspace(registry->gate), real);
    KerfHostPlugin *plugin = kerf_plugin_new(path, later, &error);
    if (plugin == NULL) {
        g_ptr_array_add(notices, g_strdup(error->message));
        return;
    }
    g_ptr_array_add(registry->plugins, plugin);

    KERF_JSON_FOREACH(definition, kerf_json_get(kerf_plugin_manifest(plugin), "tools")) {
        const char *name = kerf_json_get_string(definition, "name", NULL);
        const Tool *rival = g_hash_table_lookup(registry->by_name, name);
        if (rival != NULL) {
            g_ptr_array_add(notices,
                            g_strdup_printf("The tool %s of %s is left out: %s has one too.", name,
                                            path, name_of(rival->plugin)));
            continue;
        }
        g_hash_table_insert(registry->by_name, (gpointer)name,
                            g_memdup2(&(Tool){ plugin, definition }, sizeof(Tool)));
        cJSON_AddItemReferenceToArray(registry->tools, definition);
    }
}

/* In a fixed order, so that requests stay the same from one session to the next. A file takes the
 * place of an earlier one of its name. */
static GPtrArray *
find_plugins(const char *const *folders)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func(g_free);
    for (; *folders != NULL; folders++) {
        g_autoptr(GPtrArray) names = kerf_sorted_names(*folders);
        for (guint i = 0; i < names->len; i++) {
            if (!g_str_has_suffix(names->pdata[i], ".so"))
                continue;
            guint place = paths->len;
            if (g_ptr_array_find_with_equal_func(taken, names->pdata[i], g_str_equal, &place))
                g_ptr_array_remove_index(paths, place);
            else
                g_ptr_array_add(taken, g_strdup(names->pdata[i]));
            g_ptr_array_insert(paths, place, g_build_filename(*folders, names->pdata[i], NULL));
        }
    }
    return paths;
}

static const Tool *
find_tool(const KerfRegistry *registry, const char *name, GError **error)
{
    const Tool *tool = g_hash_table_lookup(registry->by_name, name);
    if (tool != NULL)
        return tool;

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    KERF_JSON_FOREACH(definition, registry->tools)
        g_strv_builder_add(builder, kerf_json_get_string(definition, "name", NULL));
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *all = g_strjoinv(", ", names);
    g_autofree char *shown = kerf_text_headline(name, 100);
    const char *nearest = kerf_text_nearest(name, (const char *const *)names);
    g_autofree char *guess = nearest != NULL ? g_strdup_printf(" Did you mean %s?", nearest) : NULL;
    kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no tool \"%s\".%s The tools are %s.", shown,
              guess != NULL ? guess : "", all);
    return NULL;
}

static gboolean
check_arguments(const Tool *tool, const char *name, cJSON *arguments, GError **error)
{
    const cJSON *schema = kerf_json_get(tool->definition, "parameters");
    g_autoptr(GError) fault = NULL;
    if (kerf_schema_check(schema, arguments, &fault))
        return TRUE;
    g_autofree char *signature = kerf_schema_signature(schema);
    return kerf_fail(error, KERF_ERROR_INVALID, "%s Call it as %s(%s).", fault->message, name,
                     signature);
}

/* The gate stops writes that go through it. A tool that may not use it is stopped here. */
static gboolean
admit(KerfRegistry *registry, KerfTicket *ticket, const Tool *tool, GError **error)
{
    const char *name = kerf_json_get_string(tool->definition, "name", NULL);
    if (ticket->tools != NULL && !g_strv_contains(ticket->tools, name)) {
        g_autofree char *own = g_strjoinv(", ", (char **)ticket->tools);
        return kerf_fail(error, KERF_ERROR_DENIED, "This subagent has only these tools: %s.", own);
    }
    return !kerf_tool_may_change(tool->definition) ||
           kerf_json_get_bool(tool->definition, "gated", FALSE) ||
           kerf_gate_may_change(registry->gate, ticket, error);
}

gboolean
kerf_tool_may_change(const cJSON *definition)
{
    return (kerf_may_from_effect(kerf_json_get_string(definition, "effect", NULL)) &
            (KERF_MAY_WRITE | KERF_MAY_EXECUTE)) != 0;
}

static cJSON *
run_tool(KerfRegistry *registry, KerfTicket *ticket, guint depth, const char *name,
         cJSON *arguments, GError **error)
{
    const Tool *tool = find_tool(registry, name, error);
    if (tool == NULL || !admit(registry, ticket, tool, error) ||
        !check_arguments(tool, name, arguments, error) ||
        !kerf_gate_call(registry->gate, ticket, name, arguments, error))
        return NULL;
    const KerfBinding *binding = kerf_plugin_bind(tool->plugin, "tools", name, error);
    if (binding == NULL)
        return NULL;

    KerfMay may = kerf_may_from_effect(kerf_json_get_string(tool->definition, "effect", NULL));
    KerfCaller caller = { ticket, name_of(tool->plugin), may, depth };
    g_autoptr(cJSON) given =
        kerf_host_run(registry->services, &caller, binding->handler, binding->data, arguments);
    if (kerf_json_get_string(given, "text", NULL) == NULL) {
        kerf_fail(error, KERF_ERROR_FAILED, "The tool %s ended without a result.", name);
        return NULL;
    }
    cJSON *images;
    if (!kerf_pictures_admit(given, &images, error)) {
        g_prefix_error(error, "The tool %s ran, but its result cannot be used. ", name);
        return NULL;
    }
    return kerf_json_object("text", kerf_json_steal(given, "text"), "error",
                            kerf_json_bool(kerf_json_get_bool(given, "error", FALSE)), "summary",
                            kerf_json_string(kerf_json_get_string(given, "summary", NULL)), "data",
                            kerf_json_steal(given, "data"), "images", images, NULL);
}

static cJSON *
call_at_depth(KerfRegistry *registry, KerfTicket *ticket, guint depth, const char *name,
              cJSON *arguments)
{
    g_autoptr(GError) error = NULL;
    gboolean waived = ticket->waived;
    cJSON *result = run_tool(registry, ticket, depth, name, arguments, &error);
    ticket->waived = waived;
    return result != NULL ? result
                          : kerf_json_object("text", kerf_json_string(error->message), "error",
                                             kerf_json_bool(TRUE), NULL);
}

cJSON *
kerf_registry_call(KerfRegistry *registry, KerfTicket *ticket, const char *name, cJSON *arguments)
{
    return call_at_depth(registry, ticket, 0, name, arguments);
}

static cJSON *
serve_describe(const KerfServiceRequest *request, gpointer registry, GError **error)
{
    const Tool *tool =
        find_tool(registry, kerf_json_get_string(request->params, "name", ""), error);
    return tool != NULL
               ? kerf_json_pick(tool->definition, "name", "description", "parameters", NULL)
               : NULL;
}

static cJSON *
serve_call(const KerfServiceRequest *request, gpointer registry, GError **error)
{
    if (request->caller->depth >= MAX_DEPTH) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "Tools may call tools only %d deep.", MAX_DEPTH);
        return NULL;
    }
    const cJSON *given = kerf_json_get(request->params, "arguments");
    g_autoptr(cJSON) arguments = given != NULL ? kerf_json_copy(given) : cJSON_CreateObject();
    return call_at_depth(registry, request->caller->ticket, request->caller->depth + 1,
                         kerf_json_get_string(request->params, "name", ""), arguments);
}

static const KerfService services[] = {
    { "tools.describe", 0, "name", serve_describe },
    { "tools.call", KERF_MAY_EXECUTE, "name", serve_call },
};

KerfRegistry *
kerf_registry_new(KerfGate *gate, const char *const *folders, GPtrArray *notices)
{
    KerfRegistry *registry = g_new(KerfRegistry, 1);
    registry->gate = gate;
    registry->plugins = g_ptr_array_new_with_free_func((GDestroyNotify)kerf_plugin_free);
    registry->tools = cJSON_CreateArray();
    registry->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    registry->services = kerf_services_new();
    kerf_services_add(registry->services, services, G_N_ELEMENTS(services), registry);

    g_autoptr(GPtrArray) paths = find_plugins(folders);
    for (guint i = 0; i < paths->len; i++)
        add_plugin(registry, paths->pdata[i], notices);
    return registry;
}

void
kerf_registry_free(KerfRegistry *registry)
{
    kerf_services_free(registry->services);
    g_hash_table_unref(registry->by_name);
    cJSON_Delete(registry->tools);
    g_ptr_array_unref(registry->plugins);
    g_free(registry);
}

KerfServices *
kerf_registry_services(KerfRegistry *registry)
{
    return registry->services;
}

const cJSON *
kerf_registry_tools(const KerfRegistry *registry)
{
    return registry->tools;
}

gboolean
kerf_registry_matches(const KerfRegistry *registry, const char *pattern)
{
    KERF_JSON_FOREACH(tool, kerf_registry_tools(registry)) {
        if (g_pattern_match_simple(pattern, kerf_json_get_string(tool, "name", "")))
            return TRUE;
    }
    return FALSE;
}

const cJSON *
kerf_registry_tool(const KerfRegistry *registry, const char *name)
{
    const Tool *tool = g_hash_table_lookup(registry->by_name, name);
    return tool != NULL ? tool->definition : NULL;
}

void
kerf_registry_notify(KerfRegistry *registry, KerfTicket *ticket, const char *name,
                     const cJSON *event)
{
    for (guint i = 0; i < registry->plugins->len; i++) {
        KerfHostPlugin *plugin = registry->plugins->pdata[i];
        g_auto(GStrv) events = kerf_json_get_strv(kerf_plugin_manifest(plugin), "events");
        const KerfBinding *binding = g_strv_contains((const char *const *)events, name)
                                         ? kerf_plugin_bind(plugin, "events", name, NULL)
                                         : NULL;
        KerfCaller caller = { ticket, name_of(plugin), 0, 0 };
        if (binding != NULL)
            cJSON_Delete(
                kerf_host_run(registry->services, &caller, binding->handler, binding->data, event));
    }
}
