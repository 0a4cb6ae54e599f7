#include "peer/peer.h"

#include "base/error.h"
#include "base/servers.h"
#include "base/sse.h"
#include "peer/wire.h"
#include "provider/http.h"

#define TOKEN_MARK "token="

enum { LONGEST_LINE = 1 << 30, SILENCE_S = 3 * KERF_WIRE_HEARTBEAT_S + 5 };

struct KerfPeer {
    char *url;
    char *authorization;
    gboolean loopback; /* A proxy would see the token, and reach its own. */
};

typedef struct {
    const KerfPeerRequest *request;
    char **last_id; /* NULL unless it follows events */
    KerfSse *parser;
    cJSON *ending; /* {result} or {error} */
    gboolean stopped;
} Reading;

static char *
find_token(const char *url, const char *fragment)
{
    if (fragment != NULL && g_str_has_prefix(fragment, TOKEN_MARK))
        return g_strdup(fragment + strlen(TOKEN_MARK));
    const char *given = g_getenv("KERF_TOKEN");
    return given != NULL && *given != '\0' ? g_strstrip(g_strdup(given)) : kerf_servers_token(url);
}

KerfPeer *
kerf_peer_new(const char *url, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED_PATH, NULL);
    const char *scheme = uri != NULL && g_uri_get_host(uri) != NULL ? g_uri_get_scheme(uri) : "";
    if (!g_str_equal(scheme, "http") && !g_str_equal(scheme, "https")) {
        kerf_fail(
            error, KERF_ERROR_INVALID,
            "The address of a kerf serve looks like http://127.0.0.1:3100 or https://host:3100.");
        return NULL;
    }
    g_autofree char *base =
        g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY | G_URI_HIDE_FRAGMENT);
    if (g_str_has_suffix(base, "/"))
        base[strlen(base) - 1] = '\0';
    g_autofree char *token = find_token(base, g_uri_get_fragment(uri));
    gboolean loopback = kerf_wire_is_loopback(g_uri_get_host(uri));
    if (g_str_equal(scheme, "http") && !loopback)
        kerf_fail(error, KERF_ERROR_INVALID,
                  "%s would get the token unencrypted. Use https, or an ssh tunnel to 127.0.0.1.",
                  base);
    else if (token == NULL)
        kerf_fail(error, KERF_ERROR_DENIED, "%s needs its token: set KERF_TOKEN.", base);
    else if (kerf_servers_check_token(token, error))
        return g_memdup2(&(KerfPeer){ g_steal_pointer(&base),
                                      g_strconcat("Authorization: Bearer ", token, NULL),
                                      loopback },
                         sizeof(KerfPeer));
    return NULL;
}

void
kerf_peer_free(KerfPeer *peer)
{
    g_free(peer->url);
    g_free(peer->authorization);
    g_free(peer);
}

const char *
kerf_peer_url(const KerfPeer *peer)
{
    return peer->url;
}

static void
tell(Reading *reading, cJSON *news)
{
    const KerfPeerRequest *request = reading->request;
    reading->stopped = request->on_news != NULL && !request->on_news(news, request->data);
}

static void
on_line(const char *name G_GNUC_UNUSED, const char *text, gsize length, gpointer data)
{
    Reading *reading = data;
    if (reading->stopped || reading->ending != NULL)
        return;
    g_autoptr(cJSON) line = kerf_json_parse(text, length, NULL);
    if (kerf_json_get(line, "news") != NULL)
        tell(reading, kerf_json_get(line, "news"));
    else if (kerf_json_get(line, "result") != NULL || kerf_json_get(line, "error") != NULL)
        reading->ending = g_steal_pointer(&line);
}

static void
on_event(const char *name, const char *text, gsize length, gpointer data)
{
    Reading *reading = data;
    if (g_str_equal(name, "end"))
        on_line(name, text, length, data);
    if (reading->stopped || !g_str_equal(name, "message"))
        return;
    g_autoptr(cJSON) event = kerf_json_parse(text, length, NULL);
    g_free(*reading->last_id);
    *reading->last_id = g_strdup(kerf_sse_last_id(reading->parser));
    if (cJSON_IsObject(event))
        tell(reading, event);
}

static KerfHttpWish
receive(int status, const char *bytes, gsize length, gpointer data)
{
    Reading *reading = data;
    if (reading->parser == NULL) {
        gboolean events = reading->last_id != NULL && status == 200;
        reading->parser = kerf_sse_new(LONGEST_LINE, events ? on_event : on_line, reading);
        if (!events)
            kerf_sse_take_lines(reading->parser);
    }
    gboolean fed = kerf_sse_feed(reading->parser, bytes, length);
    return fed && !reading->stopped ? KERF_HTTP_MORE : KERF_HTTP_HANG_UP;
}

/* 502 to 504 are a gateway's words for a link that is down. */
static void
explain(const KerfPeer *peer, const KerfHttpResponse *response, GError **error)
{
    gboolean answered = response->status != 0 && response->status != 200 &&
                        (response->status < 502 || response->status > 504);
    if (response->end == KERF_HTTP_UNUSABLE)
        kerf_fail(
            error, KERF_ERROR_FAILED,
            "Cannot talk to %s: %s. If its certificate is its own, name that in SSL_CERT_FILE.",
            peer->url, response->detail);
    else if (answered)
        kerf_fail(error, KERF_ERROR_FAILED, "%s answered %d, and not as kerf serve does.",
                  peer->url, response->status);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED, "%s %s: %s.",
                    response->end == KERF_HTTP_UNREACHABLE ? "Cannot reach" : "Lost the link to",
                    peer->url,
                    response->detail != NULL ? response->detail : "its answer broke off");
}

static cJSON *
exchange(const KerfPeer *peer, Reading reading, GCancellable *cancellable, GError **error)
{
    const KerfPeerRequest *request = reading.request;
    g_autofree char *url = g_strconcat(peer->url, request->path, NULL);
    g_autofree char *body = request->body != NULL ? kerf_json_print(request->body) : NULL;
    g_autofree char *resume = reading.last_id != NULL && *reading.last_id != NULL
                                  ? g_strconcat("Last-Event-ID: ", *reading.last_id, NULL)
                                  : NULL;
    g_autoptr(KerfHttpResponse) response = kerf_http_send(
        &(KerfHttpRequest){
            url,
            (const char *[]){ peer->authorization, "Content-Type: application/json", resume, NULL },
            request->method == NULL && body == NULL ? "" : body, SILENCE_S * G_TIME_SPAN_SECOND,
            receive, &reading, request->method, .unthrottled = TRUE, .direct = peer->loopback },
        cancellable);
    g_clear_pointer(&reading.parser, kerf_sse_free);
    g_autoptr(cJSON) ending = reading.ending;
    if (kerf_json_get(ending, "result") != NULL)
        return kerf_json_steal(ending, "result");
    if (ending != NULL)
        kerf_wire_fail(kerf_json_get(ending, "error"), error);
    else if (reading.stopped || response->end == KERF_HTTP_CANCELLED)
        kerf_fail(error, KERF_ERROR_CANCELLED, "It was stopped.");
    else
        explain(peer, response, error);
    return NULL;
}

cJSON *
kerf_peer_call(const KerfPeer *peer, const KerfPeerRequest *request, GCancellable *cancellable,
               GError **error)
{
    return exchange(peer, (Reading){ .request = request }, cancellable, error);
}

gboolean
kerf_peer_follow(const KerfPeer *peer, const KerfPeerRequest *request, char **last_id,
                 GCancellable *cancellable, GError **error)
{
    g_autoptr(cJSON) result =
        exchange(peer, (Reading){ .request = request, .last_id = last_id }, cancellable, error);
    return result != NULL;
}

gboolean
kerf_peer_is_cut(const GError *error)
{
    return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED);
}
