/* fs.c: the ops on a workspace's files and undo records. */
#include "base/error.h"
#include "base/paths.h"
#include "env/codec.h"
#include "serve/lease.h"

enum { SCANNED_ENTRIES = 50000 };

static char *
path_of(const KerfLeased *request, GError **error)
{
    return kerf_lease_path(request->lease, request->body, "path", error);
}

/* A folder above the root, or its .git. Clients look for the top of the repository there. */
static gboolean
is_landmark(const KerfWorkspace *workspace, const char *path)
{
    g_autofree char *folder =
        g_str_has_suffix(path, "/.git") ? g_path_get_dirname(path) : g_strdup(path);
    return kerf_path_is_within(workspace->root, folder);
}

static cJSON *
stat_path(const KerfLeased *request, GError **error)
{
    KerfWorkspace *workspace = request->workspace;
    g_autofree char *path = kerf_codec_get_name(request->body, "path");
    if (path == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID, "\"path\" must be a path.");
        return NULL;
    }
    g_autoptr(KerfFileInfo) info = workspace->ops->stat(
        workspace, path, kerf_json_get_bool(request->body, "follow", TRUE), error);
    if (info == NULL)
        return NULL;
    if (kerf_workspace_contains(workspace, info->path))
        return kerf_codec_info(info);
    if (is_landmark(workspace, info->path))
        return kerf_codec_info(&(KerfFileInfo){ info->path, .kind = info->kind });
    kerf_fail(error, KERF_ERROR_DENIED,
              "%s leads outside the folders that this server offers. Only its own --add-dir can "
              "add one.",
              path);
    return NULL;
}

static cJSON *
list(const KerfLeased *request, GError **error)
{
    g_autofree char *path = path_of(request, error);
    g_autoptr(GPtrArray) entries =
        path != NULL ? request->workspace->ops->list(request->workspace, path, error) : NULL;
    cJSON *all = entries != NULL ? cJSON_CreateArray() : NULL;
    for (guint i = 0; entries != NULL && i < entries->len; i++)
        cJSON_AddItemToArray(all, kerf_codec_info(entries->pdata[i]));
    return all;
}

static void
add_entry(const char *name, KerfKind kind, gpointer kinds)
{
    if (kerf_json_get(kinds, kerf_kind_name(kind)) == NULL)
        kerf_json_set(kinds, kerf_kind_name(kind), cJSON_CreateArray());
    cJSON_AddItemToArray(kerf_json_get(kinds, kerf_kind_name(kind)), kerf_codec_name(name));
}

static cJSON *
scan(const KerfLeased *request, GError **error)
{
    g_autofree char *path = path_of(request, error);
    g_autoptr(cJSON) kinds = cJSON_CreateObject();
    return path != NULL &&
                   request->workspace->ops->scan(request->workspace, path, add_entry, kinds, error)
               ? g_steal_pointer(&kinds)
               : NULL;
}

/* Canonical, and inside. The ops that take them follow no link. */
static GStrv
paths_of(const KerfLeased *request, GError **error)
{
    g_autoptr(GPtrArray) names = kerf_codec_get_names(request->body, "paths");
    g_auto(GStrv) paths = g_new0(char *, names->len + 1);
    for (guint i = 0; i < names->len; i++) {
        paths[i] = g_canonicalize_filename(names->pdata[i], request->workspace->root);
        if (!kerf_lease_admit(request->lease, paths[i], error))
            return NULL;
    }
    return g_steal_pointer(&paths);
}

typedef struct {
    char **path; /* the latest that has its object in `all` */
    cJSON *all, *kinds;
    guint entries;
} Scanning;

static gboolean
add_found(const char *folder, const char *name, KerfKind kind, gpointer data)
{
    Scanning *scanning = data;
    for (; *scanning->path != folder; scanning->path++) {
        if (scanning->entries >= SCANNED_ENTRIES)
            return FALSE;
        cJSON_AddItemToArray(scanning->all, scanning->kinds = cJSON_CreateObject());
    }
    scanning->entries++;
    add_entry(name, kind, scanning->kinds);
    return TRUE;
}

static cJSON *
scan_all(const KerfLeased *request, GError **error)
{
    g_auto(GStrv) paths = paths_of(request, error);
    if (paths == NULL)
        return NULL;
    g_autoptr(cJSON) all = cJSON_CreateArray();
    Scanning scanning = { paths, all, cJSON_CreateObject(), 0 };
    cJSON_AddItemToArray(all, scanning.kinds);
    if (!request->workspace->ops->scan_all(request->workspace, (const char *const *)paths,
                                           add_found, &scanning, error))
        return NULL;
    while (scanning.entries < SCANNED_ENTRIES && *scanning.path != NULL && *++scanning.path != NULL)
        cJSON_AddItemToArray(all, cJSON_CreateObject());
    return g_steal_pointer(&all);
}

static cJSON *
gather(const KerfLeased *request, GError **error)
{
    g_auto(GStrv) paths = paths_of(request, error);
    if (paths == NULL)
        return NULL;
    return request->workspace->ops->gather(request->workspace, (const char *const *)paths,
                                           kerf_json_get_int(request->body, "most_bytes", 0),
                                           kerf_exchange_gone(request->exchange), error);
}

/* Takes `path`. */
static cJSON *
tell_path(char *path)
{
    g_autofree char *owned = path;
    return path != NULL ? kerf_json_object("path", kerf_codec_name(path), NULL) : NULL;
}

static cJSON *
find_program(const KerfLeased *request, GError **error)
{
    g_autofree char *name = kerf_codec_get_name(request->body, "name");
    return tell_path(request->workspace->ops->find_program(
        request->workspace, name != NULL ? name : "",
        kerf_json_get_bool(request->body, "resolved", FALSE), error));
}

static cJSON *
find_commit_top(const KerfLeased *request, GError **error)
{
    return tell_path(request->workspace->ops->find_commit_top(request->workspace, error));
}

static cJSON *
compare(const KerfLeased *request, GError **error)
{
    g_autoptr(KerfChangeset) changes = request->workspace->ops->compare(
        request->workspace, kerf_json_get_string(request->body, "parent", NULL),
        kerf_json_get_string(request->body, "tree", ""), error);
    g_autoptr(GPtrArray) all = changes != NULL ? kerf_changeset_list(changes) : NULL;
    for (guint i = 0; all != NULL && i < all->len; i++) {
        if (!kerf_lease_admit(request->lease, ((KerfChange *)all->pdata[i])->path, error))
            return NULL;
    }
    return changes != NULL ? kerf_codec_changeset(changes) : NULL;
}

static gboolean
send_part(int channel G_GNUC_UNUSED, const char *bytes, gsize length, gpointer exchange)
{
    return kerf_exchange_tell(exchange, kerf_codec_bytes(bytes, length));
}

static cJSON *
read_file(const KerfLeased *request, GError **error)
{
    g_autofree char *path = path_of(request, error);
    return path != NULL &&
                   request->workspace->ops->read(
                       request->workspace, path, kerf_json_get_int(request->body, "offset", 0),
                       send_part, request->exchange, kerf_exchange_gone(request->exchange), error)
               ? cJSON_CreateObject()
               : NULL;
}

static cJSON *
snapshot(const KerfLeased *request, GError **error)
{
    g_autofree char *path = path_of(request, error);
    g_auto(KerfImage) image = { 0 };
    return path != NULL &&
                   request->workspace->ops->snapshot(request->workspace, path, &image, error)
               ? kerf_codec_image(&image)
               : NULL;
}

static cJSON *
committed(const KerfLeased *request, GError **error)
{
    g_autofree char *path = path_of(request, error);
    g_auto(KerfImage) image = { 0 };
    return path != NULL &&
                   request->workspace->ops->committed(request->workspace, path, &image, error)
               ? kerf_codec_image(&image)
               : NULL;
}

static cJSON *
versioned(const KerfLeased *request, GError **error)
{
    g_autofree char *path = path_of(request, error);
    return path != NULL
               ? kerf_json_bool(request->workspace->ops->versioned(request->workspace, path))
               : NULL;
}

static cJSON *
label_of(const KerfLeased *request)
{
    const cJSON *label = kerf_json_get(request->body, "label");
    return cJSON_IsObject(label) ? kerf_json_copy(label) : cJSON_CreateObject();
}

static KerfChangeset *
changes_of(const KerfLeased *request, GError **error)
{
    g_autoptr(KerfChangeset) changeset =
        kerf_codec_read_changeset(kerf_json_get(request->body, "changes"), error);
    return changeset != NULL && kerf_lease_admit_changes(request->lease, changeset, error)
               ? g_steal_pointer(&changeset)
               : NULL;
}

static gboolean
can_be_written(const KerfChangeset *changeset, GError **error)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        const KerfImage *after = &change->after;
        if (after->kind == KERF_KIND_OTHER ||
            (after->kind == KERF_KIND_FILE && after->bytes == NULL && after->file == NULL) ||
            (after->kind == KERF_KIND_LINK && g_bytes_get_size(after->bytes) == 0))
            return kerf_fail(error, KERF_ERROR_INVALID, "The change to %s has no content.",
                             change->path);
    }
    return TRUE;
}

static cJSON *
apply(const KerfLeased *request, GError **error)
{
    g_autoptr(KerfChangeset) changeset = changes_of(request, error);
    g_autoptr(cJSON) label = label_of(request);
    return changeset != NULL && can_be_written(changeset, error) &&
                   request->workspace->ops->apply(request->workspace, changeset, label, error)
               ? cJSON_CreateObject()
               : NULL;
}

static cJSON *
keep(const KerfLeased *request, GError **error)
{
    g_autoptr(KerfChangeset) changeset = changes_of(request, error);
    g_autoptr(cJSON) label = label_of(request);
    return changeset != NULL &&
                   request->workspace->ops->keep(request->workspace, changeset, label, error)
               ? cJSON_CreateObject()
               : NULL;
}

static KerfHeld *
take(const KerfLeased *request, KerfReleaseFunc *kind, GError **error)
{
    return kerf_lease_find(request->lease, kerf_json_get_string(request->body, "handle", ""), kind,
                           TRUE, error);
}

typedef struct {
    KerfForecast *forecast;
    cJSON *label; /* NULL once it is withdrawn */
} Forecast;

/* One that its client never withdrew has come true. */
static void
release_forecast(KerfLease *lease, gpointer data)
{
    g_autofree Forecast *held = data;
    g_autoptr(cJSON) label = held->label;
    g_autoptr(KerfChangeset) nothing = kerf_changeset_new();
    if (label != NULL)
        lease->workspace->ops->keep(lease->workspace, nothing, label, NULL);
    lease->workspace->ops->withdraw(lease->workspace, held->forecast);
}

static cJSON *
forecast(const KerfLeased *request, GError **error)
{
    g_autoptr(cJSON) label = label_of(request);
    KerfForecast *made = request->workspace->ops->forecast(request->workspace, label);
    if (made != NULL)
        return kerf_lease_hold(
            request->lease, NULL, release_forecast,
            g_memdup2(&(Forecast){ made, g_steal_pointer(&label) }, sizeof(Forecast)));
    kerf_fail(error, KERF_ERROR_FAILED, "The server cannot write an undo record.");
    return NULL;
}

static cJSON *
withdraw(const KerfLeased *request, GError **error)
{
    g_autoptr(KerfHeld) held = take(request, release_forecast, error);
    if (held == NULL)
        return NULL;
    g_clear_pointer(&((Forecast *)held->data)->label, cJSON_Delete);
    return cJSON_CreateObject();
}

static cJSON *
labels(const KerfLeased *request, GError **error)
{
    return request->workspace->ops->labels(
        request->workspace, kerf_json_get_string(request->body, "session", NULL),
        kerf_json_get_string(request->body, "since", NULL), error);
}

/* Moves the changes that are outside the folders to `outside`, if there is one. */
static KerfChangeset *
inner_part(const KerfWorkspace *workspace, const KerfChangeset *changeset, GPtrArray *outside)
{
    KerfChangeset *inner = kerf_changeset_new();
    g_autoptr(GPtrArray) changes = kerf_changeset_list_below(changeset, "/");
    for (guint i = 0; i < changes->len; i++) {
        KerfChange *change = changes->pdata[i];
        if (kerf_workspace_contains(workspace, change->path)) {
            KerfChange *twin = kerf_changeset_add(inner, change->path, &change->before);
            kerf_image_copy(&twin->after, &change->after);
            twin->bulk = change->bulk;
            twin->disturbed = change->disturbed;
        } else if (outside != NULL && !kerf_image_equal(&change->before, &change->after)) {
            g_ptr_array_add(outside, change);
        }
    }
    return inner;
}

static gboolean
is_plain_name(const char *name)
{
    return name != NULL && *name != '\0' && strchr(name, '/') == NULL && !g_str_equal(name, ".") &&
           !g_str_equal(name, "..");
}

/* The server's own sessions may have changed files outside. Of those it gives just the paths. */
static cJSON *
sum(const KerfLeased *request, GError **error)
{
    const cJSON *wanted = kerf_json_get(request->body, "labels");
    KERF_JSON_FOREACH(label, wanted) {
        if (!is_plain_name(kerf_json_get_string(label, "record", "none"))) {
            kerf_fail(error, KERF_ERROR_DENIED,
                      "A \"record\" is a name that labels gave, no path.");
            return NULL;
        }
    }
    g_autoptr(KerfChangeset) all = request->workspace->ops->sum(request->workspace, wanted, error);
    if (all == NULL)
        return NULL;
    g_autoptr(GPtrArray) outside = g_ptr_array_new();
    g_autoptr(KerfChangeset) told = inner_part(request->workspace, all, outside);
    kerf_lease_lend(request->lease, told);
    for (guint i = 0; i < outside->len; i++) {
        const KerfChange *change = outside->pdata[i];
        KerfChange *blank = kerf_changeset_add(told, change->path, &(KerfImage){ 0 });
        blank->before.kind = KERF_KIND_OTHER;
        blank->bulk = change->bulk;
    }
    return kerf_codec_changeset(told);
}

static gboolean
admit_images(KerfLease *lease, const KerfChangeset *changeset, GError **error)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        if (!kerf_lease_admit_image(lease, &change->before, error) ||
            !kerf_lease_admit_image(lease, &change->after, error))
            return FALSE;
    }
    return TRUE;
}

/* It follows no link, and one that has appeared since is for it to report. */
static cJSON *
reverse(const KerfLeased *request, GError **error)
{
    KerfWorkspace *workspace = request->workspace;
    g_autoptr(KerfChangeset) all =
        kerf_codec_read_changeset(kerf_json_get(request->body, "changes"), error);
    if (all == NULL || !admit_images(request->lease, all, error))
        return NULL;
    g_autoptr(GPtrArray) outside = g_ptr_array_new();
    g_autoptr(KerfChangeset) inner = inner_part(workspace, all, outside);
    g_autoptr(KerfReversal) reversal = workspace->ops->reverse(
        workspace, inner, kerf_json_get_bool(request->body, "bold", FALSE), error);
    if (reversal == NULL)
        return NULL;
    for (guint i = 0; i < outside->len; i++) {
        const KerfChange *change = outside->pdata[i];
        if (change->bulk)
            reversal->spares_git = TRUE;
        else
            g_ptr_array_add(reversal->lost, g_strdup(change->path));
    }
    return kerf_json_object("changes", kerf_codec_changeset(reversal->changeset), "disturbed",
                            kerf_codec_names(reversal->disturbed), "lost",
                            kerf_codec_names(reversal->lost), "spares_git",
                            kerf_json_bool(reversal->spares_git), NULL);
}

static void
release_trail(KerfLease *lease, gpointer trail)
{
    g_autoptr(cJSON) label = cJSON_CreateObject();
    kerf_changeset_free(lease->workspace->ops->end_trail(lease->workspace, trail, 0, label));
}

static cJSON *
begin_trail(const KerfLeased *request, GError **error)
{
    KerfTrail *trail = request->workspace->ops->begin_trail(
        request->workspace, kerf_exchange_gone(request->exchange), error);
    return trail != NULL ? kerf_lease_hold(request->lease, NULL, release_trail, trail) : NULL;
}

static cJSON *
end_trail(const KerfLeased *request, GError **error)
{
    gint64 now = g_get_real_time(), age = kerf_json_get_int(request->body, "age_us", 0);
    g_autoptr(KerfHeld) held = take(request, release_trail, error);
    if (held == NULL)
        return NULL;
    cJSON *label = cJSON_CreateObject();
    g_autoptr(KerfChangeset) all = request->workspace->ops->end_trail(
        request->workspace, g_steal_pointer(&held->data), now - CLAMP(age, 0, now), label);
    g_autoptr(KerfChangeset) inner = inner_part(request->workspace, all, NULL);
    return kerf_json_object("changes", kerf_codec_changeset(inner), "label", label, NULL);
}

static char *
text_of(const KerfLeased *request, GError **error)
{
    char *text = kerf_codec_get_name(request->body, "text");
    if (text == NULL)
        kerf_fail(error, KERF_ERROR_INVALID, "\"text\" must be a string.");
    return text;
}

static cJSON *
save_output(const KerfLeased *request, GError **error)
{
    g_autofree char *text = text_of(request, error);
    g_autofree char *path =
        text != NULL ? request->workspace->ops->save_output(request->workspace, text, error) : NULL;
    return path != NULL ? kerf_json_object("path", kerf_json_string(path), NULL) : NULL;
}

static gboolean
is_plain_path(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    gboolean plain = *parts != NULL;
    for (char **part = parts; *part != NULL; part++)
        plain = plain && is_plain_name(*part);
    return plain;
}

static cJSON *
move_own(const KerfLeased *request, GError **error)
{
    const char *from = kerf_json_get_string(request->body, "from", ""),
               *to = kerf_json_get_string(request->body, "to", "");
    if (is_plain_path(from) && is_plain_path(to))
        return request->workspace->ops->move_own(request->workspace, from, to, error)
                   ? cJSON_CreateObject()
                   : NULL;
    kerf_fail(error, KERF_ERROR_DENIED,
              "\"from\" and \"to\" must name files below .agents, without . or ..");
    return NULL;
}

static cJSON *
save_own(const KerfLeased *request, GError **error)
{
    const cJSON *body = request->body;
    const char *folder = kerf_json_get_string(body, "folder", "/");
    const char *name = kerf_json_get_string(body, "name", NULL);
    if (!is_plain_name(name) || !is_plain_path(folder)) {
        kerf_fail(error, KERF_ERROR_DENIED,
                  "\"folder\" and \"name\" must name a file below .agents, without . or ..");
        return NULL;
    }
    KerfSaving how = (kerf_json_get_bool(body, "replace", FALSE) ? KERF_SAVE_REPLACE : 0) |
                     (kerf_json_get_bool(body, "shared", FALSE) ? KERF_SAVE_SHARED : 0);
    g_autofree char *text = text_of(request, error);
    g_autofree char *path =
        text != NULL
            ? request->workspace->ops->save_own(request->workspace, folder, name, text, how, error)
            : NULL;
    return path != NULL ? kerf_json_object("path", kerf_json_string(path), NULL) : NULL;
}

const KerfOp kerf_ops_fs[] = {
    { "stat", .run = stat_path },
    { "list", .run = list },
    { "scan", .run = scan },
    { "scan_all", .run = scan_all },
    { "gather", .run = gather },
    { "find_program", .run = find_program },
    { "find_commit_top", .run = find_commit_top },
    { "compare", .run = compare },
    { "read", .run = read_file },
    { "snapshot", .run = snapshot },
    { "committed", .run = committed },
    { "versioned", .run = versioned },
    { "apply", apply, KERF_OP_REPLAYED },
    { "keep", keep, KERF_OP_REPLAYED },
    { "forecast", forecast, KERF_OP_OWN_LEASE },
    { "withdraw", .run = withdraw },
    { "labels", .run = labels },
    { "sum", .run = sum },
    { "reverse", .run = reverse },
    { "begin_trail", begin_trail, KERF_OP_OWN_LEASE },
    { "end_trail", .run = end_trail },
    { "save_output", save_output, KERF_OP_REPLAYED },
    { "save_own", save_own, KERF_OP_REPLAYED },
    { "move_own", move_own, KERF_OP_REPLAYED },
    { 0 },
};
