/* parts.h: what the extension registers. */
#pragma once

#include <kerf/tool.h>

#define MEMORY_PARAMS(table) .params = (table), .n_params = G_N_ELEMENTS(table)

extern const KerfTool memory_write, memory_list, memory_read, memory_search, memory_forget;
extern const KerfTool session_notes, session_search, session_read;

char *memory_command(KerfCall *call, GError **error);
GStrv memory_complete(KerfCall *call, const char *before);

/* The session's notes, or "". */
char *notes_text(KerfCall *call);

/* What session_search answers. */
char *sessions_find(KerfCall *call, const char *query, GError **error);
