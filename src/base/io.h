/* io.h: the one permanent I/O thread. It drives network transfers and starts every process, since
 * a parent-death signal follows the thread that forked and not the process. */
#pragma once

#include <glib.h>

/* For attaching sources. Starts the thread on first use. */
GMainContext *kerf_io_context(void);

/* Runs `func` on the I/O thread and waits for it. `func` must not block. */
void kerf_io_call(void (*func)(gpointer data), gpointer data);
