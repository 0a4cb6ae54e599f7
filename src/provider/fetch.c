#include "provider/fetch.h"

#include "base/error.h"

enum { MOST_MB = 16 };

static KerfHttpWish
collect(int status G_GNUC_UNUSED, const char *bytes, gsize length, gpointer body)
{
    return g_string_append_len(body, bytes, length)->len <= MOST_MB << 20 ? KERF_HTTP_MORE
                                                                          : KERF_HTTP_HANG_UP;
}

cJSON *
kerf_fetch_json(KerfHttpRequest request, GCancellable *cancellable, GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    request.receive = collect;
    request.data = body;
    g_autoptr(KerfHttpResponse) response = kerf_http_send(&request, cancellable);
    g_autoptr(GUri) url = g_uri_parse(request.url, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *shown =
        url != NULL ? g_uri_to_string_partial(url, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY)
                    : g_strdup("That address");
    int status = response->status;
    cJSON *value = NULL;
    g_autoptr(GError) fault = NULL;
    if (response->end == KERF_HTTP_CANCELLED)
        kerf_fail(error, KERF_ERROR_CANCELLED, "It was aborted.");
    else if (response->end != KERF_HTTP_FINISHED)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "%s does not answer (%s).", shown,
                  response->detail != NULL ? response->detail : "it is silent");
    else if (status == 401 || status == 403)
        kerf_fail(error, KERF_ERROR_DENIED, "%s refused the key (status %d).", shown, status);
    else if (status < 200 || status >= 300)
        kerf_fail(error, KERF_ERROR_FAILED, "%s answered with status %d.", shown, status);
    else if (body->len > MOST_MB << 20)
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "%s sent over %d MB.", shown, MOST_MB);
    else if ((value = kerf_json_parse(body->str, body->len, &fault)) != NULL)
        return value;
    else if (fault->code == KERF_ERROR_TOO_LARGE)
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "%s sent %s.", shown, fault->message);
    else
        kerf_fail(error, KERF_ERROR_FAILED, "%s did not answer in JSON.", shown);
    return NULL;
}
