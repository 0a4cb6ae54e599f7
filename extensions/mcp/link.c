#include "base/error.h"
#include "base/fd.h"
#include "exchange.h"
#include "headers.h"
#include "input.h"
#include <kerf/work.h>

#define META "io.modelcontextprotocol/"

enum {
    SIGN_IN_MS = 10 * 60 * 1000,
    LISTEN_MS = 1000, /* A proxy may hold back the head of a silent stream. */
};

cJSON *
mcp_client_info(void)
{
    return kerf_json_object("name", kerf_json_string("kerf"), "version",
                            kerf_json_string(KERF_VERSION), NULL);
}

McpLink *
mcp_link_new(const McpOwner *owner, const McpTransport *transport)
{
    McpLink *link = g_atomic_rc_box_new(McpLink);
    *link = (McpLink){ owner, transport, kerf_flag_new(), .exchanges = g_ptr_array_new(),
                       .log = g_string_new(NULL) };
    g_mutex_init(&link->lock);
    return link;
}

McpLink *
mcp_link_ref(McpLink *link)
{
    return g_atomic_rc_box_acquire(link);
}

static void
clear_link(gpointer data)
{
    McpLink *link = data;
    kerf_fd_close(link->ended);
    g_mutex_clear(&link->lock);
    g_ptr_array_unref(link->exchanges);
    g_free(link->handle);
    g_string_free(link->log, TRUE);
    g_clear_error(&link->closed);
}

void
mcp_link_unref(McpLink *link)
{
    g_atomic_rc_box_release_full(link, clear_link);
}

void
mcp_link_set_version(McpLink *link, const char *version)
{
    g_atomic_pointer_set(&link->version, g_intern_string(version));
}

const char *
mcp_link_version(McpLink *link)
{
    return g_atomic_pointer_get(&link->version);
}

gboolean
mcp_link_is_modern(McpLink *link)
{
    return g_strcmp0(mcp_link_version(link), MCP_MODERN) == 0;
}

void
mcp_link_set_handle(McpLink *link, const char *handle)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    if (link->handle == NULL)
        link->handle = g_strdup(handle);
}

const char *
mcp_link_handle(McpLink *link)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    return link->handle;
}

const char *
mcp_link_transport_name(const McpLink *link)
{
    return link->transport->name;
}

char *
mcp_link_log(McpLink *link)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    return g_strdup(link->log->str);
}

static void
free_outgoing(gpointer data)
{
    McpOutgoing *outgoing = data;
    mcp_link_unref(outgoing->link);
    g_free(outgoing->body);
    g_strfreev(outgoing->headers);
    g_free(outgoing);
}

static void
add_meta(McpLink *link, cJSON *params, const McpRequest *request, int id)
{
    cJSON *meta =
        kerf_json_object("progressToken", request->attended ? kerf_json_int(id) : NULL, NULL);
    if (mcp_link_is_modern(link)) {
        kerf_json_set(meta, META "protocolVersion", kerf_json_string(MCP_MODERN));
        kerf_json_set(meta, META "clientInfo", mcp_client_info());
        kerf_json_set(meta, META "clientCapabilities", mcp_input_capabilities());
    }
    if (meta->child != NULL)
        kerf_json_set(params, "_meta", meta);
    else
        cJSON_Delete(meta);
}

static GStrv
mirror(const McpRequest *request)
{
    g_autoptr(GStrvBuilder) headers = g_strv_builder_new();
    const char *name = kerf_json_get_string(request->params, "name",
                                            kerf_json_get_string(request->params, "uri", NULL));
    mcp_headers_add(headers, "Mcp-Method", request->method);
    if (name != NULL)
        mcp_headers_add(headers, "Mcp-Name", name);
    mcp_headers_mirror(headers, request->schema, kerf_json_get(request->params, "arguments"));
    return g_strv_builder_end(headers);
}

/* A request without a method makes one without a body. */
static McpOutgoing *
compose(McpLink *link, const McpRequest *request, int id)
{
    McpOutgoing *outgoing = g_new(McpOutgoing, 1);
    *outgoing = (McpOutgoing){ mcp_link_ref(link), id, .may_sign_in = request->may_sign_in };
    if (request->method == NULL)
        return outgoing;
    outgoing->is_request = !g_str_has_prefix(request->method, "notifications/");
    cJSON *params =
        request->params != NULL ? kerf_json_copy(request->params) : cJSON_CreateObject();
    if (outgoing->is_request)
        add_meta(link, params, request, id);
    g_autoptr(cJSON) message = kerf_json_object(
        "jsonrpc", kerf_json_string("2.0"), "id", outgoing->is_request ? kerf_json_int(id) : NULL,
        "method", kerf_json_string(request->method), "params", params, NULL);
    outgoing->body = kerf_json_print(message);
    outgoing->headers = mcp_link_is_modern(link) ? mirror(request) : NULL;
    return outgoing;
}

static void
deliver(KerfCall *call, gpointer data)
{
    const McpOutgoing *outgoing = data;
    GError *error = NULL;
    if (!outgoing->link->transport->send(call, outgoing, &error))
        mcp_link_settle(outgoing->link, outgoing->id, NULL, error);
    else if (!outgoing->is_request)
        mcp_link_settle(outgoing->link, outgoing->id, cJSON_CreateObject(), NULL);
}

/* Returns the worker that it is left to, if any. */
static guint
post(McpLink *link, KerfCall *call, const McpRequest *request, int id)
{
    McpOutgoing *outgoing = compose(link, request, id);
    if (!link->transport->blocks) {
        deliver(call, outgoing);
        free_outgoing(outgoing);
        return 0;
    }
    GError *error = NULL;
    guint worker = kerf_work_start(call, deliver, outgoing, free_outgoing, &error);
    if (worker == 0)
        mcp_link_settle(link, id, NULL, error);
    return worker;
}

/* In the modern era, hanging up on an HTTP request says it. */
static void
say_cancelled(McpLink *link, KerfCall *call, int id)
{
    g_autoptr(cJSON) params = kerf_json_object("requestId", kerf_json_int(id), NULL);
    if (!link->transport->blocks || !mcp_link_is_modern(link))
        post(link, call, &(McpRequest){ "notifications/cancelled", .params = params }, 0);
}

static gint64
patience_of(const McpRequest *request)
{
    return request->patience_ms + (request->may_sign_in ? SIGN_IN_MS : 0);
}

static cJSON *
exchange_once(McpLink *link, KerfCall *call, const McpRequest *request, GError **error)
{
    McpExchange exchange;
    mcp_exchange_begin(&exchange, link, request->attended);
    guint worker =
        mcp_link_is_awaited(link, exchange.id) ? post(link, call, request, exchange.id) : 0;
    cJSON *reply = mcp_exchange_finish(&exchange, call, patience_of(request), error);
    if (reply == NULL && exchange.error == NULL && request->attended)
        say_cancelled(link, call, exchange.id);
    /* A reply may come on another stream, and leave this request open for good. */
    if (worker != 0)
        kerf_work_stop(call, worker);
    return reply;
}

/* The long wait for a sign-in is only for a request that turns out to need one. */
cJSON *
mcp_link_exchange(McpLink *link, KerfCall *call, const McpRequest *request, GError **error)
{
    McpRequest plain = *request;
    plain.may_sign_in = FALSE;
    g_autoptr(GError) fault = NULL;
    cJSON *reply = exchange_once(link, call, &plain, &fault);
    if (request->may_sign_in && g_error_matches(fault, KERF_ERROR, KERF_ERROR_DENIED))
        return exchange_once(link, call, request, error);
    if (reply == NULL)
        g_propagate_error(error, g_steal_pointer(&fault));
    return reply;
}

static void
run_reader(KerfCall *call, gpointer data)
{
    const McpOutgoing *opening = data;
    McpLink *link = opening->link;
    GError *error = NULL;
    gboolean kept = link->transport->read(call, opening, &error);
    mcp_link_settle(link, opening->id, kept ? cJSON_CreateObject() : NULL,
                    kept ? NULL : g_error_copy(error));
    if (!kept)
        mcp_link_close(link, call, error);
    if (link->transport->part == NULL)
        kerf_flag_raise(link->ended);
}

static gboolean
start_reader(McpLink *link, KerfCall *call, const McpRequest *request, GError **error)
{
    McpExchange exchange;
    mcp_exchange_begin(&exchange, link, FALSE);
    GError *fault = NULL;
    /* Under the lock, so that whoever closes the link finds the worker. */
    McpOutgoing *opening = compose(link, request, exchange.id);
    g_mutex_lock(&link->lock);
    if (link->closed == NULL)
        link->reader = kerf_work_start(call, run_reader, opening, free_outgoing, &fault);
    else
        free_outgoing(opening);
    g_mutex_unlock(&link->lock);
    if (fault != NULL)
        mcp_link_settle(link, exchange.id, NULL, fault);
    g_autoptr(cJSON) opened = mcp_exchange_finish(&exchange, call, patience_of(request), error);
    return opened != NULL;
}

gboolean
mcp_link_open(McpLink *link, KerfCall *call, const McpRequest *request, GError **error)
{
    return link->transport->part != NULL || start_reader(link, call, request, error);
}

void
mcp_link_listen(McpLink *link, KerfCall *call, cJSON *filter)
{
    g_autoptr(cJSON) params = kerf_json_object("notifications", filter, NULL);
    gboolean modern = mcp_link_is_modern(link);
    McpRequest request = { modern ? "subscriptions/listen" : NULL, params,
                           .patience_ms = LISTEN_MS };
    if (modern && filter->child == NULL)
        return;
    if (link->transport->part != NULL)
        start_reader(link, call, &request, NULL);
    else if (modern)
        post(link, call, &request, 0);
}

static void
say_goodbye(KerfCall *call, gpointer data)
{
    McpLink *link = data;
    link->transport->part(call, link);
    kerf_flag_raise(link->ended);
}

void
mcp_link_close(McpLink *link, KerfCall *call, GError *reason)
{
    g_mutex_lock(&link->lock);
    if (link->closed != NULL) {
        g_mutex_unlock(&link->lock);
        g_error_free(reason);
        return;
    }
    link->closed = reason;
    g_mutex_unlock(&link->lock);

    /* The owner hears first, so that whoever is woken does not get this link again. */
    link->owner->closed(call, link, reason, link->owner->data);
    mcp_exchanges_fail(link, reason);
    kerf_work_stop(call, link->reader);
    if (link->transport->part != NULL ? kerf_work_start(call, say_goodbye, mcp_link_ref(link),
                                                        (GDestroyNotify)mcp_link_unref, NULL) == 0
                                      : link->reader == 0)
        kerf_flag_raise(link->ended);
}

const GError *
mcp_link_why_closed(McpLink *link)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    return link->closed;
}

void
mcp_link_await_end(McpLink *link, KerfCall *call, gint64 deadline)
{
    kerf_flag_await(link->ended, call, deadline);
}
