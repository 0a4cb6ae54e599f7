#include "agent/markdown_files.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/sink.h"
#include "matter/front_matter.h"

#define ENDING ".md"

static gsize
stem_length(const char *name)
{
    gsize length = strlen(name), ending = strlen(ENDING);
    return length > ending && g_ascii_strcasecmp(name + length - ending, ENDING) == 0
               ? length - ending
               : length;
}

char *
kerf_markdown_file_stem(const char *name)
{
    return g_utf8_make_valid(name, stem_length(name));
}

GStrv
kerf_markdown_file_list(KerfWorkspace *workspace, const char *folder)
{
    g_autoptr(KerfFileInfo) info = workspace->ops->stat(workspace, folder, TRUE, NULL);
    g_autoptr(GPtrArray) entries = info ? workspace->ops->list(workspace, info->path, NULL) : NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint i = 0; entries != NULL && i < entries->len; i++) {
        const KerfFileInfo *entry = entries->pdata[i];
        if (entry->kind != KERF_KIND_FOLDER && *entry->path != '.' &&
            entry->path[stem_length(entry->path)] != '\0')
            g_strv_builder_add(names, entry->path);
    }
    return g_strv_builder_end(names);
}

char *
kerf_markdown_file_read(KerfWorkspace *workspace, const char *path, const char *fence,
                        gsize most_bytes, GError **error)
{
    g_autoptr(KerfFileInfo) info = workspace->ops->stat(workspace, path, TRUE, error);
    g_autoptr(GString) content = g_string_new(NULL);
    KerfBounded bounded = { content, most_bytes };
    if (info == NULL)
        return NULL;
    if (fence != NULL && !kerf_path_is_within(info->path, fence))
        kerf_fail(error, KERF_ERROR_DENIED, "It links to a file outside %s.",
                  kerf_workspace_relative(workspace, fence));
    else if (!workspace->ops->read(workspace, info->path, 0, kerf_sink_bounded, &bounded, NULL,
                                   error))
        return NULL;
    else if (content->len > most_bytes)
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "It is over %zu KiB.", most_bytes / 1024);
    else if (strlen(content->str) < content->len)
        kerf_fail(error, KERF_ERROR_INVALID, "It is not UTF-8 text.");
    else
        return kerf_markdown_file_clean(content->str);
    return NULL;
}
