#include "mcp_server/server.h"

#include "base/error.h"
#include "base/text.h"
#include "mcp_server/calls.h"

#define MODERN "2026-07-28"
#define META "io.modelcontextprotocol/"
#define INSTRUCTIONS                                                                               \
    "These tools work in one folder, and paths are relative to it. Commands run in a sandbox. "    \
    "The user may be asked about a change, and can take it back with kerf undo."

enum { UNSUPPORTED_VERSION = -32022, NAME_SHOWN = 100, MOST_EARLY = 256 };

static const char *const versions[] = { MODERN,       "2025-11-25", "2025-06-18",
                                        "2025-03-26", "2024-11-05", NULL };
static const char *const *const older_versions = versions + 1;

typedef struct {
    KerfRpc *rpc;
    void (*note)(const char *text);
    KerfConduit *conduit; /* this and `calls` are NULL once the session has ended */
    McpCalls *calls;
    char *fatal;
    cJSON *tools;         /* by name, as list_tools has them; NULL until the session has answered */
    GQueue early;         /* an Early for each request that waits for that */
    gboolean shows_forms; /* as `initialize` said */
} Server;

typedef struct {
    KerfRpcFunc *run;
    cJSON *id, *params;
} Early;

static void
free_early(gpointer data)
{
    Early *early = data;
    cJSON_Delete(early->id);
    cJSON_Delete(early->params);
    g_free(early);
}

/* An `elicitation` that names no mode means forms. */
static gboolean
offers_forms(const cJSON *capabilities)
{
    const cJSON *modes = kerf_json_get(capabilities, "elicitation");
    return cJSON_IsObject(modes) && (modes->child == NULL || kerf_json_get(modes, "form") != NULL);
}

/* Answers the request if its version is not one of ours. */
static gboolean
read_request(const Server *server, const cJSON *id, const cJSON *params, McpRequest *request)
{
    const cJSON *meta = kerf_json_get(params, "_meta");
    const char *version = kerf_json_get_string(meta, META "protocolVersion", NULL);
    gboolean modern = g_strcmp0(version, MODERN) == 0;
    *request = (McpRequest){ id, params, modern,
                             modern ? offers_forms(kerf_json_get(meta, META "clientCapabilities"))
                                    : server->shows_forms };
    if (version == NULL || g_strv_contains(versions, version))
        return TRUE;
    kerf_rpc_reply_error(server->rpc, id, UNSUPPORTED_VERSION,
                         kerf_json_string("kerf does not speak that protocol version."),
                         kerf_json_object("supported", kerf_json_strv(versions), "requested",
                                          kerf_json_string(version), NULL));
    return FALSE;
}

static cJSON *
describe_server(void)
{
    return kerf_json_object("capabilities", kerf_json_object("tools", cJSON_CreateObject(), NULL),
                            "instructions", kerf_json_string(INSTRUCTIONS), NULL);
}

/* The next kerf may have other tools. */
static cJSON *
uncached(cJSON *result)
{
    kerf_json_set(result, "ttlMs", kerf_json_int(0));
    kerf_json_set(result, "cacheScope", kerf_json_string("private"));
    return result;
}

static void
initialize(const cJSON *id, const cJSON *params, gpointer data)
{
    Server *server = data;
    const char *version = kerf_json_get_string(params, "protocolVersion", NULL);
    if (version == NULL) {
        kerf_rpc_fail(server->rpc, id, KERF_RPC_INVALID_PARAMS,
                      "\"protocolVersion\" must be a string.");
        return;
    }
    server->shows_forms = offers_forms(kerf_json_get(params, "capabilities"));
    cJSON *result = describe_server();
    kerf_json_set(result, "serverInfo", mcp_server_info());
    kerf_json_set(
        result, "protocolVersion",
        kerf_json_string(g_strv_contains(older_versions, version) ? version : *older_versions));
    kerf_rpc_reply(server->rpc, id, result);
}

static void
discover(const cJSON *id, const cJSON *params, gpointer data)
{
    Server *server = data;
    McpRequest request;
    if (!read_request(server, id, params, &request))
        return;
    cJSON *result = uncached(describe_server());
    kerf_json_set(result, "supportedVersions", kerf_json_strv(versions));
    mcp_reply(server->rpc, id, TRUE, result);
}

static void
ping(const cJSON *id, const cJSON *params G_GNUC_UNUSED, gpointer server)
{
    kerf_rpc_reply(((Server *)server)->rpc, id, cJSON_CreateObject());
}

/* If not, the request is answered, or is given to `run` again later. */
static gboolean
has_tools(Server *server, KerfRpcFunc *run, const cJSON *id, const cJSON *params)
{
    if (server->fatal != NULL)
        kerf_rpc_fail(server->rpc, id, KERF_RPC_FAILED, server->fatal);
    else if (server->tools != NULL)
        return TRUE;
    else if (server->early.length == MOST_EARLY)
        kerf_rpc_fail(server->rpc, id, KERF_RPC_FAILED,
                      "Too many requests wait for kerf to start.");
    else
        g_queue_push_tail(
            &server->early,
            g_memdup2(&(Early){ run, kerf_json_copy(id), kerf_json_copy(params) }, sizeof(Early)));
    return FALSE;
}

static gboolean
has_effect(const cJSON *tool, const char *effect)
{
    return g_str_equal(kerf_json_get_string(tool, "effect", ""), effect);
}

static cJSON *
describe_tool(const cJSON *tool)
{
    gboolean executes = has_effect(tool, "execute");
    cJSON *described = kerf_json_pick(tool, "name", "description", NULL);
    cJSON *schema = kerf_json_copy(kerf_json_get(tool, "parameters"));
    schema = schema != NULL ? schema : cJSON_CreateObject();
    kerf_json_set(schema, "type", kerf_json_string("object"));
    kerf_json_set(described, "inputSchema", schema);
    kerf_json_set(described, "annotations",
                  kerf_json_object(
                      "readOnlyHint", kerf_json_bool(has_effect(tool, "read")), "destructiveHint",
                      kerf_json_bool(executes || has_effect(tool, "write")), "openWorldHint",
                      kerf_json_bool(executes || has_effect(tool, "network")), NULL));
    return described;
}

static void
list_tools(const cJSON *id, const cJSON *params, gpointer data)
{
    Server *server = data;
    McpRequest request;
    if (!read_request(server, id, params, &request) || !has_tools(server, list_tools, id, params))
        return;
    cJSON *tools = cJSON_CreateArray(), *result = kerf_json_object("tools", tools, NULL);
    KERF_JSON_FOREACH(tool, server->tools)
        cJSON_AddItemToArray(tools, describe_tool(tool));
    mcp_reply(server->rpc, id, request.modern, request.modern ? uncached(result) : result);
}

static void
call_tool(const cJSON *id, const cJSON *params, gpointer data)
{
    Server *server = data;
    McpRequest request;
    if (!read_request(server, id, params, &request) || !has_tools(server, call_tool, id, params))
        return;
    const char *name = kerf_json_get_string(params, "name", "");
    const cJSON *tool = kerf_json_get(server->tools, name);
    const cJSON *arguments = kerf_json_get(params, "arguments");
    g_autofree char *shown = kerf_text_headline(name, NAME_SHOWN);
    if (tool == NULL)
        kerf_rpc_reply_error(server->rpc, id, KERF_RPC_INVALID_PARAMS,
                             kerf_json_printf("There is no tool \"%s\".", shown), NULL);
    else if (arguments != NULL && !cJSON_IsObject(arguments) && !cJSON_IsNull(arguments))
        kerf_rpc_fail(server->rpc, id, KERF_RPC_INVALID_PARAMS, "\"arguments\" must be an object.");
    else
        mcp_calls_start(server->calls, &request, has_effect(tool, "read"));
}

static void
cancel(const cJSON *id G_GNUC_UNUSED, const cJSON *params, gpointer data)
{
    Server *server = data;
    const cJSON *request = kerf_json_get(params, "requestId");
    for (GList *link = server->early.head; link != NULL; link = link->next) {
        if (cJSON_Compare(((Early *)link->data)->id, request, TRUE)) {
            free_early(link->data);
            g_queue_delete_link(&server->early, link);
            return;
        }
    }
    if (server->calls != NULL)
        mcp_calls_cancel(server->calls, request);
}

/* Left out: those that need kerf's model or conversation, those that only reach other tools, and
 * those of other MCP servers, which no sandbox holds. */
static gboolean
is_offered(const cJSON *tool)
{
    const char *name = kerf_json_get_string(tool, "name", "");
    return !has_effect(tool, "state") && !g_str_equal(name, "discover_tools") &&
           !g_str_equal(name, "call_tool") && !g_str_has_prefix(name, "mcp__");
}

static void
take_tools(Server *server, const cJSON *tools)
{
    server->tools = cJSON_CreateObject();
    KERF_JSON_FOREACH(tool, tools) {
        if (is_offered(tool))
            kerf_json_set(server->tools, kerf_json_get_string(tool, "name", ""),
                          kerf_json_copy(tool));
    }
}

static void
end_session(Server *server, const char *why)
{
    g_clear_pointer(&server->conduit, kerf_conduit_close);
    if (server->calls != NULL)
        mcp_calls_free(g_steal_pointer(&server->calls), why);
}

static void
on_event(const cJSON *event, gpointer data)
{
    Server *server = data;
    if (kerf_json_has_type(event, "notice")) {
        server->note(kerf_json_get_string(event, "text", ""));
    } else if (kerf_json_has_type(event, "fatal")) {
        server->fatal = g_strdup(kerf_json_get_string(event, "message", ""));
        end_session(server, server->fatal);
    } else if (server->tools == NULL && kerf_json_has_type(event, "reply")) {
        take_tools(server, kerf_json_get(event, "result"));
    } else {
        mcp_calls_take(server->calls, event);
    }
    while ((server->tools != NULL || server->fatal != NULL) && server->early.length > 0) {
        Early *early = g_queue_pop_head(&server->early);
        early->run(early->id, early->params, server);
        free_early(early);
    }
}

static void
open_session(Server *server, const KerfSessionOps *engine, const cJSON *given)
{
    g_autoptr(cJSON) options = kerf_json_copy(given);
    kerf_json_set(options, "interactive", kerf_json_bool(TRUE));
    kerf_json_set(options, "saved", kerf_json_bool(FALSE));
    /* One of them may be this very command, which would start itself without end. */
    if (kerf_json_get(options, "remote_session") == NULL)
        kerf_json_set(options, "mcp_servers", kerf_json_bool(FALSE));
    server->conduit = kerf_conduit_open(engine, options, on_event, server);
    server->calls = mcp_calls_new(server->rpc, server->conduit);
    kerf_conduit_send(server->conduit,
                      kerf_json_typed("list_tools", "id", kerf_json_string("tools"), NULL));
}

gboolean
kerf_mcp_server_run(const KerfSessionOps *engine, const cJSON *options,
                    void (*note)(const char *text), GError **error)
{
    static const KerfRpcMethod methods[] = {
        { "initialize", .run = initialize },
        { "server/discover", .run = discover },
        { "ping", .run = ping },
        { "tools/list", .run = list_tools },
        { "tools/call", .run = call_tool },
        { "notifications/cancelled", cancel, .is_notification = TRUE },
        { 0 },
    };
    Server server = { .note = note };
    g_autoptr(KerfRpc) rpc = server.rpc = kerf_rpc_new(methods, &server, error);
    if (rpc == NULL)
        return FALSE;
    open_session(&server, engine, options);
    gboolean served = kerf_rpc_run(rpc, error);
    end_session(&server, "kerf has stopped.");
    g_queue_clear_full(&server.early, free_early);
    cJSON_Delete(server.tools);
    g_autofree char *fatal = server.fatal;
    return served && (fatal == NULL || kerf_fail(error, KERF_ERROR_FAILED, "%s", fatal));
}
