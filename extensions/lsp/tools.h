/* tools.h: what the extension registers. */
#pragma once

#include <kerf/tool.h>

extern const KerfTool lsp_tool_diagnostics, lsp_tool_hover, lsp_tool_definition,
    lsp_tool_references, lsp_tool_symbols, lsp_tool_completions, lsp_tool_rename,
    lsp_tool_code_actions;

extern const KerfSlash lsp_slashes[];

/* Returns `text`. But if that is NULL for want of a server, the syntax extension may answer. */
char *lsp_or_stand_in(KerfCall *call, const char *tool, char *text, GError **error);

/* The handler of files:changed. */
char *lsp_check_changes(KerfCall *call, GError **error);

/* A hook for when files may change unseen, so that the next edit lists them again. */
char *lsp_doubt_listings(KerfCall *call, GError **error);
