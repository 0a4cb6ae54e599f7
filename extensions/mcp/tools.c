/* tools.c: calls a server's tools, and lists and reads its resources. */
#include "base/error.h"
#include "base/text.h"
#include "content.h"
#include "uses.h"
#include <kerf/work.h>

enum { NEWS_MS = 2000, SUMMARY_LENGTH = 60, LARGEST_DATA = 64 * 1024 };

static gboolean
has_text(const cJSON *blocks)
{
    KERF_JSON_FOREACH(block, blocks) {
        if (kerf_json_has_type(block, "text"))
            return TRUE;
    }
    return FALSE;
}

static void
add_structured(McpContent *content, const McpSetup *setup, const cJSON *result)
{
    g_autofree char *printed = kerf_json_print(kerf_json_get(result, "structuredContent")),
                    *hidden = mcp_setup_hide(setup, printed);
    /* Text beside it is meant to say the same. */
    if (!has_text(kerf_json_get(result, "content")))
        mcp_content_add_line(content, "%s", hidden);
    if (strlen(hidden) <= LARGEST_DATA)
        kerf_call_set_data(
            content->call,
            kerf_json_object("structuredContent", kerf_json_parse(hidden, -1, NULL), NULL));
}

static gboolean
call_tool(McpServer *server, McpContent *content, const cJSON *tool, GError **error)
{
    g_autoptr(cJSON) params = kerf_json_pick(tool, "name", NULL);
    kerf_json_set(params, "arguments", kerf_json_copy(kerf_call_get(content->call, "arguments")));
    g_autoptr(cJSON) result = mcp_server_request(
        server, content->call,
        (McpRequest){ "tools/call", params, .schema = kerf_json_get(tool, "inputSchema") }, NULL,
        error);
    if (result == NULL)
        return FALSE;
    KERF_JSON_FOREACH(block, kerf_json_get(result, "content"))
        mcp_content_add(content, block);
    if (kerf_json_get(result, "structuredContent") != NULL)
        add_structured(content, mcp_server_setup(server), result);
    if (kerf_json_get_bool(result, "isError", FALSE))
        kerf_call_set_failed(content->call);
    /* So that the model hears at once of any tools that this call has added. */
    mcp_server_await(server, content->call, kerf_deadline_in(NEWS_MS));
    return TRUE;
}

static gboolean
add_listing(McpServer *server, McpContent *content, const char *method, const char *key,
            GError **error)
{
    g_autoptr(cJSON) list =
        mcp_server_request(server, content->call, (McpRequest){ .method = method }, key, error);
    KERF_JSON_FOREACH(item, kerf_json_get(list, "items")) {
        const char *about = kerf_json_get_string(item, "description", "");
        mcp_content_add_line(
            content, "%s %s%s%s",
            kerf_json_get_string(item, "uri", kerf_json_get_string(item, "uriTemplate", "")),
            kerf_json_get_string(item, "name", ""), *about != '\0' ? ": " : "", about);
    }
    return list != NULL;
}

static gboolean
list_resources(McpServer *server, McpContent *content, GError **error)
{
    g_autoptr(GError) fault = NULL;
    return add_listing(server, content, "resources/list", "resources", error) &&
           (add_listing(server, content, "resources/templates/list", "resourceTemplates", &fault) ||
            fault->code == KERF_ERROR_NOT_FOUND ||
            kerf_fail(error, fault->code, "%s", fault->message));
}

static gboolean
read_resource(McpServer *server, McpContent *content, GError **error)
{
    g_autoptr(cJSON) params =
        kerf_json_pick(kerf_call_get(content->call, "arguments"), "uri", NULL);
    g_autoptr(cJSON) result = mcp_server_request(
        server, content->call, (McpRequest){ "resources/read", .params = params }, NULL, error);
    KERF_JSON_FOREACH(resource, kerf_json_get(result, "contents"))
        mcp_content_add_resource(content, resource);
    return result != NULL;
}

char *
mcp_use_tool(McpServer *server, KerfCall *call, const cJSON *tool, GError **error)
{
    McpContent content = { call, .text = g_string_new(NULL) };
    gboolean done = kerf_json_get(tool, "builtin") == NULL
                        ? call_tool(server, &content, tool, error)
                    : g_str_has_suffix(kerf_json_get_string(tool, "name", ""), "list_resources")
                        ? list_resources(server, &content, error)
                        : read_resource(server, &content, error);
    g_autofree char *text = mcp_content_finish(&content, mcp_server_setup(server));
    if (!done)
        return NULL;
    g_autofree char *summary = kerf_text_headline(text, SUMMARY_LENGTH);
    kerf_call_set_summary(call, "%s", summary);
    return kerf_call_spill(call, *text != '\0' ? text : "(no output)");
}
