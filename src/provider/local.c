/* local.c: the provider that calls a model's server from this process. */
#include "provider/attempt.h"
#include "provider/chat/chat.h"
#include "provider/headers.h"
#include "provider/provider.h"
#include "provider/repair.h"
#include "provider/retry.h"

static const KerfWire *const wires[] = { &kerf_wire_chat };

/* Immutable, so agents may share it. */
typedef struct {
    KerfProvider provider;
    const KerfWire *wire;
    KerfEndpoint *endpoint;
} Local;

static char *
write_body(const Local *local, const KerfRequest *request)
{
    g_autoptr(cJSON) records = kerf_repair_history(request->history, local->endpoint->origin);
    return local->wire->write_request(local->endpoint, request, records);
}

static cJSON *
complete(KerfProvider *provider, const KerfRequest *request, const KerfReplyListener *listener,
         GCancellable *cancellable, GError **error)
{
    const Local *local = (Local *)provider;
    g_autofree char *body = write_body(local, request);
    for (int retry = 1; !g_cancellable_is_cancelled(cancellable); retry++) {
        g_autoptr(KerfFailure) failure = NULL;
        g_autoptr(KerfReply) reply = kerf_attempt(
            local->wire, local->endpoint, body, request->history, listener, cancellable, &failure);
        if (g_cancellable_is_cancelled(cancellable))
            break;
        if (reply != NULL)
            return kerf_reply_record(reply, local->endpoint->origin, request->history);
        if (!failure->retryable || retry > KERF_RETRIES) {
            kerf_failure_to_error(failure, error);
            return NULL;
        }
        gint64 delay_ms = kerf_retry_delay_ms(retry, failure->retry_after_ms);
        if (listener->retry != NULL)
            listener->retry(retry, KERF_RETRIES, delay_ms, failure->cause, listener->data);
        kerf_retry_wait(delay_ms, cancellable);
    }
    kerf_fail(error, KERF_ERROR_CANCELLED, "The model call was aborted.");
    return NULL;
}

static void
free_local(KerfProvider *provider)
{
    kerf_endpoint_free(((Local *)provider)->endpoint);
    g_free(provider);
}

static const KerfWire *
find_wire(const char *style, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(wires); i++) {
        if (*style == '\0' || g_ascii_strcasecmp(style, wires[i]->style) == 0)
            return wires[i];
        g_string_append_printf(known, "%s\"%s\"", i > 0 ? " or " : "", wires[i]->style);
    }
    kerf_fail(error, KERF_ERROR_INVALID,
              "The model style \"%s\" is not supported; set MODEL_STYLE or --style to %s.", style,
              known->str);
    return NULL;
}

KerfProvider *
kerf_provider_new_local(const cJSON *settings, GError **error)
{
    static const KerfProviderOps ops = { .complete = complete, .free = free_local };
    const KerfWire *wire = find_wire(kerf_json_get_string(settings, "model_style", ""), error);
    if (wire == NULL)
        return NULL;
    KerfEndpoint *endpoint =
        kerf_endpoint_new(settings, wire->style, wire->default_base_url, wire->path, error);
    if (endpoint == NULL)
        return NULL;
    Local *local = g_new(Local, 1);
    *local = (Local){ { &ops }, wire, endpoint };
    return &local->provider;
}

GStrv
kerf_provider_headers(const cJSON *settings, GError **error)
{
    const KerfWire *wire = find_wire(kerf_json_get_string(settings, "model_style", ""), error);
    return wire != NULL ? kerf_headers_new(wire, settings, error) : NULL;
}
