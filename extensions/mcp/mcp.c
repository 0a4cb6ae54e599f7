/* mcp.c: the client of the Model Context Protocol, and the hooks that tie it to a session. */
#include "base/error.h"
#include "base/text.h"
#include "command.h"
#include "hub.h"
#include "uses.h"
#include <kerf/work.h>

enum { BRIEF_WAIT_MS = 1500, INSTRUCTION_BYTES = 1500 };

static char *
on_start(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    mcp_hub_start(call);
    return NULL;
}

static char *
on_shutdown(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    mcp_hub_stop(call);
    return NULL;
}

static char *
on_wanted(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    const char *name = kerf_call_get_string(call, "name", NULL);
    for (McpServer *const *server = mcp_hub_servers(call); *server != NULL; server++) {
        if (name == NULL || *server == mcp_hub_owner(call, name))
            mcp_server_await(*server, call, KERF_NEVER);
    }
    return NULL;
}

/* The servers that have any share the room. */
static char *
gather_instructions(KerfCall *call)
{
    g_autoptr(cJSON) all = cJSON_CreateObject();
    for (McpServer *const *server = mcp_hub_servers(call); *server != NULL; server++) {
        g_autoptr(cJSON) report = mcp_server_report(*server);
        kerf_json_set(all, mcp_server_setup(*server)->name,
                      kerf_json_steal(report, "instructions"));
    }
    GString *text = g_string_new(NULL);
    KERF_JSON_FOREACH(said, all) {
        gsize length = strlen(said->valuestring);
        gsize kept = kerf_text_boundary(
            said->valuestring, MIN(length, (gsize)INSTRUCTION_BYTES / cJSON_GetArraySize(all)));
        g_string_append_printf(text, "%sThe MCP server %s says of its tools: %.*s%s",
                               text->len > 0 ? "\n" : "", said->string, (int)kept,
                               said->valuestring, kept < length ? "…" : "");
    }
    return g_string_free(text, FALSE);
}

/* A server that misses the first request is named to the model when it comes. */
static char *
on_turn(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    McpServer *const *servers = mcp_hub_servers(call);
    if (*servers == NULL)
        return NULL;
    gboolean first = kerf_call_get_bool(call, "first", FALSE);
    gint64 deadline =
        mcp_user_is_present(call) ? kerf_deadline_in(first ? BRIEF_WAIT_MS : 0) : KERF_NEVER;
    for (; *servers != NULL; servers++) {
        mcp_server_await(*servers, call, deadline);
        if (!first)
            mcp_server_refresh_if_expired(*servers, call);
    }
    g_autofree char *instructions = first ? gather_instructions(call) : NULL;
    kerf_call_answer(call, "appendSystemPrompt", kerf_json_string(instructions));
    return NULL;
}

/* The definition of the tool or prompt that the call names. */
static cJSON *
find(KerfCall *call, const char *list, McpServer **server, GError **error)
{
    const char *name = kerf_call_get_string(call, "name", "");
    *server = mcp_hub_owner(call, name);
    cJSON *definition = *server != NULL ? mcp_server_find(*server, list, name) : NULL;
    if (definition == NULL)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "Its server no longer offers %s.", name);
    return definition;
}

static char *
on_tool(KerfCall *call, GError **error)
{
    McpServer *server;
    g_autoptr(cJSON) tool = find(call, "tools", &server, error);
    return tool != NULL ? mcp_use_tool(server, call, tool, error) : NULL;
}

static char *
on_prompt(KerfCall *call, GError **error)
{
    McpServer *server;
    g_autoptr(cJSON) prompt = find(call, "prompts", &server, error);
    if (prompt != NULL)
        mcp_use_prompt(server, call, prompt, error);
    return NULL;
}

static void
activate(const KerfHost *host, KerfHostPlugin *plugin)
{
    static const KerfSlash slashes[] = {
        { "mcp", "Show the MCP servers, reconnect one, or sign in", "[reconnect|login|logout NAME]",
          mcp_command_run, mcp_command_complete },
        { 0 },
    };
    static const KerfHook hooks[] = {
        { "session:start", .run = on_start },   { "session:shutdown", .run = on_shutdown },
        { "tools:wanted", .run = on_wanted },   { "before_agent_start", .run = on_turn },
        { "own:tool", .run = on_tool },         { "own:command", .run = on_prompt },
        { "own:worker", .run = kerf_work_run }, { 0 },
    };
    kerf_slashes_add(host, plugin, slashes);
    kerf_hooks_add(host, plugin, hooks);
}

const KerfExtension kerf_extension = {
    .abi = KERF_ABI,
    .name = "mcp",
    .version = KERF_VERSION,
    .description = "Tools, resources and prompts of MCP servers",
    .activate = activate,
};
