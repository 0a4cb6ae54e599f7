/* subprocess.h: collects what a program prints, on the main loop, which never waits for it. */
#pragma once

#include <glib.h>

typedef struct KerfSubprocess KerfSubprocess;

/* Called once. `failure` is NULL, or valid UTF-8 on why it failed. Both are borrowed from the
 * subprocess, which this may free. */
typedef void (*KerfSubprocessFunc)(GString *output, const char *failure, gpointer data);

/* Output of over `limit` bytes ends the program, and is no failure. */
KerfSubprocess *kerf_subprocess_start(char **argv, gsize limit, guint patience_ms,
                                      KerfSubprocessFunc on_end, gpointer data, GError **error);

/* Kills the program if it still runs. */
void kerf_subprocess_free(KerfSubprocess *process);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfSubprocess, kerf_subprocess_free)
