/* callback.h: a sign-in's way to the browser, and the address on this machine that it comes back
 * to. */
#pragma once

#include "base/json.h"

/* FALSE if there is no browser to start. */
gboolean kerf_web_page_open(const char *url);

typedef struct KerfCallback KerfCallback;

/* Listens on a loopback port, which is any free one for 0. KERF_ERROR_CONFLICT if it is taken. Only
 * a visit to `path` with this `state` counts. If that is NULL, `path` must be hard to guess. */
KerfCallback *kerf_callback_new(guint16 port, const char *path, const char *state, GError **error);
void kerf_callback_free(KerfCallback *callback);

const char *kerf_callback_url(const KerfCallback *callback);

/* The parameters in a request or a pasted address, or NULL if it does not count. Thread-safe. */
cJSON *kerf_callback_read(const KerfCallback *callback, const char *text);

/* Those that the browser brings, or that are in a line read from `paste`. It is aborted once
 * `cancel` is readable. Either descriptor may be -1. */
cJSON *kerf_callback_wait(KerfCallback *callback, int paste, int cancel, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfCallback, kerf_callback_free)
