/* sse.c: the transport of 2024, with one event stream for all replies and an address to post to. */
#include "base/error.h"
#include "transport.h"

typedef struct {
    KerfCall *call;
    const McpOutgoing *opening;
    KerfSse *events;
    gboolean too_large;
} Reader;

static void
take_event(const char *name, const char *text, gsize length, gpointer data)
{
    const Reader *reader = data;
    McpLink *link = reader->opening->link;
    if (!g_str_equal(name, "endpoint")) {
        mcp_link_receive(link, reader->call, 0, text, length);
        return;
    }
    GError *error = NULL;
    g_autofree char *address =
        g_uri_resolve_relative(kerf_json_get_string(link->owner->setup->members, "url", NULL), text,
                               G_URI_FLAGS_ENCODED, &error);
    mcp_link_set_handle(link, address);
    mcp_link_settle(link, reader->opening->id, address != NULL ? cJSON_CreateObject() : NULL,
                    error);
}

static gboolean
take_bytes(int status, const cJSON *headers G_GNUC_UNUSED, const char *bytes, gsize length,
           gpointer data)
{
    Reader *reader = data;
    reader->too_large = status == 200 && !kerf_sse_feed(reader->events, bytes, length);
    return status == 200 && !reader->too_large;
}

static gboolean
read_events(KerfCall *call, const McpOutgoing *opening, GError **error)
{
    Reader reader = { call, .opening = opening };
    g_autoptr(KerfSse) events = reader.events = kerf_sse_new(MCP_LARGEST, take_event, &reader);
    const char *const headers[] = { "Accept: text/event-stream", NULL };
    McpHttpRequest request = { "GET", .headers = headers, .may_sign_in = opening->may_sign_in,
                               .receive = take_bytes, .data = &reader };
    int status = mcp_http_send(opening->link->owner->http, call, &request, error);
    if (status != 200)
        return status != 0 && mcp_fail_status(error, status);
    return reader.too_large ? mcp_fail_too_large(error)
                            : kerf_fail(error, KERF_ERROR_FAILED, "It ended its event stream.");
}

static gboolean
post_message(KerfCall *call, const McpOutgoing *message, GError **error)
{
    const McpOwner *owner = message->link->owner;
    const char *const headers[] = { "Content-Type: application/json", NULL };
    McpHttpRequest request = { "POST",
                               mcp_link_handle(message->link),
                               headers,
                               message->body,
                               message->is_request ? 0 : owner->setup->connect_ms,
                               .may_sign_in = message->may_sign_in };
    int status = mcp_http_send(owner->http, call, &request, error);
    return status / 100 == 2 || (status != 0 && mcp_fail_status(error, status));
}

const McpTransport mcp_sse = { "sse", .blocks = TRUE, .read = read_events, .send = post_message };
