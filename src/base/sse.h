/* sse.h: splits a byte stream into server-sent events. Does no I/O. */
#pragma once

#include <glib.h>

typedef struct KerfSse KerfSse;

/* `name` is "message" unless the event has its own. Both strings are borrowed, and are the server's
 * bytes, so they may not be UTF-8. */
typedef void (*KerfSseFunc)(const char *name, const char *data, gsize length, gpointer user_data);

KerfSse *kerf_sse_new(gsize max_event_size, KerfSseFunc on_event, gpointer user_data);

/* For a stream of JSON lines: each line that is not empty is the data of an event. */
void kerf_sse_take_lines(KerfSse *sse);

void kerf_sse_free(KerfSse *sse);

/* Input may stop anywhere, even inside a character. Returns FALSE if an event is too large, and
 * the parser can then only be freed. */
gboolean kerf_sse_feed(KerfSse *sse, const char *bytes, gsize length);

/* Delivers a last event that has no blank line after it. */
void kerf_sse_finish(KerfSse *sse);

/* For resuming a stream: the latest id, or NULL, and how long the server asks to be left alone. */
const char *kerf_sse_last_id(const KerfSse *sse);
gint64 kerf_sse_retry_ms(const KerfSse *sse, gint64 fallback);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfSse, kerf_sse_free)
