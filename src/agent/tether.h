/* tether.h: a cancellation handle that can be cancelled by itself, and is with its parent. */
#pragma once

#include <gio/gio.h>

typedef struct {
    GCancellable *parent, *child;
    gulong handler;
} KerfTether;

/* With a new child if that is NULL. `parent` must outlive it. */
KerfTether kerf_tether(GCancellable *parent, GCancellable *child);
void kerf_tether_clear(KerfTether *tether);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KerfTether, kerf_tether_clear)

/* Until the handler is disconnected, cancelling wakes those who wait on `cond`. Neither connect nor
 * disconnect while holding `lock`. */
gulong kerf_wake_on_cancel(GCancellable *cancellable, GMutex *lock, GCond *cond);
