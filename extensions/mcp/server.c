#include "server.h"

#include "base/error.h"
#include "base/fd.h"
#include "protocol.h"
#include <kerf/work.h>

enum { ENDING_MS = 5000, BRISK_PASSES = 3, LIST_PAUSE_MS = 1000 };

enum { WISH_LIST = 1, WISH_CONNECT = 2, WISH_SIGN_IN = 4 };

struct McpServer {
    McpPlace place;
    McpOwner owner;
    McpChangedFunc changed;
    int settled; /* a flag */

    GMutex lock; /* for the rest */
    McpState state;
    guint wishes;
    guint keeper;  /* the worker that grants them, while there are any */
    McpLink *link; /* the latest, which may be closed */
    cJSON *welcome, *catalog;
    char *error;
};

static void keep(KerfCall *call, gpointer data);

/* With the lock held. */
static void
set_failed(McpServer *server, const GError *error)
{
    server->state =
        g_error_matches(error, KERF_ERROR, KERF_ERROR_DENIED) ? MCP_SIGNED_OUT : MCP_FAILED;
    g_free(server->error);
    server->error = mcp_setup_hide(server->place.setup, error->message);
}

/* With the lock held. */
static void
wish(McpServer *server, KerfCall *call, guint wishes)
{
    server->wishes |= wishes;
    if ((wishes & WISH_CONNECT) != 0)
        server->state = MCP_CONNECTING;
    if ((wishes & WISH_CONNECT) != 0 || server->keeper == 0)
        kerf_flag_lower(server->settled);
    g_autoptr(GError) error = NULL;
    if (server->keeper == 0)
        server->keeper = kerf_work_start(call, keep, server, NULL, &error);
    if (error != NULL) {
        set_failed(server, error);
        kerf_flag_raise(server->settled);
    }
}

static void
on_lists_changed(KerfCall *call, gpointer data)
{
    McpServer *server = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    wish(server, call, WISH_LIST);
}

static void
on_closed(KerfCall *call, McpLink *link, const GError *reason, gpointer data)
{
    McpServer *server = data;
    g_mutex_lock(&server->lock);
    gboolean lost = server->link == link && server->state == MCP_CONNECTED;
    if (lost)
        set_failed(server, reason);
    g_mutex_unlock(&server->lock);
    if (lost && !g_error_matches(reason, KERF_ERROR, KERF_ERROR_CANCELLED))
        server->changed(call);
}

McpServer *
mcp_server_new(McpPlace place, McpChangedFunc changed)
{
    const McpSetup *setup = place.setup;
    McpServer *server = g_new(McpServer, 1);
    McpHttp *http = setup->transport != MCP_STDIO && setup->fault == NULL
                        ? mcp_http_new(setup->name, setup->members)
                        : NULL;
    *server = (McpServer){ place,
                           { setup, http, on_lists_changed, on_closed, server },
                           changed,
                           kerf_flag_new(),
                           .state = setup->disabled        ? MCP_DISABLED
                                    : setup->fault != NULL ? MCP_FAILED
                                                           : MCP_CONNECTING,
                           .error = g_strdup(setup->disabled ? NULL : setup->fault) };
    g_mutex_init(&server->lock);
    kerf_flag_raise(server->settled);
    return server;
}

void
mcp_server_free(McpServer *server)
{
    g_clear_pointer(&server->link, mcp_link_unref);
    g_clear_pointer(&server->owner.http, mcp_http_free);
    kerf_fd_close(server->settled);
    g_mutex_clear(&server->lock);
    cJSON_Delete(server->welcome);
    cJSON_Delete(server->catalog);
    g_free(server->error);
    g_free(server);
}

const McpSetup *
mcp_server_setup(const McpServer *server)
{
    return server->place.setup;
}

McpState
mcp_server_state(McpServer *server)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    return server->state;
}

static McpLink *
latest_link(McpServer *server)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    return server->link != NULL ? mcp_link_ref(server->link) : NULL;
}

McpLink *
mcp_server_disconnect(McpServer *server, KerfCall *call)
{
    McpLink *link = latest_link(server);
    if (link != NULL)
        mcp_link_close(link, call,
                       g_error_new(KERF_ERROR, KERF_ERROR_CANCELLED, "It was disconnected."));
    return link;
}

/* Greets it on a new link, once the old one has ended: two processes might clash. */
static cJSON *
greet(McpServer *server, KerfCall *call, const McpTransport *transport, const char *version,
      gboolean may_sign_in, GError **error)
{
    g_autoptr(McpLink) old = mcp_server_disconnect(server, call);
    if (old != NULL && transport == &mcp_stdio)
        mcp_link_await_end(old, call, kerf_deadline_in(ENDING_MS));
    g_autoptr(McpLink) link = mcp_link_new(&server->owner, transport);
    g_mutex_lock(&server->lock);
    g_clear_pointer(&server->link, mcp_link_unref);
    server->link = mcp_link_ref(link);
    g_mutex_unlock(&server->lock);
    return mcp_greet(link, call, version, may_sign_in, error);
}

static gboolean
open_session(McpServer *server, KerfCall *call, gboolean may_sign_in, GError **error)
{
    const McpTransport *const transports[] = {
        [MCP_STDIO] = &mcp_stdio, [MCP_HTTP] = &mcp_streamable, [MCP_SSE] = &mcp_sse
    };
    const McpSetup *setup = server->place.setup;
    const char *version = kerf_json_get_string(setup->members, "protocolVersion", NULL);
    cJSON *welcome = greet(server, call, transports[setup->transport], version, may_sign_in, error);
    if (version == NULL && g_error_matches(*error, MCP_ERROR, MCP_ERROR_ENDED)) {
        /* Some programs exit unless the first message is "initialize". */
        g_clear_error(error);
        welcome = greet(server, call, &mcp_stdio, MCP_OLDER, FALSE, error);
    } else if (setup->transport == MCP_HTTP &&
               g_error_matches(*error, MCP_ERROR, MCP_ERROR_STATUS)) {
        g_clear_error(error);
        welcome = greet(server, call, &mcp_sse, version, may_sign_in, error);
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    cJSON_Delete(server->welcome);
    server->welcome = welcome;
    return welcome != NULL;
}

/* Only the keeper changes the link, the welcome and the catalog, so it reads them without the lock.
 */
static gboolean
update_catalog(McpServer *server, KerfCall *call, gboolean may_sign_in, GError **error)
{
    cJSON *catalog =
        mcp_catalog_fetch(&server->place, server->link, call,
                          kerf_json_get(server->welcome, "capabilities"), may_sign_in, error);
    if (catalog == NULL)
        return FALSE;
    g_mutex_lock(&server->lock);
    cJSON_Delete(server->catalog);
    server->catalog = catalog;
    g_mutex_unlock(&server->lock);
    mcp_catalog_offer(&server->place, call, catalog);
    return TRUE;
}

static void
warn_of_failure(McpServer *server, KerfCall *call)
{
    g_autoptr(cJSON) report = mcp_server_report(server);
    const char *name = server->place.setup->name, *log = kerf_json_get_string(report, "log", "");
    const char *last_line = strrchr(log, '\n');
    if (mcp_server_state(server) == MCP_SIGNED_OUT)
        kerf_call_warn(call, "MCP: %s", kerf_json_get_string(report, "error", ""));
    else
        kerf_call_warn(call, "The MCP server %s did not connect. %s%s%s", name,
                       kerf_json_get_string(report, "error", ""),
                       *log != '\0' ? " It last wrote: " : "",
                       last_line != NULL ? last_line + 1 : log);
}

static void
connect_now(McpServer *server, KerfCall *call, gboolean may_sign_in)
{
    g_autoptr(GError) error = NULL;
    if (!open_session(server, call, may_sign_in, &error) ||
        !update_catalog(server, call, may_sign_in, &error))
        mcp_link_close(server->link, call, g_error_copy(error));

    g_mutex_lock(&server->lock);
    const GError *reason = error != NULL ? error : mcp_link_why_closed(server->link);
    gboolean is_last = (server->wishes & WISH_CONNECT) == 0;
    if (is_last && reason != NULL) {
        set_failed(server, reason);
    } else if (is_last) {
        server->state = MCP_CONNECTED;
        g_clear_pointer(&server->error, g_free);
    }
    g_mutex_unlock(&server->lock);
    if (!is_last || kerf_call_cancelled(call) ||
        g_error_matches(reason, KERF_ERROR, KERF_ERROR_CANCELLED))
        return;
    if (reason != NULL && !may_sign_in)
        warn_of_failure(server, call);
    server->changed(call);
}

/* None ends the keeper. A server whose lists keep changing is not waited for. */
static guint
take_wishes(McpServer *server, int passes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    guint wishes = server->wishes;
    server->wishes = 0;
    if (wishes == 0)
        server->keeper = 0;
    if (wishes == 0 || (wishes == WISH_LIST && passes >= BRISK_PASSES))
        kerf_flag_raise(server->settled);
    return wishes;
}

static void
keep(KerfCall *call, gpointer data)
{
    McpServer *server = data;
    guint wishes;
    for (int passes = 0; (wishes = take_wishes(server, passes)) != 0; passes++) {
        if ((wishes & WISH_CONNECT) != 0) {
            connect_now(server, call, (wishes & WISH_SIGN_IN) != 0);
            passes = 0;
        } else if (mcp_server_state(server) == MCP_CONNECTED) {
            kerf_flag_await(-1, call, kerf_deadline_in(passes >= BRISK_PASSES ? LIST_PAUSE_MS : 0));
            update_catalog(server, call, FALSE, NULL);
        }
    }
}

void
mcp_server_connect(McpServer *server, KerfCall *call, gboolean may_sign_in)
{
    const McpSetup *setup = server->place.setup;
    if (setup->disabled)
        return;
    if (setup->fault != NULL) {
        warn_of_failure(server, call);
        return;
    }
    g_autoptr(McpLink) old = mcp_server_disconnect(server, call);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    wish(server, call, WISH_CONNECT | (may_sign_in ? WISH_SIGN_IN : 0));
}

void
mcp_server_refresh_if_expired(McpServer *server, KerfCall *call)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    if (server->state == MCP_CONNECTED &&
        kerf_json_get_int(server->catalog, "expires", KERF_NEVER) <= kerf_deadline_in(0))
        wish(server, call, WISH_LIST);
}

void
mcp_server_await(McpServer *server, KerfCall *call, gint64 deadline)
{
    kerf_flag_await(server->settled, call, deadline);
}

gboolean
mcp_server_offer_sign_in(McpServer *server, KerfCall *call, GError **error)
{
    return server->owner.http != NULL && mcp_http_offer_sign_in(server->owner.http, call, error);
}

gboolean
mcp_server_sign_out(McpServer *server, KerfCall *call, GError **error)
{
    if (server->owner.http == NULL)
        return kerf_fail(error, KERF_ERROR_INVALID, "%s has no sign-in.",
                         server->place.setup->name);
    if (!mcp_http_sign_out(server->owner.http, call, error))
        return FALSE;
    g_autoptr(McpLink) link = latest_link(server);
    if (link != NULL)
        mcp_link_close(link, call,
                       g_error_new(KERF_ERROR, KERF_ERROR_DENIED, "You have signed out."));
    return TRUE;
}

cJSON *
mcp_server_find(McpServer *server, const char *list, const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    return kerf_json_copy(kerf_json_get(kerf_json_get(server->catalog, list), name));
}

cJSON *
mcp_server_report(McpServer *server)
{
    const char *const transports[] = {
        [MCP_STDIO] = "stdio", [MCP_HTTP] = "http", [MCP_SSE] = "sse"
    };
    const McpSetup *setup = server->place.setup;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    gboolean connected = server->state == MCP_CONNECTED, failed = server->state >= MCP_SIGNED_OUT;
    g_autofree char *written =
        failed && server->link != NULL ? mcp_link_log(server->link) : g_strdup("");
    g_autofree char *log = g_strstrip(mcp_setup_hide(setup, written));
    g_autofree char *instructions =
        mcp_setup_hide(setup, kerf_json_get_string(server->welcome, "instructions", ""));
    int tools = 0;
    KERF_JSON_FOREACH(tool, kerf_json_get(server->catalog, "tools"))
        tools += kerf_json_get(tool, "builtin") == NULL;
    return kerf_json_object(
        "transport",
        kerf_json_string(connected ? mcp_link_transport_name(server->link)
                                   : transports[setup->transport]),
        "version", kerf_json_string(connected ? mcp_link_version(server->link) : NULL), "tools",
        kerf_json_int(tools), "prompts",
        kerf_json_int(cJSON_GetArraySize(kerf_json_get(server->catalog, "prompts"))), "resources",
        kerf_json_bool(kerf_json_get(kerf_json_get(server->welcome, "capabilities"), "resources") !=
                       NULL),
        "instructions", *instructions != '\0' ? kerf_json_string(instructions) : NULL, "error",
        kerf_json_string(failed ? server->error : NULL), "log",
        *log != '\0' ? kerf_json_string(log) : NULL, NULL);
}

gboolean
mcp_user_is_present(KerfCall *call)
{
    g_autoptr(cJSON) info = kerf_call_request(call, "session.info", NULL, NULL);
    return kerf_json_get_bool(info, "interactive", FALSE);
}

static McpLink *
live_link(McpServer *server, KerfCall *call, gboolean may_sign_in, GError **error)
{
    g_mutex_lock(&server->lock);
    if (server->state >= MCP_SIGNED_OUT)
        wish(server, call, WISH_CONNECT | (may_sign_in ? WISH_SIGN_IN : 0));
    gboolean waits = server->state == MCP_CONNECTING;
    g_mutex_unlock(&server->lock);
    if (waits)
        mcp_server_await(server, call, KERF_NEVER);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    if (server->state == MCP_CONNECTED)
        return mcp_link_ref(server->link);
    kerf_fail(error, server->state == MCP_SIGNED_OUT ? KERF_ERROR_DENIED : KERF_ERROR_FAILED, "%s",
              server->state == MCP_CONNECTING ? "It is still connecting." : server->error);
    return NULL;
}

static cJSON *
request_once(McpServer *server, KerfCall *call, McpRequest request, const char *key, GError **error)
{
    g_autoptr(McpLink) link = live_link(server, call, request.may_sign_in, error);
    cJSON *result = link == NULL  ? NULL
                    : key != NULL ? mcp_request_list(link, call, request, key, error)
                                  : mcp_request(link, call, request, error);
    if (g_error_matches(*error, MCP_ERROR, MCP_ERROR_EXPIRED) && link != NULL)
        mcp_link_close(link, call,
                       g_error_new(KERF_ERROR, KERF_ERROR_CANCELLED, "It has ended the session."));
    return result;
}

cJSON *
mcp_server_request(McpServer *server, KerfCall *call, McpRequest request, const char *key,
                   GError **error)
{
    const McpSetup *setup = server->place.setup;
    request.patience_ms = setup->call_ms;
    request.attended = TRUE;
    request.may_sign_in = mcp_user_is_present(call);
    g_autoptr(GError) fault = NULL;
    cJSON *result = request_once(server, call, request, key, &fault);
    if (g_error_matches(fault, MCP_ERROR, MCP_ERROR_EXPIRED)) {
        g_clear_error(&fault);
        result = request_once(server, call, request, key, &fault);
    }
    if (result != NULL)
        return result;
    g_autoptr(cJSON) report = mcp_server_report(server);
    const char *log = kerf_json_get_string(report, "log", "");
    g_autofree char *reason = mcp_setup_hide(setup, fault->message);
    kerf_fail(error, fault->domain == KERF_ERROR ? fault->code : KERF_ERROR_FAILED,
              "MCP server %s: %s%s%s", setup->name, reason, *log != '\0' ? " It last wrote:\n" : "",
              log);
    return NULL;
}
