#include "extension/lifecycle.h"

#include "base/error.h"
#include "base/paths.h"
#include "extension/hooks.h"

/* In a fixed order, so that requests stay the same from one session to the next. A file takes the
 * place of an earlier one with its id. */
static GPtrArray *
find_files(const char *const *folders)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (; *folders != NULL; folders++) {
        g_autoptr(GPtrArray) names = kerf_sorted_names(*folders);
        for (guint i = 0; i < names->len; i++) {
            g_autofree char *id = kerf_member_id_of(names->pdata[i]);
            guint place = paths->len;
            if (id == NULL)
                continue;
            if (g_ptr_array_find_with_equal_func(ids, id, g_str_equal, &place))
                g_ptr_array_remove_index(paths, place);
            else
                g_ptr_array_add(ids, g_steal_pointer(&id));
            g_ptr_array_insert(paths, place, g_build_filename(*folders, names->pdata[i], NULL));
        }
    }
    return paths;
}

void
kerf_lifecycle_load(KerfRegistry *registry, const char *const *folders, const cJSON *settings,
                    GCancellable *cancellable, GPtrArray *notices)
{
    g_autoptr(GRecMutexLocker) locker = kerf_registry_hold(registry);
    g_autoptr(GPtrArray) paths = find_files(folders),
                         members =
                             g_ptr_array_new_with_free_func((GDestroyNotify)kerf_member_unref);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *id = kerf_member_id_of(paths->pdata[i]);
        gboolean off = kerf_settings_list_has(settings, "disabled_extensions", id);
        KerfMember *member =
            kerf_member_new(kerf_gate_workspace(kerf_registry_gate(registry)), paths->pdata[i],
                            off ? KERF_MEMBER_OFF : KERF_MEMBER_ON, cancellable);
        KERF_JSON_FOREACH(problem, member->problems)
            g_ptr_array_add(notices, g_strdup(problem->valuestring));
        g_ptr_array_add(members, member);
    }
    kerf_hooks_check(settings, notices);
    kerf_registry_swap(registry, members, settings, notices);
}

void
kerf_lifecycle_start(KerfRegistry *registry, GCancellable *cancellable)
{
    g_autoptr(GRecMutexLocker) locker = kerf_registry_hold(registry);
    kerf_hooks_announce(registry, NULL, "session:start", NULL, cancellable);
    kerf_registry_announce(registry);
}

static void
clear_view(KerfRegistry *registry, KerfMember *member)
{
    g_mutex_lock(&member->lock);
    g_autoptr(cJSON) shown = member->shown;
    member->shown = cJSON_CreateObject();
    g_mutex_unlock(&member->lock);
    if (shown->child != NULL)
        kerf_registry_show(registry, member);
}

void
kerf_lifecycle_unload(KerfRegistry *registry)
{
    g_autoptr(GRecMutexLocker) locker = kerf_registry_hold(registry);
    g_autoptr(GCancellable) never = g_cancellable_new();
    kerf_hooks_announce(registry, NULL, "session:shutdown", NULL, never);
    g_autoptr(KerfRoster) roster = kerf_registry_roster(registry);
    /* First all, so that their servers have their time to end side by side. */
    for (guint i = 0; i < roster->members->len; i++)
        g_cancellable_cancel(((KerfMember *)roster->members->pdata[i])->ending);
    for (guint i = 0; i < roster->members->len; i++) {
        kerf_member_stop(roster->members->pdata[i]);
        clear_view(registry, roster->members->pdata[i]);
    }
}

static gboolean
switch_member(KerfRegistry *registry, const KerfRoster *roster, KerfMember *old, gboolean on,
              GCancellable *cancellable, GError **error)
{
    if (g_str_equal(old->state, on ? "on" : "off"))
        return TRUE;
    kerf_hooks_announce(registry, old, "session:shutdown", NULL, cancellable);
    kerf_member_stop(old);
    clear_view(registry, old);
    g_autoptr(KerfMember) member =
        kerf_member_new(kerf_gate_workspace(kerf_registry_gate(registry)), old->path,
                        on ? KERF_MEMBER_PARDONED : KERF_MEMBER_OFF, cancellable);
    gboolean usable =
        !on || member->plugin != NULL ||
        kerf_fail(error, KERF_ERROR_FAILED, "%s", member->problems->child->valuestring);
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (guint i = 0; i < roster->members->len; i++)
        g_ptr_array_add(members,
                        roster->members->pdata[i] == old ? member : roster->members->pdata[i]);
    kerf_registry_replace(registry, members, NULL);
    kerf_hooks_announce(registry, member, "session:start", NULL, cancellable);
    return usable;
}

static void
switch_tool(KerfRegistry *registry, const KerfRoster *roster, const char *name, gboolean on)
{
    g_autoptr(cJSON) settings = kerf_json_copy(roster->settings);
    cJSON *off = cJSON_CreateArray();
    KERF_JSON_FOREACH(item, kerf_json_get(settings, "disabled_tools")) {
        if (g_ascii_strcasecmp(item->valuestring, name) != 0)
            cJSON_AddItemToArray(off, kerf_json_copy(item));
    }
    cJSON_AddItemToArray(off, on ? NULL : kerf_json_string(name));
    kerf_json_set(settings, "disabled_tools", off);
    kerf_registry_replace(registry, NULL, settings);
}

gboolean
kerf_lifecycle_switch(KerfRegistry *registry, const char *id, const char *tool, gboolean on,
                      GCancellable *cancellable, GError **error)
{
    g_autoptr(GRecMutexLocker) locker = kerf_registry_hold(registry);
    g_autoptr(KerfRoster) roster = kerf_registry_roster(registry);
    for (guint i = 0; id != NULL && i < roster->members->len; i++) {
        KerfMember *member = roster->members->pdata[i];
        if (g_str_equal(member->id, id))
            return switch_member(registry, roster, member, on, cancellable, error);
    }
    if (id != NULL || tool == NULL)
        return kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no extension \"%s\".",
                         id ? id : "");
    if (!g_hash_table_contains(roster->entries[KERF_PART_TOOL], tool) &&
        !kerf_settings_list_has(roster->settings, "disabled_tools", tool))
        return kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no tool \"%s\".", tool);
    switch_tool(registry, roster, tool, on);
    return TRUE;
}
