#include "workspace/workspace.h"

#include "base/paths.h"

#include <string.h>

void
kerf_file_info_free(KerfFileInfo *info)
{
    g_free(info->path);
    g_free(info);
}

const char *
kerf_workspace_relative(const KerfWorkspace *workspace, const char *path)
{
    if (!kerf_path_is_within(path, workspace->root))
        return path;
    const char *rest = path + strlen(workspace->root);
    return *rest == '\0' ? "." : rest + (*rest == '/');
}
