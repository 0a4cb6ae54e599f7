/* guard.h: judges a request by its headers, before its body is read. */
#pragma once

#include "serve/route.h"

#include <libsoup/soup.h>

/* All borrowed. */
typedef struct {
    const char *token;
    GTlsCertificate *certificate; /* NULL without TLS */
    const char *const *origins;   /* of other pages that may call */
} KerfGuard;

/* Such as "https://host:3100", as the request names the server. */
char *kerf_guard_own_origin(const KerfGuard *guard, SoupMessageHeaders *headers);

/* 0 if it may go on, else the status to refuse it with. `route` is NULL if it has none. */
guint kerf_guard_judge(const KerfGuard *guard, SoupMessageHeaders *headers, const KerfRoute *route,
                       GError **error);
