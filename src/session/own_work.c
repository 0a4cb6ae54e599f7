#include "session/own_work.h"

#include "permission/guards.h"

GPtrArray *
kerf_own_work_paths(KerfParts *parts, GError **error)
{
    KerfWorkspace *workspace = parts->agent.workspace;
    g_autoptr(cJSON) labels = workspace->ops->labels(workspace, parts->id, NULL, NULL);
    g_autoptr(cJSON) reversals = cJSON_CreateArray();
    KERF_JSON_FOREACH(label, labels) {
        if (kerf_json_get(label, "of") != NULL)
            cJSON_AddItemReferenceToArray(reversals, label);
    }
    g_autoptr(KerfChangeset) sum = workspace->ops->sum(workspace, labels, error);
    g_autoptr(KerfChangeset) undone =
        sum != NULL ? workspace->ops->sum(workspace, reversals, error) : NULL;
    if (undone == NULL)
        return NULL;

    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) changes = kerf_changeset_list_below(sum, "/");
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        /* One that the agent changed back still counts: it may have been committed in between. */
        if (!change->bulk && (!kerf_image_equal(&change->before, &change->after) ||
                              kerf_changeset_find(undone, change->path) == NULL))
            g_ptr_array_add(paths, g_strdup(change->path));
    }
    return paths;
}

gboolean
kerf_own_work_is_private(KerfGate *gate, const char *path)
{
    return kerf_guard_subject(gate, KERF_RULE_READ, path, KERF_KIND_FILE).named != NULL ||
           kerf_gate_is_secret(gate, path, KERF_KIND_FILE);
}
