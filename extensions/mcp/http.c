#include "http.h"

#include "base/error.h"
#include "base/json.h"
#include "base/url.h"
#include "oauth.h"

enum { MOST_REDIRECTS = 3 };

struct McpHttp {
    char *name, *url;
    cJSON *headers;
    McpOauth *oauth;
};

typedef struct {
    const McpHttpRequest *request;
    const char *url;
    int status;
    cJSON *headers;
    char *moved_to; /* a redirect to follow */
} Answer;

McpHttp *
mcp_http_new(const char *server_name, const cJSON *config)
{
    McpHttp *http = g_new0(McpHttp, 1);
    const cJSON *headers = kerf_json_get(config, "headers");
    http->name = g_strdup(server_name);
    http->url = g_strdup(kerf_json_get_string(config, "url", ""));
    http->headers = cJSON_IsObject(headers) ? kerf_json_copy(headers) : cJSON_CreateObject();
    http->oauth = mcp_oauth_new(server_name, http->url, kerf_json_get(config, "oauth"));
    return http;
}

void
mcp_http_free(McpHttp *http)
{
    mcp_oauth_free(http->oauth);
    g_free(http->name);
    g_free(http->url);
    cJSON_Delete(http->headers);
    g_free(http);
}

/* The protocol's own replace the user's, whatever their letter case. */
static cJSON *
merge_headers(const McpHttp *http, const char *const *lines)
{
    cJSON *headers = kerf_json_copy(http->headers);
    for (; lines != NULL && *lines != NULL; lines++) {
        g_auto(GStrv) parts = g_strsplit(*lines, ": ", 2);
        cJSON_DeleteItemFromObject(headers, parts[0]);
        kerf_json_set(headers, parts[0], kerf_json_string(parts[1] != NULL ? parts[1] : ""));
    }
    return headers;
}

static gboolean
has_key(const McpHttp *http)
{
    return cJSON_GetObjectItem(http->headers, "Authorization") != NULL;
}

static gboolean
is_refusal(int status)
{
    return status == 401 || status == 403;
}

static gboolean
share_origin(const char *one, const char *other)
{
    g_autofree char *first = kerf_url_origin(one), *second = kerf_url_origin(other);
    return g_strcmp0(first, second) == 0;
}

/* Many servers send /mcp on to /mcp/. Only these two statuses keep the method and body. */
static char *
find_redirect(const Answer *answer)
{
    const char *location = kerf_json_get_string(answer->headers, "location", NULL);
    if ((answer->status != 307 && answer->status != 308) || location == NULL)
        return NULL;
    g_autofree char *url = g_uri_resolve_relative(answer->url, location, G_URI_FLAGS_ENCODED, NULL);
    return url != NULL && share_origin(url, answer->url) ? g_steal_pointer(&url) : NULL;
}

static int
receive(int channel, const char *bytes, size_t length, void *data)
{
    Answer *answer = data;
    const McpHttpRequest *request = answer->request;
    if (channel == KERF_CHANNEL_START) {
        g_autoptr(cJSON) head = kerf_json_parse(bytes, (gssize)length, NULL);
        answer->status = (int)kerf_json_get_int(head, "status", 0);
        answer->headers = kerf_json_steal(head, "headers");
        answer->moved_to = find_redirect(answer);
        length = 0;
    }
    return !is_refusal(answer->status) && answer->moved_to == NULL &&
           (request->receive == NULL ||
            request->receive(answer->status, answer->headers, bytes, length, request->data));
}

static gboolean
send_once(const McpHttp *http, KerfCall *call, const char *token, Answer *answer, GError **error)
{
    const McpHttpRequest *request = answer->request;
    cJSON *headers = merge_headers(http, request->headers);
    if (*token != '\0')
        kerf_json_set(headers, "Authorization", kerf_json_printf("Bearer %s", token));
    g_autoptr(cJSON) result = kerf_call_stream(
        call, "server.http",
        kerf_json_object("url", kerf_json_string(answer->url), "method",
                         kerf_json_string(request->method), "headers", headers, "body",
                         kerf_json_string(request->body), "idle_timeout_ms",
                         kerf_json_int(request->idle_timeout_ms), NULL),
        receive, answer, error);
    return result != NULL;
}

int
mcp_http_send(McpHttp *http, KerfCall *call, const McpHttpRequest *request, GError **error)
{
    g_autofree char *url = g_strdup(request->url != NULL ? request->url : http->url);
    g_autofree char *own = kerf_url_origin(http->url);
    if (!share_origin(http->url, url))
        return kerf_fail(error, KERF_ERROR_INVALID, "The server named an address outside %s.", own);
    McpOauthTries tries = { .may_sign_in = request->may_sign_in };
    for (int redirects = 0;;) {
        g_autofree char *token = has_key(http) ? g_strdup("") : mcp_oauth_token(http->oauth, call);
        Answer answer = { request, .url = url };
        gboolean sent = send_once(http, call, token, &answer, error);
        g_autoptr(cJSON) headers = answer.headers;
        g_autofree char *moved_to = answer.moved_to;
        if (sent && moved_to != NULL) {
            if (++redirects > MOST_REDIRECTS)
                return kerf_fail(error, KERF_ERROR_FAILED, "It redirects without end.");
            g_free(url);
            url = g_steal_pointer(&moved_to);
            continue;
        }
        if (!sent || !is_refusal(answer.status))
            return sent ? answer.status : 0;
        if (has_key(http))
            return kerf_fail(error, KERF_ERROR_DENIED,
                             "%s refused the Authorization in its \"headers\" (status %d).",
                             http->name, answer.status);
        if (!mcp_oauth_recover(http->oauth, call, token, answer.status,
                               kerf_json_get_string(headers, "www-authenticate", ""), &tries,
                               error))
            return 0;
    }
}

gboolean
mcp_http_offer_sign_in(McpHttp *http, KerfCall *call, GError **error)
{
    return !has_key(http) && mcp_oauth_offer(http->oauth, call, error);
}

gboolean
mcp_http_sign_out(McpHttp *http, KerfCall *call, GError **error)
{
    return mcp_oauth_sign_out(http->oauth, call, error);
}
