/* request.h: reads the head of a request to the proxy, and writes it anew for the next server, so
 * that both agree on where it goes and where it ends. Does no I/O. */
#pragma once

#include "sandbox/network/body.h"

typedef struct {
    char *method;
    char *host; /* as kerf_authority_parse spells it */
    guint port;
    char *path; /* NULL for CONNECT */
    char *version;
    GString *headers; /* those to pass on */
    KerfBody body;
} KerfRequest;

/* `head` ends with its blank line. */
KerfRequest *kerf_request_parse(const char *head, gsize length, GError **error);
void kerf_request_free(KerfRequest *request);

/* The head to send. `proxy_headers` is NULL if it goes to the server itself. */
char *kerf_request_format(const KerfRequest *request, const char *proxy_headers);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfRequest, kerf_request_free)
