#include "extension/services.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"
#include "workspace/diff.h"
#include "workspace/draft.h"

static const char *
path_of(const KerfServiceRequest *request)
{
    return kerf_json_get_string(request->params, "path", NULL);
}

static cJSON *
describe(const char *key, const char *name, const KerfFileInfo *info)
{
    g_autofree char *spelled = kerf_text_from_bytes(name, strlen(name));
    return kerf_json_object(
        key, kerf_json_string(spelled), "kind", kerf_json_string(kerf_kind_name(info->kind)),
        "size", kerf_json_int(info->size), "modified", kerf_json_int(info->modified), NULL);
}

static cJSON *
serve_stat(const KerfServiceRequest *request, gpointer gate, GError **error)
{
    KerfWorkspace *workspace = kerf_gate_workspace(gate);
    g_autoptr(KerfFileInfo) info = workspace->ops->stat(
        workspace, path_of(request), kerf_json_get_bool(request->params, "follow", TRUE), error);
    if (info == NULL)
        return NULL;
    cJSON *result = describe("path", kerf_workspace_relative(workspace, info->path), info);
    kerf_json_set(result, "mode", kerf_json_int(info->mode));
    kerf_json_set(result, "inside",
                  kerf_json_bool(kerf_path_is_within(info->path, workspace->root)));
    kerf_json_set(result, "secret",
                  kerf_json_bool(kerf_gate_is_secret(gate, info->path, info->kind)));
    kerf_json_set(result, "protected", kerf_json_bool(kerf_gate_is_protected(gate, info->path)));
    return result;
}

static cJSON *
serve_list(const KerfServiceRequest *request, gpointer gate, GError **error)
{
    KerfWorkspace *workspace = kerf_gate_workspace(gate);
    g_autoptr(KerfFileInfo) info =
        kerf_gate_open(gate, request->caller->ticket, path_of(request), error);
    g_autoptr(GPtrArray) entries = info ? workspace->ops->list(workspace, info->path, error) : NULL;
    if (entries == NULL)
        return NULL;
    cJSON *result = cJSON_CreateArray();
    for (guint i = 0; i < entries->len; i++) {
        const KerfFileInfo *entry = entries->pdata[i];
        cJSON_AddItemToArray(result, describe("name", entry->path, entry));
    }
    return result;
}

static cJSON *
serve_read(const KerfServiceRequest *request, gpointer gate, GError **error)
{
    KerfWorkspace *workspace = kerf_gate_workspace(gate);
    KerfTicket *ticket = request->caller->ticket;
    g_autoptr(KerfFileInfo) info = kerf_gate_open(gate, ticket, path_of(request), error);
    if (info == NULL || !workspace->ops->read(
                            workspace, info->path, kerf_json_get_int(request->params, "offset", 0),
                            request->sink, request->sink_data, ticket->cancellable, error))
        return NULL;
    return describe("path", kerf_workspace_relative(workspace, info->path), info);
}

static gboolean
check_comparable(const char *name, const KerfImage *old, const KerfImage *new, GError **error)
{
    if (old->kind == KERF_KIND_NONE && new->kind == KERF_KIND_NONE)
        return kerf_fail(error, KERF_ERROR_NOT_FOUND, "%s does not exist.", name);
    if ((old->kind != KERF_KIND_NONE && old->bytes == NULL) ||
        (new->kind != KERF_KIND_NONE &&new->bytes == NULL))
        return kerf_fail(error, KERF_ERROR_INVALID, "Only files can be compared, not folders.");
    return TRUE;
}

static cJSON *
serve_diff(const KerfServiceRequest *request, gpointer gate, GError **error)
{
    KerfWorkspace *workspace = kerf_gate_workspace(gate);
    KerfTicket *ticket = request->caller->ticket;
    const char *against = kerf_json_get_string(request->params, "against", NULL);
    g_autoptr(KerfFileInfo) file = kerf_gate_open(gate, ticket, path_of(request), error);
    g_autoptr(KerfFileInfo) other =
        file && against ? kerf_gate_open(gate, ticket, against, error) : NULL;
    if (file == NULL || (against != NULL && other == NULL))
        return NULL;

    const char *name = kerf_workspace_relative(workspace, file->path);
    g_auto(KerfImage) old = { 0 }, new = { 0 };
    if (!workspace->ops->snapshot(workspace, file->path, &new, error) ||
        !(other != NULL ? workspace->ops->snapshot(workspace, other->path, &old, error)
                        : workspace->ops->committed(workspace, file->path, &old, error)) ||
        !check_comparable(name, &old, &new, error))
        return NULL;

    g_autoptr(cJSON) diff = kerf_diff_images(name, &old, &new);
    g_autofree char *old_label = g_strconcat(
        "a/", other != NULL ? kerf_workspace_relative(workspace, other->path) : name, NULL);
    g_autofree char *new_label = g_strconcat("b/", name, NULL);
    g_autofree char *text = kerf_diff_print(diff, old_label, new_label);
    cJSON *result = kerf_json_pick(diff, "added", "removed", NULL);
    kerf_json_set(result, "text", kerf_json_string(text));
    return result;
}

static cJSON *
serve_propose(const KerfServiceRequest *request, gpointer gate, GError **error)
{
    KerfTicket *ticket = request->caller->ticket;
    g_autoptr(KerfChangeset) changeset =
        kerf_draft_changeset(kerf_gate_workspace(gate), kerf_json_get(request->params, "changes"),
                             ticket->cancellable, error);
    g_autoptr(cJSON) diffs = changeset ? kerf_gate_apply(gate, ticket, changeset, error) : NULL;
    if (diffs == NULL)
        return NULL;
    cJSON *files = cJSON_CreateArray();
    KERF_JSON_FOREACH(diff, diffs)
        cJSON_AddItemToArray(
            files, kerf_json_pick(diff, "path", "status", "from", "added", "removed", NULL));
    return kerf_json_object("files", files, NULL);
}

static cJSON *
serve_save(const KerfServiceRequest *request, gpointer gate, GError **error)
{
    KerfWorkspace *workspace = kerf_gate_workspace(gate);
    g_autofree char *path = workspace->ops->save_output(
        workspace, kerf_json_get_string(request->params, "text", NULL), error);
    return path != NULL ? kerf_json_object("path", kerf_json_string(path), NULL) : NULL;
}

static const KerfService table[] = {
    { "fs.stat", 0, "path", serve_stat },
    { "fs.list", 0, "path", serve_list },
    { "fs.read", 0, "path", serve_read },
    { "fs.diff", 0, "path", serve_diff },
    { "changes.propose", KERF_MAY_WRITE | KERF_MAY_EXECUTE, "", serve_propose },
    { "output.save", 0, "text", serve_save },
};

void
kerf_services_add_files(KerfServices *services, KerfGate *gate)
{
    kerf_services_add(services, table, G_N_ELEMENTS(table), gate);
}
