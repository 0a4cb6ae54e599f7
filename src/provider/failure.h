/* failure.h: says why a model call failed, what to set, and whether another try may help. */
#pragma once

#include "base/error.h"
#include "provider/endpoint.h"
#include "provider/http.h"

/* No secret is in either string, and the server's words in them are one short, visible line. */
typedef struct {
    KerfError code;
    char *cause;        /* a sentence without its full stop */
    const char *advice; /* the rest of the sentence, for when kerf gives up; may be NULL */
    gboolean retryable;
    gint64 retry_after_ms; /* -1 if the server did not say */
} KerfFailure;

/* The transfer or the stream ended before the reply did. */
KerfFailure *kerf_failure_from_transfer(const KerfEndpoint *endpoint,
                                        const KerfHttpResponse *response);

/* The status is not a success. */
KerfFailure *kerf_failure_from_status(const KerfEndpoint *endpoint,
                                      const KerfHttpResponse *response, const char *body);

/* The status is a success, but the body is `error`, or holds it. */
KerfFailure *kerf_failure_from_reply(const KerfEndpoint *endpoint, const cJSON *error);

/* The status is a success, but the body is not in the wire format at all. */
KerfFailure *kerf_failure_from_stranger(const KerfEndpoint *endpoint, const char *body);

KerfFailure *kerf_failure_new(gboolean retryable, const char *advice, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void kerf_failure_to_error(const KerfFailure *failure, GError **error);
void kerf_failure_free(KerfFailure *failure);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfFailure, kerf_failure_free)
