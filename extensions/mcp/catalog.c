#include "catalog.h"

#include "base/error.h"
#include "base/text.h"
#include "headers.h"
#include "names.h"
#include "protocol.h"
#include <kerf/work.h>

enum {
    DIRECT_BYTES = 2048,
    DESCRIPTION_LENGTH = 4000,
    SUMMARY_LENGTH = 100,
    PLAIN_DEPTH = 4,
    LONGEST_TTL_MS = 24 * 3600 * 1000
};

static const char resource_tools[] =
    "[{\"name\":\"list_resources\",\"builtin\":\"read\","
    "\"description\":\"List this server's resources and their URI templates.\"},"
    "{\"name\":\"read_resource\",\"builtin\":\"network\",\"description\":\"Read a resource.\","
    "\"inputSchema\":{\"properties\":{\"uri\":{\"type\":\"string\"}},\"required\":[\"uri\"]}}]";

/* Returns the array; an empty one if the server has no such list. */
static cJSON *
fetch_list(McpLink *link, KerfCall *call, McpRequest request, const cJSON *capabilities,
           const char *key, cJSON *catalog, GError **error)
{
    const cJSON *capability = kerf_json_get(capabilities, key);
    /* Some servers forget to declare their tools. */
    if (capability == NULL && !g_str_equal(key, "tools"))
        return cJSON_CreateArray();
    g_autofree char *method = g_strconcat(key, "/list", NULL);
    request.method = method;
    g_autoptr(cJSON) list =
        mcp_request_list(link, call, request, key, capability != NULL ? error : NULL);
    gint64 ttl = kerf_json_get_int(list, "ttlMs", -1);
    if (ttl >= 0 && !kerf_json_get_bool(capability, "listChanged", FALSE))
        kerf_json_set(catalog, "expires",
                      kerf_json_int(MIN(kerf_deadline_in(MIN(ttl, LONGEST_TTL_MS)),
                                        kerf_json_get_int(catalog, "expires", KERF_NEVER))));
    return list != NULL || capability != NULL ? kerf_json_steal(list, "items")
                                              : cJSON_CreateArray();
}

static void
sift_tools(const McpPlace *place, KerfCall *call, cJSON *tools, gboolean mirrors)
{
    gboolean warned = FALSE;
    for (cJSON *tool = tools->child, *next; tool != NULL; tool = next) {
        next = tool->next;
        while (kerf_json_get(tool, "builtin") != NULL) /* A member may be repeated. */
            cJSON_DeleteItemFromObjectCaseSensitive(tool, "builtin");
        g_autoptr(GError) fault = NULL;
        if (!mirrors || mcp_headers_check(kerf_json_get(tool, "inputSchema"), &fault))
            continue;
        if (!warned)
            kerf_call_warn(call,
                           "The tool %s of the MCP server %s is left out, as is any other with "
                           "such a fault. %s",
                           kerf_json_get_string(tool, "name", ""), place->setup->name,
                           fault->message);
        warned = TRUE;
        cJSON_Delete(cJSON_DetachItemViaPointer(tools, tool));
    }
}

static gboolean
has_tool(const cJSON *tools, const char *name)
{
    KERF_JSON_FOREACH(tool, tools) {
        if (g_str_equal(kerf_json_get_string(tool, "name", ""), name))
            return TRUE;
    }
    return FALSE;
}

static void
add_resource_tools(cJSON *tools)
{
    g_autoptr(cJSON) own = kerf_json_parse(resource_tools, -1, NULL);
    KERF_JSON_FOREACH(tool, own) {
        const char *name = kerf_json_get_string(tool, "name", "");
        if (has_tool(tools, name))
            kerf_json_set(tool, "name", kerf_json_printf("mcp_%s", name));
        cJSON_AddItemToArray(tools, kerf_json_copy(tool));
    }
}

cJSON *
mcp_catalog_fetch(const McpPlace *place, McpLink *link, KerfCall *call, const cJSON *capabilities,
                  gboolean may_sign_in, GError **error)
{
    McpRequest request = { .patience_ms = place->setup->connect_ms, .may_sign_in = may_sign_in };
    g_autoptr(cJSON) catalog = cJSON_CreateObject();
    cJSON *tools = fetch_list(link, call, request, capabilities, "tools", catalog, error);
    if (tools == NULL)
        return NULL;
    sift_tools(place, call, tools,
               place->setup->transport != MCP_STDIO &&
                   g_strcmp0(mcp_link_version(link), MCP_MODERN) == 0);
    if (kerf_json_get(capabilities, "resources") != NULL)
        add_resource_tools(tools);
    kerf_json_set(catalog, "tools", mcp_names_assign(place->prefixes, place->index, tools, FALSE));

    /* Its tools are of use without them. */
    g_autoptr(GError) fault = NULL;
    cJSON *prompts = fetch_list(link, call, request, capabilities, "prompts", catalog, &fault);
    if (fault != NULL && !g_error_matches(fault, KERF_ERROR, KERF_ERROR_NOT_FOUND) &&
        !g_error_matches(fault, KERF_ERROR, KERF_ERROR_CANCELLED)) {
        g_autofree char *reason = mcp_setup_hide(place->setup, fault->message);
        kerf_call_warn(call, "The MCP server %s did not list its prompts. %s", place->setup->name,
                       reason);
    }
    kerf_json_set(catalog, "prompts",
                  mcp_names_assign(place->prefixes, place->index, prompts, TRUE));
    return g_steal_pointer(&catalog);
}

static gboolean is_plain(const cJSON *schema, int depth);

/* An array of strings, none empty or repeated. */
static gboolean
is_set_of_names(const cJSON *array)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    KERF_JSON_FOREACH(item, array) {
        if (!cJSON_IsString(item) || *item->valuestring == '\0' ||
            !g_hash_table_add(seen, item->valuestring))
            return FALSE;
    }
    return cJSON_IsArray(array);
}

static gboolean
has_plain_properties(const cJSON *properties, int depth)
{
    KERF_JSON_FOREACH(property, cJSON_IsObject(properties) ? properties : NULL) {
        if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]{0,63}\\z", property->string, 0, 0) ||
            !is_plain(property, depth + 1))
            return FALSE;
    }
    return cJSON_IsObject(properties);
}

static gboolean
is_plain_keyword(const cJSON *schema, const cJSON *keyword, int depth)
{
    const char *const texts[] = { "type", "description", "title", NULL };
    const char *const numbers[] = { "minimum", "maximum", NULL };
    const char *const counts[] = { "minLength", "maxLength", "minItems", "maxItems", NULL };
    const char *key = keyword->string;
    if (g_str_equal(key, "properties"))
        return has_plain_properties(keyword, depth);
    if (g_str_equal(key, "items"))
        return is_plain(keyword, depth + 1);
    if (g_str_equal(key, "enum"))
        return is_set_of_names(keyword) && keyword->child != NULL &&
               kerf_json_has_type(schema, "string");
    if (g_str_equal(key, "required")) {
        gboolean defined = is_set_of_names(keyword);
        KERF_JSON_FOREACH(name, keyword)
            defined = defined &&
                      kerf_json_get(kerf_json_get(schema, "properties"), name->valuestring) != NULL;
        return defined;
    }
    if (g_strv_contains(counts, key))
        return cJSON_IsNumber(keyword) && keyword->valueint >= 0 &&
               keyword->valuedouble == keyword->valueint;
    return g_str_equal(key, "default") ||
           (g_str_equal(key, "additionalProperties") && cJSON_IsBool(keyword)) ||
           (g_strv_contains(texts, key) && cJSON_IsString(keyword)) ||
           (g_strv_contains(numbers, key) && cJSON_IsNumber(keyword));
}

/* Whether it keeps to what every provider takes. One that is refused fails the whole request. */
static gboolean
is_plain(const cJSON *schema, int depth)
{
    const char *const types[] = {
        "object", "array", "string", "integer", "number", "boolean", NULL
    };
    gboolean plain =
        depth <= PLAIN_DEPTH && g_strv_contains(types, kerf_json_get_string(schema, "type", "")) &&
        (!kerf_json_has_type(schema, "array") || kerf_json_get(schema, "items") != NULL);
    KERF_JSON_FOREACH(keyword, plain ? schema : NULL)
        plain = plain && is_plain_keyword(schema, keyword, depth);
    return plain;
}

static const char *
description_of(const cJSON *item)
{
    const char *text = kerf_json_get_string(item, "description", "");
    return *text != '\0'
               ? text
               : kerf_json_get_string(item, "title", kerf_json_get_string(item, "name", ""));
}

static cJSON *
define_tool(const McpPlace *place, const cJSON *tool)
{
    const cJSON *given = kerf_json_get(tool, "inputSchema");
    cJSON *schema = cJSON_IsObject(given) ? kerf_json_copy(given) : cJSON_CreateObject();
    if (!kerf_json_has_type(schema, "object"))
        kerf_json_set(schema, "type", kerf_json_string("object"));
    if (kerf_json_get(schema, "properties") == NULL)
        kerf_json_set(schema, "properties", cJSON_CreateObject());
    g_autofree char *text = mcp_setup_hide(place->setup, description_of(tool));
    text[kerf_text_prefix_length(text, strlen(text), DESCRIPTION_LENGTH)] = '\0';
    const char *effect = kerf_json_get_string(tool, "builtin", "execute");
    return kerf_json_object("name", kerf_json_string(tool->string), "description",
                            kerf_json_string(text), "parameters", schema, "effect",
                            kerf_json_string(effect), "asks",
                            kerf_json_bool(!g_str_equal(effect, "read")), "subject",
                            kerf_json_copy(kerf_json_first(kerf_json_get(schema, "required"))),
                            "on_demand", kerf_json_bool(TRUE), NULL);
}

/* A server's plain tools are in every request if they all fit its share of the room there. */
static void
offer_directly(const McpPlace *place, cJSON *definitions)
{
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    gsize bytes = 0;
    KERF_JSON_FOREACH(definition, definitions) {
        g_autoptr(cJSON) sent =
            kerf_json_pick(definition, "name", "description", "parameters", NULL);
        cJSON *schema = kerf_json_get(sent, "parameters");
        kerf_json_set(schema, "$schema", NULL);
        if (!g_str_equal(kerf_json_get_string(definition, "effect", ""), "execute") ||
            !is_plain(schema, 0))
            continue;
        g_autofree char *printed = kerf_json_print(sent);
        bytes += strlen(printed);
        if (bytes > (gsize)DIRECT_BYTES / place->share)
            return;
        g_ptr_array_add(plain, definition);
    }
    for (guint i = 0; i < plain->len; i++) {
        kerf_json_set(plain->pdata[i], "on_demand", NULL);
        kerf_json_set(kerf_json_get(plain->pdata[i], "parameters"), "$schema", NULL);
    }
}

static cJSON *
define_command(const cJSON *prompt)
{
    g_autoptr(GString) usage = g_string_new(NULL);
    KERF_JSON_FOREACH(argument, kerf_json_get(prompt, "arguments")) {
        gboolean required = kerf_json_get_bool(argument, "required", FALSE);
        g_string_append_printf(usage, "%s%s%s%s", usage->len > 0 ? " " : "", required ? "" : "[",
                               kerf_json_get_string(argument, "name", ""), required ? "" : "]");
    }
    g_autofree char *summary = kerf_text_headline(description_of(prompt), SUMMARY_LENGTH),
                    *line = kerf_text_headline(usage->str, SUMMARY_LENGTH);
    return kerf_json_object("name", kerf_json_string(prompt->string), "description",
                            kerf_json_string(summary), "usage",
                            *line != '\0' ? kerf_json_string(line) : NULL, NULL);
}

void
mcp_catalog_offer(const McpPlace *place, KerfCall *call, const cJSON *catalog)
{
    cJSON *tools = cJSON_CreateArray(), *commands = cJSON_CreateArray();
    KERF_JSON_FOREACH(tool, kerf_json_get(catalog, "tools"))
        cJSON_AddItemToArray(tools, define_tool(place, tool));
    offer_directly(place, tools);
    KERF_JSON_FOREACH(prompt, kerf_json_get(catalog, "prompts"))
        cJSON_AddItemToArray(commands, define_command(prompt));

    const char *prefix = place->prefixes[place->index];
    g_autofree char *lower = g_ascii_strdown(prefix, -1);
    cJSON_Delete(kerf_call_request(
        call, "tools.set",
        kerf_json_object("prefix", kerf_json_string(prefix), "tools", tools, NULL), NULL));
    if (commands->child == NULL)
        g_clear_pointer(&commands, cJSON_Delete);
    cJSON_Delete(kerf_call_request(
        call, "commands.set",
        kerf_json_object("prefix", kerf_json_string(lower), "commands", commands, NULL), NULL));
}
