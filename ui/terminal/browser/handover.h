/* handover.h: gives a file or a line of it to the prompt, the agent or the user's editor. */
#pragma once

#include "terminal/browser/preview.h"

/* Puts a mention of `path` at the draft's caret. */
void kerf_handover_attach(KerfChat *chat, const char *path);

void kerf_handover_comment(KerfChat *chat, const char *path, const KerfPreviewLine *line,
                           const char *comment);

/* `located` is a result of locate_file. Returns when the editor ends. */
gboolean kerf_handover_edit(const cJSON *located, int line, GError **error);
