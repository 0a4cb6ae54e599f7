/* summary.h: has the model summarise messages, in as many pieces as its window needs. */
#pragma once

#include "agent/window.h"

/* The messages as Markdown. With `abridged`, long results and arguments are cut. */
char *kerf_summary_transcribe(const GPtrArray *messages, gboolean abridged);

/* Merges `transcript` with the `previous` summary, streaming `compaction_delta` events. `previous`
 * and `focus` may be NULL. */
char *kerf_summary_write(const KerfAgent *agent, KerfFill fill, const char *previous,
                         const char *transcript, const char *focus, GCancellable *cancellable,
                         GError **error);

/* Appends `text`, without its middle if it has more than `most` bytes. */
void kerf_summary_append_cut(GString *to, const char *text, gint64 most);
