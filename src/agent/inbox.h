/* inbox.h: what the user sends to a turn that is running. Thread-safe. */
#pragma once

#include "agent/agent.h"

KerfInbox *kerf_inbox_new(void);
void kerf_inbox_free(KerfInbox *inbox);

/* Empties it. While it is closed, it drops what it is given. */
void kerf_inbox_set_open(KerfInbox *inbox, gboolean open);

/* Why `text` cannot be sent as a prompt, or NULL. */
const char *kerf_prompt_fault(const char *text);

/* Takes `images`, which may be NULL. */
void kerf_inbox_add(KerfInbox *inbox, const char *id, const char *text, cJSON *images);
gboolean kerf_inbox_withdraw(KerfInbox *inbox, const char *id);

/* The oldest, as a `user` record; NULL if there is none. */
cJSON *kerf_inbox_take(KerfInbox *inbox);

/* Whether the message with this id, which may be NULL, has ever been taken. */
gboolean kerf_inbox_has_given(KerfInbox *inbox, const char *id);

/* While it is on hold, a turn parks before its next step. */
void kerf_inbox_hold(KerfInbox *inbox, gboolean on);
gboolean kerf_inbox_is_on_hold(KerfInbox *inbox);
gboolean kerf_inbox_is_parked(KerfInbox *inbox);

/* If it is on hold, emits `held`, and waits until that or the turn ends. */
void kerf_inbox_park(KerfInbox *inbox, KerfHistory *history, GCancellable *turn);

/* Asks for the answer now, and cancels the step's tools. FALSE if it is closed. */
gboolean kerf_inbox_hurry(KerfInbox *inbox);
gboolean kerf_inbox_is_hurried(KerfInbox *inbox);

/* The handle for a step's tools, which is cancelled with `turn` or by hurrying. It lasts until the
 * step is ended. */
GCancellable *kerf_inbox_begin_step(KerfInbox *inbox, GCancellable *turn);
void kerf_inbox_end_step(KerfInbox *inbox);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfInbox, kerf_inbox_free)
