#include "workspace/workspace.h"

#include "base/paths.h"

#include <string.h>

void
kerf_file_info_free(KerfFileInfo *info)
{
    g_free(info->path);
    g_free(info);
}

gboolean
kerf_workspace_contains(const KerfWorkspace *workspace, const char *path)
{
    const char *const *folder = workspace->folders;
    while (*folder != NULL && !kerf_path_is_within(path, *folder))
        folder++;
    return *folder != NULL;
}

const char *
kerf_workspace_relative(const KerfWorkspace *workspace, const char *path)
{
    if (!kerf_path_is_within(path, workspace->root))
        return path;
    const char *rest = path + strlen(workspace->root);
    return *rest == '\0' ? "." : rest + (*rest == '/');
}

const char *
kerf_workspace_origin(const KerfWorkspace *workspace)
{
    return kerf_lineage_origin(workspace->lineage, workspace->root);
}

char *
kerf_workspace_name(const KerfWorkspace *workspace)
{
    return g_strconcat(workspace->server != NULL ? workspace->server : "",
                       kerf_workspace_origin(workspace), NULL);
}

char *
kerf_workspace_key(const KerfWorkspace *workspace)
{
    g_autofree char *name = kerf_workspace_name(workspace);
    return kerf_path_workspace_key(name);
}

KerfWorkspace *
kerf_workspace_desk(KerfWorkspace *workspace)
{
    return workspace->desk != NULL ? workspace->desk : workspace;
}
