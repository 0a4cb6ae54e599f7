/* queries_files.c: queries about the workspace's files. None reaches outside it. */
#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"
#include "extension/insight.h"
#include "session/query.h"
#include "workspace/diff.h"
#include "workspace/excerpt.h"
#include "workspace/finder.h"
#include "workspace/listing.h"
#include "workspace/status.h"

enum { DEFAULT_MATCHES = 50, MAX_MATCHES = 10000, MAX_ENTRIES = 200000 };

static KerfWorkspace *
workspace_of(const KerfQuery *query)
{
    return query->parts->agent.workspace;
}

static KerfFileInfo *
locate(const KerfQuery *query, gboolean follow, GError **error)
{
    KerfWorkspace *workspace = workspace_of(query);
    const char *path = kerf_json_get_string(query->members, "path", "");
    /* Here ~ is a name like any other. */
    g_autofree char *literal = g_strconcat(*path == '/' ? "" : "./", path, NULL);
    g_autoptr(KerfFileInfo) info = workspace->ops->stat(workspace, literal, follow, error);
    if (info == NULL || kerf_path_is_within(info->path, workspace->root))
        return g_steal_pointer(&info);
    g_autofree char *target = kerf_text_visible(info->path, "");
    kerf_fail(error, KERF_ERROR_DENIED, "This leads outside the workspace, to %s.", target);
    return NULL;
}

static gboolean
is_withheld(const KerfQuery *query, const KerfFileInfo *info)
{
    return !kerf_json_get_bool(query->members, "reveal", FALSE) &&
           kerf_gate_is_secret(query->parts->gate, info->path, info->kind);
}

static cJSON *
withheld(void)
{
    return kerf_json_object("secret", kerf_json_bool(TRUE), NULL);
}

static cJSON *
find_files(const KerfQuery *query, GError **error)
{
    gint64 limit = kerf_json_get_int(query->members, "limit", DEFAULT_MATCHES);
    return kerf_finder_find(workspace_of(query),
                            kerf_json_get_string(query->members, "pattern", ""),
                            CLAMP(limit, 0, MAX_MATCHES), query->cancellable, error);
}

static cJSON *
list_folder(const KerfQuery *query, GError **error)
{
    gint64 limit = kerf_json_get_int(query->members, "limit", MAX_ENTRIES);
    g_autoptr(KerfFileInfo) info = locate(query, TRUE, error);
    if (info == NULL)
        return NULL;
    if (info->kind == KERF_KIND_NONE) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "This folder is not on the disk.");
        return NULL;
    }
    return kerf_listing_read(workspace_of(query), info->path, CLAMP(limit, 1, MAX_ENTRIES), error);
}

static cJSON *
read_content(const KerfQuery *query, const KerfFileInfo *named, const KerfFileInfo *target,
             GError **error)
{
    if (target->kind != KERF_KIND_FILE)
        return cJSON_CreateObject();
    if (is_withheld(query, named) || is_withheld(query, target))
        return withheld();
    return kerf_excerpt_read(workspace_of(query), target->path,
                             kerf_json_get_int(query->members, "line", 1), query->cancellable,
                             error);
}

static cJSON *
read_part(const KerfQuery *query, GError **error)
{
    g_autoptr(KerfFileInfo) named = locate(query, FALSE, error);
    g_autoptr(KerfFileInfo) target = named != NULL ? locate(query, TRUE, error) : NULL;
    cJSON *part = target != NULL ? read_content(query, named, target, error) : NULL;
    if (part == NULL)
        return NULL;
    kerf_json_set(part, "kind", kerf_json_string(kerf_kind_name(target->kind)));
    kerf_json_set(part, "size", kerf_json_int(target->size));
    if (named->kind == KERF_KIND_LINK) {
        g_autofree char *shown =
            kerf_text_visible(kerf_workspace_relative(workspace_of(query), target->path), "");
        kerf_json_set(part, "target", kerf_json_string(shown));
    }
    return part;
}

static cJSON *
describe_file(const KerfQuery *query, GError **error)
{
    g_autoptr(KerfFileInfo) named = locate(query, FALSE, error);
    g_autoptr(KerfFileInfo) target = named != NULL ? locate(query, TRUE, error) : NULL;
    if (target == NULL)
        return NULL;
    if (target->kind != KERF_KIND_FILE)
        return cJSON_CreateObject();
    if (is_withheld(query, named) || is_withheld(query, target))
        return withheld();
    return kerf_insight_describe(query->parts->agent.registry,
                                 kerf_workspace_relative(workspace_of(query), target->path),
                                 query->cancellable);
}

/* For another program to open, which needs the name's own bytes and not their spelling. */
static cJSON *
locate_file(const KerfQuery *query, GError **error)
{
    if (workspace_of(query)->server != NULL) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "This file is on %s, so an editor here cannot open it.",
                  workspace_of(query)->server);
        return NULL;
    }
    g_autoptr(KerfFileInfo) info = locate(query, TRUE, error);
    if (info == NULL)
        return NULL;
    if (info->kind != KERF_KIND_FILE) {
        kerf_fail(error, KERF_ERROR_INVALID, "There is no regular file at %s.",
                  kerf_json_get_string(query->members, "path", ""));
        return NULL;
    }
    g_autofree char *uri = g_filename_to_uri(info->path, NULL, error);
    return uri != NULL ? kerf_json_object("uri", kerf_json_string(uri), NULL) : NULL;
}

static cJSON *
git_status(const KerfQuery *query, GError **error)
{
    return kerf_status_read(workspace_of(query), query->cancellable, error);
}

/* Messages from below name the whole path, which would fill a pane. */
static void
shorten_paths(const KerfWorkspace *workspace, GError **error)
{
    g_autofree char *root = g_strconcat(workspace->root, "/", NULL);
    GString *message = g_string_new((*error)->message);
    g_string_replace(message, root, "", 1);
    g_free((*error)->message);
    (*error)->message = g_string_free(message, FALSE);
}

static cJSON *
diff_file(const KerfQuery *query, GError **error)
{
    KerfWorkspace *workspace = workspace_of(query);
    g_autoptr(KerfFileInfo) info = locate(query, FALSE, error);
    if (info == NULL)
        return NULL;
    /* What is a folder now may have been a file in HEAD. */
    if (is_withheld(query, &(KerfFileInfo){ info->path, .kind = KERF_KIND_FILE }))
        return withheld();

    g_auto(KerfImage) before = { 0 };
    g_auto(KerfImage) after = { 0 };
    if (!workspace->ops->committed(workspace, info->path, &before, error) ||
        !workspace->ops->snapshot(workspace, info->path, &after, error)) {
        shorten_paths(workspace, error);
        return NULL;
    }
    /* Of a mode, git keeps only whether the owner may run the file. */
    if (((before.mode ^ after.mode) & 0100) == 0)
        before.mode = after.mode;
    cJSON *files = cJSON_CreateArray();
    if (!kerf_image_equal(&before, &after))
        cJSON_AddItemToArray(files, kerf_diff_images(kerf_workspace_relative(workspace, info->path),
                                                     &before, &after));
    return kerf_json_object("files", files, NULL);
}

const KerfQueryKind kerf_queries_files[] = {
    { "find_files", find_files },   { "list_folder", list_folder },
    { "read_part", read_part },     { "describe_file", describe_file },
    { "locate_file", locate_file }, { "git_status", git_status },
    { "diff_file", diff_file },     { 0 },
};
