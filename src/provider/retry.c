#include "provider/retry.h"

enum { FIRST_DELAY_MS = 500, MAX_DELAY_MS = 60 * 1000 };

gint64
kerf_retry_delay_ms(int retry, gint64 asked_ms)
{
    if (asked_ms >= 0)
        return MIN(asked_ms, MAX_DELAY_MS);
    /* The jitter keeps agents that failed together from coming back together. */
    return (gint64)((FIRST_DELAY_MS << (retry - 1)) * g_random_double_range(0.75, 1.25));
}

void
kerf_retry_wait(gint64 delay_ms, GCancellable *cancellable)
{
    gint64 deadline = g_get_monotonic_time() + delay_ms * 1000;
    GPollFD cancelled;
    gboolean has_fd = g_cancellable_make_pollfd(cancellable, &cancelled);
    for (gint64 left = delay_ms * 1000; left > 0 && !g_cancellable_is_cancelled(cancellable);
         left = deadline - g_get_monotonic_time())
        g_poll(&cancelled, has_fd ? 1 : 0, (left + 999) / 1000);
    if (has_fd)
        g_cancellable_release_fd(cancellable);
}
