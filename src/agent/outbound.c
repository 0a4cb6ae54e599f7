#include "agent/outbound.h"

#include "base/error.h"
#include "base/url.h"
#include "provider/headers.h"
#include "provider/http.h"

/* An empty value is sent as such. To libcurl that is "Name;", and "Name: " takes a header out. */
static GStrv
read_headers(const cJSON *headers, GError **error)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    KERF_JSON_FOREACH(header, cJSON_IsObject(headers) ? headers : NULL) {
        g_autofree char *line = kerf_header_line(header, TRUE, error);
        if (line == NULL)
            return NULL;
        g_autofree char *empty = g_strconcat(header->string, ";", NULL);
        g_strv_builder_add(lines, *header->valuestring != '\0' ? line : empty);
    }
    return g_strv_builder_end(lines);
}

static KerfHttpWish
deliver(const KerfServiceRequest *request, int channel, const char *bytes, gsize length)
{
    return request->sink(channel, bytes, length, request->sink_data) ? KERF_HTTP_MORE
                                                                     : KERF_HTTP_HANG_UP;
}

static KerfHttpWish
deliver_head(const cJSON *head, gpointer request)
{
    g_autofree char *printed = kerf_json_print(head);
    return deliver(request, KERF_CHANNEL_START, printed, strlen(printed));
}

static KerfHttpWish
deliver_body(int status G_GNUC_UNUSED, const char *bytes, gsize length, gpointer request)
{
    return deliver(request, KERF_CHANNEL_OUT, bytes, length);
}

/* The path and query are left out of errors, since some servers take their key there. */
static cJSON *
conclude(const KerfHttpResponse *response, const char *origin, GError **error)
{
    if (response->end == KERF_HTTP_FINISHED)
        return kerf_json_object("status", kerf_json_int(response->status), NULL);
    if (response->end == KERF_HTTP_CANCELLED)
        kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user.");
    else if (response->end == KERF_HTTP_SILENT)
        kerf_fail(error, KERF_ERROR_FAILED, "%s did not answer in time.", origin);
    else
        kerf_fail(error, KERF_ERROR_FAILED, "%s %s (%s).", origin,
                  response->status != 0 ? "broke off its answer" : "does not answer",
                  response->detail);
    return NULL;
}

static cJSON *
serve_http(const KerfServiceRequest *request, gpointer unused G_GNUC_UNUSED, GError **error)
{
    static const char *const methods[] = { "GET", "POST", "PUT", "PATCH", "DELETE", NULL };
    const cJSON *params = request->params;
    const char *url = kerf_json_get_string(params, "url", "");
    const char *body = kerf_json_get_string(params, "body", NULL);
    const char *method = kerf_json_get_string(params, "method", body != NULL ? "POST" : "GET");
    g_autofree char *origin = kerf_url_origin(url);
    g_auto(GStrv) headers = NULL;
    if (origin == NULL)
        kerf_fail(error, KERF_ERROR_INVALID, "The url is not an http:// or https:// address.");
    else if (!g_strv_contains(methods, method))
        kerf_fail(error, KERF_ERROR_INVALID, "The method must be GET, POST, PUT, PATCH or DELETE.");
    else
        headers = read_headers(kerf_json_get(params, "headers"), error);
    if (headers == NULL)
        return NULL;

    gint64 idle_ms = kerf_json_get_int(params, "idle_timeout_ms", 0);
    KerfHttpRequest sent = {
        .url = url,
        .headers = (const char *const *)headers,
        .body = body,
        .idle_timeout_us = CLAMP(idle_ms, 0, G_MAXINT32) * G_TIME_SPAN_MILLISECOND,
        .receive = deliver_body,
        .data = (gpointer)request,
        .method = method,
        .unthrottled = TRUE,
        .receive_head = deliver_head,
    };
    g_autoptr(KerfHttpResponse) response =
        kerf_http_send(&sent, request->caller->ticket->cancellable);
    return conclude(response, origin, error);
}

void
kerf_outbound_add_services(KerfServices *services)
{
    static const KerfService table[] = { { "server.http", 0, "url", serve_http } };
    kerf_services_add(services, table, G_N_ELEMENTS(table), NULL);
}
