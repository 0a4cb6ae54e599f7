/* window.h: which messages the model is sent, and how much of its context window they fill. */
#pragma once

#include "agent/agent.h"

enum { KERF_COMPACT_PERCENT = 80 };

KerfWindow *kerf_window_new(const cJSON *settings);
void kerf_window_free(KerfWindow *window);

/* For another model. Any thread. */
void kerf_window_resize(KerfWindow *window, const cJSON *settings);

/* The server has refused this many tokens, so the window is smaller than was thought. */
void kerf_window_shrink(KerfWindow *window, gint64 refused);

/* The index among the messages of the first that the model still sees. */
guint kerf_window_start(const KerfHistory *history);

/* The latest compaction's note, if any, and the messages from the start on. They are borrowed. */
GPtrArray *kerf_window_view(const KerfHistory *history);

/* NULL unless it has images, with their bytes. */
const cJSON *kerf_message_images(const cJSON *message);

/* An image counts as the text that would take as many tokens. */
gint64 kerf_message_bytes(const cJSON *message);

typedef struct {
    gint64 used, budget;         /* in tokens */
    gint64 bytes, message_bytes; /* with and without the system prompt and tools */
    double density;              /* bytes in a token of this conversation */
} KerfFill;

KerfFill kerf_window_fill(const KerfAgent *agent);

/* As the `context` query of docs/session.md. Any thread. */
cJSON *kerf_window_describe(const KerfAgent *agent);

/* Between these two, the results of one step share the room that the window has for them. */
void kerf_window_open_room(const KerfAgent *agent);
void kerf_window_close_room(KerfWindow *window);

/* In bytes. Any thread. */
gint64 kerf_window_room(KerfWindow *window);

/* Takes room for a result. Returns how many of its bytes fit. Any thread. */
gint64 kerf_window_claim(KerfWindow *window, gint64 bytes);

/* Whether a compaction is due. After one that failed, it waits until the history has grown. */
gboolean kerf_window_is_full(const KerfAgent *agent);
void kerf_window_postpone(KerfWindow *window, gint64 tokens);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfWindow, kerf_window_free)
