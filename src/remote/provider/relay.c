#include "relay/relay.h"

#include "base/error.h"
#include "peer/peer.h"
#include "provider/retry.h"

/* Immutable, so agents may share it. */
typedef struct {
    KerfProvider provider;
    char *address;
    KerfPeer *peer;
    cJSON *choice; /* what each request says of the model */
} Relay;

typedef struct {
    const KerfReplyListener *listener;
    gboolean taken; /* the server has begun on the request */
} Hearing;

const char *
kerf_relay_address(const cJSON *settings)
{
    return kerf_json_get_string(settings, "remote_provider", NULL);
}

static gboolean
is_call(const cJSON *call)
{
    return cJSON_IsString(kerf_json_get(call, "id")) &&
           cJSON_IsString(kerf_json_get(call, "name")) &&
           cJSON_IsString(kerf_json_get(call, "arguments"));
}

static gboolean
on_news(cJSON *news, gpointer data)
{
    Hearing *hearing = data;
    const KerfReplyListener *listener = hearing->listener;
    hearing->taken = TRUE;
    if (kerf_json_has_type(news, "delta") && listener->delta != NULL)
        listener->delta(kerf_json_get_string(news, "text", ""),
                        kerf_json_get_string(news, "thinking", ""), listener->data);
    else if (kerf_json_has_type(news, "retry") && listener->retry != NULL)
        listener->retry((int)kerf_json_get_int(news, "attempt", 1),
                        (int)kerf_json_get_int(news, "attempts", 1),
                        kerf_json_get_int(news, "delay_ms", 0),
                        kerf_json_get_string(news, "reason", ""), listener->data);
    else if (kerf_json_has_type(news, "call") && listener->call != NULL &&
             is_call(kerf_json_get(news, "call")))
        listener->call(kerf_json_get(news, "call"), listener->data);
    return TRUE;
}

/* NULL if another try cannot help. The server has already retried what its vendor failed at. */
static char *
passing_reason(const KerfPeer *peer, const GError *fault, const Hearing *hearing)
{
    if (kerf_peer_is_cut(fault))
        return g_strndup(fault->message, strlen(fault->message) - strlen("."));
    if (g_error_matches(fault, KERF_ERROR, KERF_ERROR_CANCELLED))
        return g_strconcat(kerf_peer_url(peer), " was stopped", NULL);
    if (g_error_matches(fault, KERF_ERROR, KERF_ERROR_BUSY) && !hearing->taken)
        return g_strconcat(kerf_peer_url(peer), " has too many requests", NULL);
    return NULL;
}

/* Advice on keys and addresses is for the server's machine, so it must be clear who gives it. */
static void
give_up(const KerfPeer *peer, const GError *fault, const char *passing, GError **error)
{
    if (passing != NULL)
        kerf_fail(error, KERF_ERROR_FAILED, "%s; check that kerf serve runs there.", passing);
    else if (strstr(fault->message, kerf_peer_url(peer)) != NULL)
        kerf_fail(error, fault->code, "%s", fault->message);
    else
        kerf_fail(error, fault->code, "%s says: %s", kerf_peer_url(peer), fault->message);
}

static cJSON *
insist(const Relay *relay, const char *route, const cJSON *body, const KerfReplyListener *listener,
       GCancellable *cancellable, GError **error)
{
    g_autofree char *path = g_strconcat("/api/provider/", route, NULL);
    for (int retry = 1; !g_cancellable_is_cancelled(cancellable); retry++) {
        /* A server on this machine that was started again has announced a new token. */
        g_autoptr(KerfPeer) latest = kerf_peer_new(relay->address, NULL);
        const KerfPeer *peer = latest != NULL ? latest : relay->peer;
        Hearing hearing = { listener, FALSE };
        g_autoptr(GError) fault = NULL;
        cJSON *result = kerf_peer_call(
            peer, &(KerfPeerRequest){ NULL, path, body, on_news, &hearing }, cancellable, &fault);
        if (result != NULL)
            return result;
        if (g_cancellable_is_cancelled(cancellable))
            break;
        g_autofree char *passing = passing_reason(peer, fault, &hearing);
        if (passing == NULL || retry > KERF_RETRIES) {
            give_up(peer, fault, passing, error);
            return NULL;
        }
        gint64 delay_ms = kerf_retry_delay_ms(retry, -1);
        if (listener->retry != NULL)
            listener->retry(retry, KERF_RETRIES, delay_ms, passing, listener->data);
        kerf_retry_wait(delay_ms, cancellable);
    }
    kerf_fail(error, KERF_ERROR_CANCELLED, "The model call was aborted.");
    return NULL;
}

/* Borrows what a model is sent, which is much less than the records hold for the screen. */
static cJSON *
refer_to_history(const GPtrArray *history)
{
    static const char *const sent[] = { "type",   "text",   "images",  "thinking", "calls",
                                        "origin", "opaque", "call_id", "error",    NULL };
    cJSON *records = cJSON_CreateArray();
    for (guint i = 0; i < history->len; i++) {
        cJSON *record = cJSON_CreateObject();
        for (const char *const *name = sent; *name != NULL; name++)
            cJSON_AddItemReferenceToObject(record, *name, kerf_json_get(history->pdata[i], *name));
        cJSON_AddItemToArray(records, record);
    }
    return records;
}

/* It goes into the journal, so it must be a reply and nothing else. */
static cJSON *
admit_reply(const Relay *relay, const cJSON *told, GError **error)
{
    const cJSON *calls = kerf_json_get(told, "calls");
    gboolean sound = cJSON_IsString(kerf_json_get(told, "text")) &&
                     cJSON_IsString(kerf_json_get(told, "stop")) &&
                     (calls == NULL || cJSON_IsArray(calls));
    KERF_JSON_FOREACH(call, calls)
        sound = sound && is_call(call);
    if (sound && kerf_json_has_type(told, "assistant"))
        return kerf_json_pick(told, "type", "text", "thinking", "calls", "stop", "usage", "origin",
                              "opaque", NULL);
    kerf_fail(error, KERF_ERROR_FAILED, "%s answered with something that is not a model's reply.",
              kerf_peer_url(relay->peer));
    return NULL;
}

static cJSON *
complete(KerfProvider *provider, const KerfRequest *request, const KerfReplyListener *listener,
         GCancellable *cancellable, GError **error)
{
    const Relay *relay = (Relay *)provider;
    g_autoptr(cJSON) body = kerf_json_copy(relay->choice);
    kerf_json_set(body, "system", kerf_json_string(request->system));
    cJSON_AddItemReferenceToObject(body, "tools", (cJSON *)request->tools);
    kerf_json_set(body, "history", refer_to_history(request->history));
    kerf_json_set(body, "no_calls", kerf_json_bool(request->no_calls));
    g_autoptr(cJSON) told = insist(relay, "complete", body, listener, cancellable, error);
    return told != NULL ? admit_reply(relay, told, error) : NULL;
}

static void
free_relay(KerfProvider *provider)
{
    Relay *relay = (Relay *)provider;
    g_free(relay->address);
    kerf_peer_free(relay->peer);
    cJSON_Delete(relay->choice);
    g_free(relay);
}

KerfProvider *
kerf_relay_provider_new(const cJSON *settings, GError **error)
{
    static const KerfProviderOps ops = { .complete = complete, .free = free_relay };
    KerfPeer *peer = kerf_peer_new(kerf_relay_address(settings), error);
    if (peer == NULL)
        return NULL;
    cJSON *choice = kerf_json_pick(settings, "effort", "cache_key", "hops", NULL);
    kerf_json_set(choice, "model", kerf_json_copy(kerf_json_get(settings, "name")));
    Relay *relay = g_new(Relay, 1);
    *relay = (Relay){ { &ops }, g_strdup(kerf_relay_address(settings)), peer, choice };
    return &relay->provider;
}

cJSON *
kerf_relay_ask(const cJSON *settings, const char *route, cJSON *body, GCancellable *cancellable,
               GError **error)
{
    g_autoptr(cJSON) sent = body;
    KerfProvider *relay = kerf_relay_provider_new(settings, error);
    if (relay == NULL)
        return NULL;
    cJSON *result =
        insist((Relay *)relay, route, sent, &(KerfReplyListener){ 0 }, cancellable, error);
    free_relay(relay);
    return result;
}
