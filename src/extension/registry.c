#include "extension/registry.h"

#include "base/error.h"
#include "base/paths.h"
#include "extension/hooks.h"

struct KerfRegistry {
    KerfGate *gate;
    KerfServices *services;
    KerfRegistryEmitFunc emit;
    gpointer data;
    GRecMutex changing; /* held while extensions start or stop */

    GMutex lock; /* for the rest */
    KerfRoster *roster;
    GPtrArray *lent; /* rosters */
};

static GPtrArray *
new_members(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)kerf_member_unref);
}

KerfRegistry *
kerf_registry_new(KerfGate *gate, KerfRegistryEmitFunc emit, gpointer data)
{
    g_autoptr(GPtrArray) none = new_members();
    KerfRegistry *registry = g_new(KerfRegistry, 1);
    *registry =
        (KerfRegistry){ gate,
                        kerf_services_new(),
                        emit,
                        data,
                        .roster = kerf_roster_new(none, NULL, NULL),
                        .lent = g_ptr_array_new_with_free_func((GDestroyNotify)kerf_roster_unref) };
    g_rec_mutex_init(&registry->changing);
    g_mutex_init(&registry->lock);
    return registry;
}

void
kerf_registry_free(KerfRegistry *registry)
{
    g_ptr_array_unref(registry->lent);
    kerf_roster_unref(registry->roster);
    kerf_services_free(registry->services);
    g_rec_mutex_clear(&registry->changing);
    g_mutex_clear(&registry->lock);
    g_free(registry);
}

KerfGate *
kerf_registry_gate(KerfRegistry *registry)
{
    return registry->gate;
}

KerfServices *
kerf_registry_services(KerfRegistry *registry)
{
    return registry->services;
}

GRecMutexLocker *
kerf_registry_hold(KerfRegistry *registry)
{
    return g_rec_mutex_locker_new(&registry->changing);
}

KerfRoster *
kerf_registry_roster(KerfRegistry *registry)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);
    return kerf_roster_ref(registry->roster);
}

/* Takes `event`, which is of no use to a program that reads one turn. */
static void
tell_screen(KerfRegistry *registry, cJSON *event)
{
    if (kerf_gate_is_attended(registry->gate))
        registry->emit(event, registry->data);
    else
        cJSON_Delete(event);
}

void
kerf_registry_notify(KerfRegistry *registry, KerfMember *member, const char *level,
                     const char *text)
{
    if (member != NULL && g_str_equal(level, "warning") && kerf_member_complain(member, text))
        tell_screen(registry, kerf_json_typed("extensions_changed", NULL));
    registry->emit(kerf_json_typed("notice", "level", kerf_json_string(level), "text",
                                   kerf_json_string(text), NULL),
                   registry->data);
}

void
kerf_registry_show(KerfRegistry *registry, KerfMember *member)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&member->lock);
    tell_screen(registry, kerf_json_typed(
                              "extension_view", "extension", kerf_json_string(member->id), "status",
                              kerf_json_copy(kerf_json_get(member->shown, "status")), "pane",
                              kerf_json_copy(kerf_json_get(member->shown, "pane")), NULL));
}

void
kerf_registry_outdate(KerfRegistry *registry, const char *path)
{
    const KerfWorkspace *workspace = kerf_gate_workspace(registry->gate);
    g_autofree char *whole = path != NULL ? g_canonicalize_filename(path, workspace->root) : NULL;
    const char *name = whole != NULL ? kerf_workspace_relative(workspace, whole) : NULL;
    tell_screen(registry,
                kerf_json_typed("description_changed", "path", kerf_json_string(name), NULL));
}

/* NULL keeps the members, or the settings. */
static void
swap_roster(KerfRegistry *registry, const GPtrArray *members, const cJSON *settings,
            GPtrArray *notices)
{
    g_mutex_lock(&registry->lock);
    g_autoptr(KerfRoster) old = registry->roster;
    registry->roster = kerf_roster_new(members != NULL ? members : old->members,
                                       settings != NULL ? settings : old->settings, notices);
    g_mutex_unlock(&registry->lock);
}

static void
replace_roster(KerfRegistry *registry, const GPtrArray *members, const cJSON *settings)
{
    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    swap_roster(registry, members, settings, notices);
    for (guint i = 0; i < notices->len; i++)
        kerf_registry_notify(registry, NULL, "warning", notices->pdata[i]);
    tell_screen(registry, kerf_json_typed("extensions_changed", NULL));
}

void
kerf_registry_refresh(KerfRegistry *registry)
{
    replace_roster(registry, NULL, NULL);
}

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
kerf_registry_load(KerfRegistry *registry, const char *const *folders, const cJSON *settings,
                   GCancellable *cancellable, GPtrArray *notices)
{
    g_autoptr(GRecMutexLocker) locker = kerf_registry_hold(registry);
    g_autoptr(GPtrArray) paths = find_files(folders), members = new_members();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *id = kerf_member_id_of(paths->pdata[i]);
        gboolean off = kerf_settings_list_has(settings, "disabled_extensions", id);
        KerfMember *member = kerf_member_new(kerf_gate_workspace(registry->gate), paths->pdata[i],
                                             off ? KERF_MEMBER_OFF : KERF_MEMBER_ON, cancellable);
        KERF_JSON_FOREACH(problem, member->problems)
            g_ptr_array_add(notices, g_strdup(problem->valuestring));
        g_ptr_array_add(members, member);
    }
    kerf_hooks_check(settings, notices);
    swap_roster(registry, members, settings, notices);
}

void
kerf_registry_start(KerfRegistry *registry, GCancellable *cancellable)
{
    g_autoptr(GRecMutexLocker) locker = kerf_registry_hold(registry);
    kerf_hooks_announce(registry, NULL, "session:start", NULL, cancellable);
    tell_screen(registry, kerf_json_typed("extensions_changed", NULL));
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
kerf_registry_unload(KerfRegistry *registry)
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
        kerf_member_new(kerf_gate_workspace(registry->gate), old->path,
                        on ? KERF_MEMBER_PARDONED : KERF_MEMBER_OFF, cancellable);
    gboolean usable =
        !on || member->plugin != NULL ||
        kerf_fail(error, KERF_ERROR_FAILED, "%s", member->problems->child->valuestring);
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (guint i = 0; i < roster->members->len; i++)
        g_ptr_array_add(members,
                        roster->members->pdata[i] == old ? member : roster->members->pdata[i]);
    replace_roster(registry, members, NULL);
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
    replace_roster(registry, NULL, settings);
}

gboolean
kerf_registry_switch(KerfRegistry *registry, const char *id, const char *tool, gboolean on,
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

static const KerfRoster *
lend(KerfRegistry *registry)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);
    if (!g_ptr_array_find(registry->lent, registry->roster, NULL))
        g_ptr_array_add(registry->lent, kerf_roster_ref(registry->roster));
    return registry->roster;
}

const cJSON *
kerf_registry_tools(KerfRegistry *registry)
{
    return lend(registry)->lists[KERF_PART_TOOL];
}

const cJSON *
kerf_registry_tool(KerfRegistry *registry, const char *name)
{
    const KerfEntry *tool = g_hash_table_lookup(lend(registry)->entries[KERF_PART_TOOL], name);
    return tool != NULL ? tool->definition : NULL;
}

void
kerf_registry_sweep(KerfRegistry *registry)
{
    g_mutex_lock(&registry->lock);
    g_autoptr(GPtrArray) lent = registry->lent;
    registry->lent = g_ptr_array_new_with_free_func((GDestroyNotify)kerf_roster_unref);
    g_mutex_unlock(&registry->lock);
}
