/* callback.h: the address on this machine that a browser comes back to. */
#pragma once

#include <gio/gio.h>

typedef struct KerfCallback KerfCallback;

/* Listens on a free loopback port. Only `path`, which must be hard to guess, counts. */
KerfCallback *kerf_callback_new(const char *path, GError **error);
void kerf_callback_free(KerfCallback *callback);

const char *kerf_callback_url(const KerfCallback *callback);

/* The `code` that the browser brings, or that is in the address pasted on standard input. */
char *kerf_callback_wait(KerfCallback *callback, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfCallback, kerf_callback_free)
