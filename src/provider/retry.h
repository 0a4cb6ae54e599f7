/* retry.h: how often a failed call is made again, and the wait before that. */
#pragma once

#include <gio/gio.h>

#define KERF_RETRIES 3

/* `retry` counts from 1. `asked_ms` is what the server asked for, or -1. */
gint64 kerf_retry_delay_ms(int retry, gint64 asked_ms);

/* Returns early once cancelled. */
void kerf_retry_wait(gint64 delay_ms, GCancellable *cancellable);
