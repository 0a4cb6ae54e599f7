#include "exchange.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/text.h"
#include "input.h"
#include <kerf/work.h>

enum { MOST_UNREAD = 64, PROGRESS_LENGTH = 200 };

void
mcp_exchange_begin(McpExchange *exchange, McpLink *link, gboolean attended)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    *exchange = (McpExchange){ link, ++link->last_id, attended, kerf_flag_new(),
                               .error = link->closed != NULL ? g_error_copy(link->closed) : NULL };
    g_ptr_array_add(link->exchanges, exchange);
}

/* With the lock held. An `id` of 0 finds the oldest that is attended. */
static McpExchange *
find_waiting(McpLink *link, gint64 id)
{
    for (guint i = 0; i < link->exchanges->len; i++) {
        McpExchange *exchange = link->exchanges->pdata[i];
        if ((id != 0 ? exchange->id == id : exchange->attended) && exchange->reply == NULL &&
            exchange->error == NULL)
            return exchange;
    }
    return NULL;
}

gboolean
mcp_link_is_awaited(McpLink *link, int id)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    return id > 0 && find_waiting(link, id) != NULL;
}

void
mcp_link_settle(McpLink *link, int id, cJSON *reply, GError *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    McpExchange *exchange = id > 0 ? find_waiting(link, id) : NULL;
    if (exchange != NULL) {
        exchange->reply = g_steal_pointer(&reply);
        exchange->error = g_steal_pointer(&error);
        kerf_flag_raise(exchange->news);
    }
    cJSON_Delete(reply);
    g_clear_error(&error);
}

void
mcp_exchanges_fail(McpLink *link, const GError *reason)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    for (guint i = 0; i < link->exchanges->len; i++) {
        McpExchange *exchange = link->exchanges->pdata[i];
        if (exchange->reply == NULL && exchange->error == NULL)
            exchange->error = g_error_copy(reason);
        kerf_flag_raise(exchange->news);
    }
}

/* FALSE if no thread takes it. */
static gboolean
hand_over(McpLink *link, gint64 id, const cJSON *message)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    McpExchange *exchange = find_waiting(link, id);
    /* Progress leaves room for questions. */
    guint room = mcp_input_needs_user(message) ? 2 * MOST_UNREAD : MOST_UNREAD;
    if (exchange == NULL || !exchange->attended || exchange->unread.length >= room)
        return FALSE;
    g_queue_push_tail(&exchange->unread, kerf_json_copy(message));
    kerf_flag_raise(exchange->news);
    return TRUE;
}

static void
answer(McpLink *link, KerfCall *call, const cJSON *request)
{
    cJSON *result = mcp_input_answer(call, link->owner->setup, request);
    g_autoptr(cJSON) reply = kerf_json_object(
        "jsonrpc", kerf_json_string("2.0"), "id", kerf_json_copy(kerf_json_get(request, "id")),
        "result", result, "error",
        result == NULL ? kerf_json_object("code", kerf_json_int(MCP_METHOD_NOT_FOUND), "message",
                                          kerf_json_string("Method not found"), NULL)
                       : NULL,
        NULL);
    g_autofree char *body = kerf_json_print(reply);
    link->transport->send(call, &(McpOutgoing){ link, .body = body }, NULL);
}

static void
dispatch(McpLink *link, KerfCall *call, int origin, cJSON *message)
{
    const char *method = kerf_json_get_string(message, "method", NULL);
    const cJSON *id = kerf_json_get(message, "id");
    if (method == NULL) {
        /* A server that could not read the request does not know its id. */
        mcp_link_settle(link, cJSON_IsNumber(id) ? id->valueint : origin, message, NULL);
        return;
    }
    if (id != NULL && !(mcp_input_needs_user(message) && hand_over(link, origin, message)))
        answer(link, call, message);
    else if (g_str_equal(method, "notifications/progress"))
        hand_over(link, kerf_json_get_int(kerf_json_get(message, "params"), "progressToken", -1),
                  message);
    else if (g_str_equal(method, "notifications/tools/list_changed") ||
             g_str_equal(method, "notifications/prompts/list_changed"))
        link->owner->lists_changed(call, link->owner->data);
    cJSON_Delete(message);
}

gboolean
mcp_link_receive(McpLink *link, KerfCall *call, int origin, const char *text, gsize length)
{
    char first = text[strspn(text, " \t\r\n")];
    g_autoptr(GError) fault = NULL;
    cJSON *parsed =
        first == '{' || first == '[' ? kerf_json_parse(text, (gssize)length, &fault) : NULL;
    /* It may have been the reply to any call, which would otherwise wait out its timeout. */
    if (fault != NULL && fault->code == KERF_ERROR_TOO_LARGE) {
        g_autoptr(GError) reason =
            g_error_new(KERF_ERROR, KERF_ERROR_TOO_LARGE, "It sent %s.", fault->message);
        mcp_exchanges_fail(link, reason);
        return TRUE;
    }
    g_autoptr(cJSON) batch = cJSON_IsArray(parsed) ? parsed : cJSON_CreateArray();
    if (batch != parsed)
        cJSON_AddItemToArray(batch, parsed);
    if (kerf_json_get(kerf_json_first(batch), "jsonrpc") == NULL)
        return FALSE;
    while (kerf_json_first(batch) != NULL)
        dispatch(link, call, origin, cJSON_DetachItemFromArray(batch, 0));
    return TRUE;
}

static void
show_progress(const McpLink *link, KerfCall *call, const cJSON *params)
{
    g_autofree char *hidden =
        mcp_setup_hide(link->owner->setup, kerf_json_get_string(params, "message", ""));
    g_autofree char *message = kerf_text_headline(hidden, PROGRESS_LENGTH);
    double done = kerf_json_get_double(params, "progress", 0),
           total = kerf_json_get_double(params, "total", 0);
    const char *gap = *message != '\0' ? " " : "";
    cJSON *line = total > 0 ? kerf_json_printf("%.10g/%.10g%s%s\n", done, total, gap, message)
                            : kerf_json_printf("%.10g%s%s\n", done, gap, message);
    cJSON_Delete(
        kerf_call_request(call, "call.progress", kerf_json_object("text", line, NULL), NULL));
}

/* The next that is unread, or NULL. */
static cJSON *
take_news(McpExchange *exchange, gboolean *settled)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&exchange->link->lock);
    kerf_flag_lower(exchange->news);
    *settled = exchange->reply != NULL || exchange->error != NULL;
    return g_queue_pop_head(&exchange->unread);
}

static void
await_reply(McpExchange *exchange, KerfCall *call, gint64 patience_ms)
{
    gint64 deadline = kerf_deadline_in(patience_ms);
    while (!kerf_call_cancelled(call)) {
        gboolean settled;
        g_autoptr(cJSON) message = take_news(exchange, &settled);
        if (message == NULL && (settled || !kerf_flag_await(exchange->news, call, deadline)))
            return;
        if (message == NULL)
            continue;
        if (!mcp_input_needs_user(message))
            show_progress(exchange->link, call, kerf_json_get(message, "params"));
        else if (!settled)
            answer(exchange->link, call, message);
        deadline = kerf_deadline_in(patience_ms);
    }
}

cJSON *
mcp_exchange_finish(McpExchange *exchange, KerfCall *call, gint64 patience_ms, GError **error)
{
    await_reply(exchange, call, patience_ms);
    g_mutex_lock(&exchange->link->lock);
    g_ptr_array_remove(exchange->link->exchanges, exchange);
    g_mutex_unlock(&exchange->link->lock);
    g_queue_clear_full(&exchange->unread, (GDestroyNotify)cJSON_Delete);
    kerf_fd_close(exchange->news);

    if (exchange->error != NULL)
        g_propagate_error(error, exchange->error);
    else if (exchange->reply == NULL && kerf_call_cancelled(call))
        kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user.");
    else if (exchange->reply == NULL)
        g_set_error(
            error, MCP_ERROR, MCP_ERROR_SILENT,
            "It did not answer in time. \"timeout\" in its mcp.json entry allows it longer.");
    return exchange->reply;
}
