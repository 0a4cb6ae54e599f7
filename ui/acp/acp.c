#include "acp/acp.h"

#include "acp/chat.h"
#include "base/error.h"

enum { PROTOCOL_VERSION = 1, MOST_SESSIONS = 64, NOT_FOUND = -32002 };

static const char capabilities[] =
    "{\"loadSession\": true,"
    " \"promptCapabilities\": {\"image\": true, \"embeddedContext\": true},"
    " \"mcpCapabilities\": {\"http\": true, \"sse\": true},"
    " \"sessionCapabilities\": {\"list\": {}, \"resume\": {}, \"close\": {}}}";

typedef struct {
    AcpHost host;
    cJSON *options; /* its `cwd` is the latest session's, as Zed lists without naming one */
    GPtrArray *chats;
} Agent;

static void
initialize(const cJSON *id, const cJSON *params, gpointer data)
{
    AcpEditor *editor = &((Agent *)data)->host.editor;
    if (!cJSON_IsNumber(kerf_json_get(params, "protocolVersion"))) {
        kerf_rpc_fail(editor->rpc, id, KERF_RPC_INVALID_PARAMS,
                      "\"protocolVersion\" must be a number.");
        return;
    }
    const cJSON *offered = kerf_json_get(params, "clientCapabilities");
    editor->shows_notices =
        cJSON_IsObject(kerf_json_get(kerf_json_get(offered, "session"), "notices"));
    editor->shows_forms =
        cJSON_IsObject(kerf_json_get(kerf_json_get(offered, "elicitation"), "form"));
    cJSON *info = kerf_json_object("name", kerf_json_string("kerf"), "version",
                                   kerf_json_string(KERF_VERSION), NULL);
    kerf_rpc_reply(editor->rpc, id,
                   kerf_json_object("protocolVersion", kerf_json_int(PROTOCOL_VERSION),
                                    "agentCapabilities", kerf_json_parse(capabilities, -1, NULL),
                                    "authMethods", cJSON_CreateArray(), "agentInfo", info, NULL));
}

static AcpChat *
find_chat(const Agent *agent, const cJSON *params)
{
    const char *id = kerf_json_get_string(params, "sessionId", "");
    for (guint i = 0; i < agent->chats->len; i++) {
        if (g_strcmp0(acp_chat_id(agent->chats->pdata[i]), id) == 0)
            return agent->chats->pdata[i];
    }
    return NULL;
}

/* Answers the request if there is none. */
static AcpChat *
require_chat(const Agent *agent, const cJSON *id, const cJSON *params)
{
    AcpChat *chat = find_chat(agent, params);
    if (chat == NULL)
        kerf_rpc_fail(agent->host.editor.rpc, id, NOT_FOUND,
                      "No open session has that \"sessionId\".");
    return chat;
}

static void
drop_chat(AcpChat *chat, gpointer agent)
{
    g_ptr_array_remove(((Agent *)agent)->chats, chat);
}

/* From [{name, value}] to an object. */
static cJSON *
read_pairs(const cJSON *pairs)
{
    cJSON *table = cJSON_CreateObject();
    KERF_JSON_FOREACH(pair, pairs)
        cJSON_AddItemToObject(table, kerf_json_get_string(pair, "name", ""),
                              kerf_json_string(kerf_json_get_string(pair, "value", "")));
    return table;
}

/* As the table of an mcp.json. */
static cJSON *
read_servers(const cJSON *servers, GError **error)
{
    g_autoptr(cJSON) table = cJSON_CreateObject();
    gboolean valid = servers == NULL || cJSON_IsArray(servers);
    KERF_JSON_FOREACH(server, servers) {
        const char *name = kerf_json_get_string(server, "name", "");
        valid &= *name != '\0';
        cJSON *entry = kerf_json_pick(server, "type", "command", "args", "url", NULL);
        kerf_json_set(entry, "env", read_pairs(kerf_json_get(server, "env")));
        kerf_json_set(entry, "headers", read_pairs(kerf_json_get(server, "headers")));
        cJSON_AddItemToObject(table, name, entry);
    }
    if (!valid)
        kerf_fail(error, KERF_ERROR_INVALID,
                  "\"mcpServers\" must be a list of servers, each with a \"name\".");
    return valid ? g_steal_pointer(&table) : NULL;
}

static gboolean
is_remote(const Agent *agent)
{
    return kerf_json_get(agent->options, "remote_session") != NULL;
}

static cJSON *
read_options(const Agent *agent, AcpPurpose purpose, const cJSON *params, GError **error)
{
    gboolean lists = purpose == ACP_LIST, reopens = purpose == ACP_LOAD || purpose == ACP_RESUME;
    const char *cwd = kerf_json_get_string(params, "cwd", NULL);
    const char *session = kerf_json_get_string(params, "sessionId", "");
    g_autoptr(cJSON) servers = NULL;
    if (cwd != NULL ? !g_path_is_absolute(cwd) : !lists)
        kerf_fail(error, KERF_ERROR_INVALID, "\"cwd\" must be an absolute path.");
    else if (reopens && *session == '\0')
        kerf_fail(error, KERF_ERROR_INVALID, "\"sessionId\" must name a session.");
    else
        servers = lists ? kerf_json_bool(FALSE)
                        : read_servers(kerf_json_get(params, "mcpServers"), error);
    if (servers == NULL)
        return NULL;

    cJSON *options = kerf_json_copy(agent->options);
    if (cwd != NULL)
        kerf_json_set(options, "cwd", kerf_json_string(cwd));
    if (!lists && kerf_json_get(options, "trust") == NULL)
        kerf_json_set(options, "trust", kerf_json_string("ask"));
    kerf_json_set(options, "resume", reopens ? kerf_json_string(session) : NULL);
    kerf_json_set(options, "interactive", kerf_json_bool(!lists));
    kerf_json_set(options, "saved", kerf_json_bool(!lists));
    kerf_json_set(options, "texts", kerf_json_bool(TRUE));
    kerf_json_set(options, "mcp_servers", is_remote(agent) ? NULL : g_steal_pointer(&servers));
    return options;
}

static void
open_chat(Agent *agent, AcpPurpose purpose, const cJSON *id, const cJSON *params)
{
    KerfRpc *rpc = agent->host.editor.rpc;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) options = read_options(agent, purpose, params, &error);
    if (error != NULL) {
        kerf_rpc_fail(rpc, id, KERF_RPC_INVALID_PARAMS, error->message);
        return;
    }
    /* Its file can be open only once. */
    if (kerf_json_get(options, "resume") != NULL)
        drop_chat(find_chat(agent, params), agent);
    if (agent->chats->len == MOST_SESSIONS) {
        kerf_rpc_reply_error(
            rpc, id, KERF_RPC_FAILED,
            kerf_json_printf("%d sessions are open. Close one first.", MOST_SESSIONS), NULL);
        return;
    }
    if (purpose != ACP_LIST)
        kerf_json_set(agent->options, "cwd", kerf_json_copy(kerf_json_get(options, "cwd")));
    AcpChat *chat = acp_chat_open(&agent->host, purpose, id, options);
    g_ptr_array_add(agent->chats, chat);
    if (is_remote(agent) && kerf_json_first(kerf_json_get(params, "mcpServers")) != NULL)
        acp_chat_warn(chat, "A remote session does not use the editor's MCP servers.");
}

static void
new_session(const cJSON *id, const cJSON *params, gpointer agent)
{
    open_chat(agent, ACP_NEW, id, params);
}

static void
load_session(const cJSON *id, const cJSON *params, gpointer agent)
{
    open_chat(agent, ACP_LOAD, id, params);
}

static void
resume_session(const cJSON *id, const cJSON *params, gpointer agent)
{
    open_chat(agent, ACP_RESUME, id, params);
}

static void
list_sessions(const cJSON *id, const cJSON *params, gpointer agent)
{
    open_chat(agent, ACP_LIST, id, params);
}

static void
close_session(const cJSON *id, const cJSON *params, gpointer data)
{
    Agent *agent = data;
    AcpChat *chat = require_chat(agent, id, params);
    if (chat == NULL)
        return;
    drop_chat(chat, agent);
    kerf_rpc_reply(agent->host.editor.rpc, id, cJSON_CreateObject());
}

static void
prompt(const cJSON *id, const cJSON *params, gpointer agent)
{
    AcpChat *chat = require_chat(agent, id, params);
    if (chat != NULL)
        acp_chat_prompt(chat, id, kerf_json_get(params, "prompt"));
}

static void
set_mode(const cJSON *id, const cJSON *params, gpointer agent)
{
    AcpChat *chat = require_chat(agent, id, params);
    if (chat != NULL)
        acp_chat_set_mode(chat, id, kerf_json_get_string(params, "modeId", ""));
}

static void
cancel(const cJSON *id G_GNUC_UNUSED, const cJSON *params, gpointer agent)
{
    AcpChat *chat = find_chat(agent, params);
    if (chat != NULL)
        acp_chat_cancel(chat);
}

static void
cancel_request(const cJSON *id G_GNUC_UNUSED, const cJSON *params, gpointer data)
{
    const GPtrArray *chats = ((Agent *)data)->chats;
    for (guint i = 0; i < chats->len; i++) {
        if (acp_chat_has_request(chats->pdata[i], kerf_json_get(params, "requestId")))
            acp_chat_cancel(chats->pdata[i]);
    }
}

gboolean
kerf_acp_run(const KerfSessionOps *engine, const cJSON *options, GError **error)
{
    static const KerfRpcMethod methods[] = {
        { "initialize", .run = initialize },
        { "session/new", .run = new_session },
        { "session/load", .run = load_session },
        { "session/resume", .run = resume_session },
        { "session/list", .run = list_sessions },
        { "session/close", .run = close_session },
        { "session/prompt", .run = prompt },
        { "session/set_mode", .run = set_mode },
        { "session/cancel", cancel, .is_notification = TRUE },
        { "$/cancel_request", cancel_request, .is_notification = TRUE },
        { 0 },
    };
    g_autoptr(cJSON) own = kerf_json_copy(options);
    Agent agent = { { engine, .on_over = drop_chat, .data = &agent }, .options = own };
    g_autoptr(KerfRpc) rpc = agent.host.editor.rpc = kerf_rpc_new(methods, &agent, error);
    g_autoptr(GPtrArray) chats = agent.chats =
        g_ptr_array_new_with_free_func((GDestroyNotify)acp_chat_free);
    return rpc != NULL && kerf_rpc_run(rpc, error);
}
