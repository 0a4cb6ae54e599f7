/* toolbox.c: the two tools through which the model reaches those that are not in every request. */
#include "base/json.h"
#include "base/text.h"

#include <kerf/tool.h>

enum { MOST_DESCRIBED = 3 };

static const KerfParam discover_params[] = {
    { "toolNames", KERF_PARAM_ARRAY, KERF_REQUIRED, NULL,
      "{\"items\":{\"type\":\"string\"},\"minItems\":1,\"maxItems\":50}" },
};

static const KerfParam call_params[] = {
    { "name", KERF_PARAM_STRING, KERF_REQUIRED, NULL, NULL },
    { "arguments", KERF_PARAM_OBJECT, KERF_OPTIONAL, NULL, NULL },
};

/* Appends the tool's description to `text`, and the same to `tools` or the failure to `errors`. */
static void
describe(KerfCall *call, const char *name, GString *text, cJSON *tools, cJSON *errors)
{
    g_autoptr(GError) error = NULL;
    cJSON *params = kerf_json_object("name", kerf_json_string(name), NULL);
    g_autoptr(cJSON) tool = kerf_call_request(call, "tools.describe", params, &error);
    if (text->len > 0)
        g_string_append(text, "\n\n");
    if (tool == NULL) {
        g_string_append(text, error->message);
        cJSON_AddItemToArray(errors, kerf_json_string(error->message));
        return;
    }
    g_autofree char *schema = kerf_json_print(kerf_json_get(tool, "parameters"));
    g_string_append_printf(text, "%s: %s\nArguments: %s", name,
                           kerf_json_get_string(tool, "description", ""), schema);
    cJSON_AddItemToArray(tools,
                         kerf_json_object("name", kerf_json_string(name), "description",
                                          kerf_json_steal(tool, "description"), "inputSchema",
                                          kerf_json_steal(tool, "parameters"), NULL));
}

/* Many schemas would fill the window, so then there is a line for each. */
static void
describe_matches(KerfCall *call, const char *pattern, GString *text, cJSON *tools, cJSON *errors)
{
    g_autoptr(cJSON) matches = kerf_call_request(
        call, "tools.list", kerf_json_object("pattern", kerf_json_string(pattern), NULL), NULL);
    int count = cJSON_GetArraySize(matches);
    if (count == 0)
        describe(call, pattern, text, tools, errors);
    if (count > MOST_DESCRIBED)
        g_string_append_printf(text, "%s%s matches these. Ask again for those that you need.",
                               text->len > 0 ? "\n\n" : "", pattern);
    KERF_JSON_FOREACH(tool, matches) {
        const char *name = kerf_json_get_string(tool, "name", "");
        if (count <= MOST_DESCRIBED) {
            describe(call, name, text, tools, errors);
            continue;
        }
        g_string_append_printf(text, "\n%s: %s", name,
                               kerf_json_get_string(tool, "description", ""));
        cJSON_AddItemToArray(tools, kerf_json_pick(tool, "name", "description", NULL));
    }
}

static char *
discover_run(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    GString *text = g_string_new(NULL);
    cJSON *tools = cJSON_CreateArray(), *errors = cJSON_CreateArray();
    KERF_JSON_FOREACH(name, kerf_call_get(call, "toolNames"))
        (strchr(name->valuestring, '*') != NULL ? describe_matches : describe)(
            call, name->valuestring, text, tools, errors);

    int found = cJSON_GetArraySize(tools);
    if (found == 0)
        kerf_call_set_failed(call);
    g_autofree char *count = kerf_text_count(found, "tool", "tools");
    kerf_call_set_summary(call, "%s", count);
    kerf_call_set_data(call, kerf_json_object("tools", tools, "errors", errors, NULL));
    return g_string_free(text, FALSE);
}

static char *
call_run(KerfCall *call, GError **error)
{
    const cJSON *arguments = kerf_call_get(call, "arguments");
    cJSON *params = kerf_json_object(
        "name", kerf_json_copy(kerf_call_get(call, "name")), "arguments",
        cJSON_IsObject(arguments) ? kerf_json_copy(arguments) : cJSON_CreateObject(), NULL);
    g_autoptr(cJSON) result = kerf_call_request(call, "tools.call", params, error);
    if (result == NULL)
        return NULL;
    if (kerf_json_get_bool(result, "error", FALSE))
        kerf_call_set_failed(call);
    const char *summary = kerf_json_get_string(result, "summary", NULL);
    if (summary != NULL)
        kerf_call_set_summary(call, "%s", summary);
    kerf_call_set_data(call, kerf_json_steal(result, "data"));
    KERF_JSON_FOREACH(image, kerf_json_get(result, "images"))
        kerf_call_add_image(call, kerf_json_copy(image));
    return g_strdup(kerf_json_get_string(result, "text", ""));
}

static const KerfTool discover_tool = {
    .name = "discover_tools",
    .summary = "Get the descriptions and arguments of tools that are listed only by name. * is a "
               "wildcard.",
    .effect = KERF_EFFECT_READ,
    .subject = "toolNames",
    .params = discover_params,
    .n_params = G_N_ELEMENTS(discover_params),
    .run = discover_run,
};

static const KerfTool call_tool = {
    .name = "call_tool",
    .summary = "Run a tool that discover_tools has described.",
    .effect = KERF_EFFECT_EXECUTE,
    .gated = TRUE,
    .subject = "name",
    .params = call_params,
    .n_params = G_N_ELEMENTS(call_params),
    .run = call_run,
};

static void
activate(const KerfHost *host, KerfHostPlugin *plugin)
{
    static const KerfTool *const tools[] = { &discover_tool, &call_tool, NULL };
    kerf_tools_add(host, plugin, tools);
}

const KerfExtension kerf_extension = {
    .abi = KERF_ABI,
    .name = "toolbox",
    .version = KERF_VERSION,
    .description = "Reach the tools that are listed only by name",
    .activate = activate,
};
