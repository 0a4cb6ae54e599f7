/* tools.h: the tools of this extension. */
#pragma once

#include <kerf/tool.h>

/* The members of a KerfTool that name its table of parameters. */
#define FILES_PARAMS(table) .params = (table), .n_params = G_N_ELEMENTS(table)

/* Schema keywords for parameters. */
#define FILES_NOT_EMPTY "{\"minLength\":1}"
#define FILES_AT_LEAST(low) "{\"minimum\":" #low "}"
#define FILES_RANGE(low, high) "{\"minimum\":" #low ",\"maximum\":" #high "}"

extern const KerfTool files_tool_read, files_tool_write, files_tool_edit, files_tool_delete,
    files_tool_glob, files_tool_grep, files_tool_tree, files_tool_patch, files_tool_list,
    files_tool_move, files_tool_make_dir, files_tool_diff;
