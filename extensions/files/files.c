/* files.c: the extension that reads, searches and changes the workspace's files. */
#include "tools.h"

static const KerfTool *const tools[] = {
    &files_tool_read,
    &files_tool_write,
    &files_tool_edit,
    &files_tool_delete,
    &files_tool_glob,
    &files_tool_grep,
    &files_tool_tree,
    &files_tool_list,
    &files_tool_patch,
    &files_tool_move,
    &files_tool_make_dir,
    &files_tool_diff,
    NULL,
};

static void
activate(const KerfHost *host, KerfHostPlugin *plugin)
{
    kerf_tools_add(host, plugin, tools);
}

const KerfExtension kerf_extension = {
    .abi = KERF_ABI,
    .name = "files",
    .version = KERF_VERSION,
    .description = "Read, search and change files",
    .activate = activate,
};
