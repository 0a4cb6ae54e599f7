#include "permission/guards.h"

#include "base/paths.h"
#include "permission/secrets.h"

char *
kerf_guard_read(KerfGate *gate, const char *path, KerfKind kind)
{
    const char *name = kerf_workspace_relative(gate->workspace, path);
    if (kerf_is_secret(gate->workspace, path, kind))
        return g_strdup_printf("%s may hold secrets.", name);
    if (!kerf_path_is_within(path, gate->workspace->root))
        return g_strdup_printf("%s is outside the workspace.", name);
    return NULL;
}

static gboolean
has_component(const char *path, const char *name)
{
    g_auto(GStrv) components = g_strsplit(path, "/", -1);
    for (char **component = components; *component != NULL; component++) {
        /* Some file systems ignore case. */
        if (g_ascii_strcasecmp(*component, name) == 0)
            return TRUE;
    }
    return FALSE;
}

char *
kerf_guard_write(KerfGate *gate, const KerfChange *change)
{
    const char *name = kerf_workspace_relative(gate->workspace, change->path);
    gboolean is_folder = change->before.kind != KERF_KIND_FILE &&
                         change->after.kind != KERF_KIND_FILE && change->before.bytes == NULL &&
                         change->after.bytes == NULL;
    char *why = kerf_guard_read(gate, change->path, is_folder ? KERF_KIND_FOLDER : KERF_KIND_FILE);
    if (why == NULL && has_component(name, ".git"))
        why = g_strdup_printf("%s is git's own data, which can name programs to run.", name);
    if (why == NULL && has_component(name, ".agents"))
        why = g_strdup_printf("%s is kerf's own data or configuration.", name);
    return why;
}
