/* The folder holds objects/HASH, the bytes of each image; pending/ID, the record of a changeset
 * that is being written; and applied/ID, the same once it has been. IDs sort by time. */
#include "workspace/store.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/json.h"
#include "base/paths.h"
#include "workspace/write.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

enum { FORMAT = 1 };

struct KerfStore {
    char *folder;
};

KerfStore *
kerf_store_new(const char *root)
{
    g_autofree char *key = kerf_path_workspace_key(root);
    g_autofree char *name = g_build_filename("workspaces", key, NULL);
    KerfStore *store = g_new(KerfStore, 1);
    store->folder = kerf_path_state(name);
    return store;
}

void
kerf_store_free(KerfStore *store)
{
    g_free(store->folder);
    g_free(store);
}

static char *
path_in(const KerfStore *store, const char *part, const char *name)
{
    return g_build_filename(store->folder, part, name, NULL);
}

/* Held until it is closed. One kerf at a time writes to a workspace, so whoever holds this knows
 * that a pending record's writer is dead. */
static int
lock(const KerfStore *store, GError **error)
{
    const char *const parts[] = { "objects", "pending", "applied" };
    gboolean made = TRUE;
    for (gsize i = 0; made && i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *path = path_in(store, parts[i], NULL);
        made = g_mkdir_with_parents(path, 0700) == 0;
    }
    g_auto(KerfFd) fd = made ? open(store->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0)
        return g_steal_fd(&fd);
    kerf_fail_errno(error, "Cannot keep a copy for undo in %s", store->folder);
    return -1;
}

static gboolean
save_file(const char *path, const char *bytes, gsize size, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (g_file_set_contents_full(path, size > 0 ? bytes : "", size,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                 0600, &fault))
        return TRUE;
    return kerf_fail(error, KERF_ERROR_FAILED, "Cannot keep a copy for undo: %s.", fault->message);
}

static gboolean
save_image(const KerfStore *store, const KerfImage *image, cJSON *entry, const char *key,
           GError **error)
{
    g_autofree char *hash = kerf_image_hash(image);
    kerf_json_set(entry, key,
                  kerf_json_object("kind", kerf_json_string(kerf_kind_name(image->kind)), "mode",
                                   kerf_json_int(image->mode), "hash", kerf_json_string(hash),
                                   NULL));
    g_autofree char *path = path_in(store, "objects", hash);
    return image->bytes == NULL || g_file_test(path, G_FILE_TEST_EXISTS) ||
           save_file(path, g_bytes_get_data(image->bytes, NULL), g_bytes_get_size(image->bytes),
                     error);
}

static gboolean
load_image(const KerfStore *store, const cJSON *saved, KerfImage *image, GError **error)
{
    kerf_image_clear(image);
    image->kind = kerf_kind_from_name(kerf_json_get_string(saved, "kind", NULL));
    image->mode = kerf_json_get_int(saved, "mode", 0);
    if (image->kind != KERF_KIND_FILE && image->kind != KERF_KIND_LINK)
        return TRUE;

    const char *hash = kerf_json_get_string(saved, "hash", "");
    g_autofree char *path = path_in(store, "objects", hash);
    char *bytes;
    gsize size;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return FALSE;
    image->bytes = g_bytes_new_take(bytes, size);
    g_autofree char *actual = kerf_image_hash(image);
    return strcmp(actual, hash) == 0 || kerf_fail(error, KERF_ERROR_FAILED, "%s is damaged.", path);
}

static gboolean
save_record(const KerfStore *store, const char *path, const KerfChangeset *changeset,
            const char *session, GError **error)
{
    cJSON *entries = cJSON_CreateArray();
    g_autoptr(cJSON) record = kerf_json_object("format", kerf_json_int(FORMAT), "session",
                                               kerf_json_string(session), "changes", entries, NULL);
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        /* A path is any bytes, and JSON is not. */
        g_autofree char *escaped = g_uri_escape_string(change->path, "/ ", TRUE);
        cJSON *entry = kerf_json_object("path", kerf_json_string(escaped), NULL);
        cJSON_AddItemToArray(entries, entry);
        if (!save_image(store, &change->before, entry, "before", error) ||
            !save_image(store, &change->after, entry, "after", error))
            return FALSE;
    }
    g_autofree char *text = kerf_json_print(record);
    return save_file(path, text, strlen(text), error);
}

static KerfChangeset *
load_record(const KerfStore *store, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    g_autoptr(cJSON) record = kerf_json_parse(text, -1, NULL);
    if (kerf_json_get_int(record, "format", 0) != FORMAT) {
        kerf_fail(error, KERF_ERROR_INVALID, "%s is damaged, or from a later kerf.", path);
        return NULL;
    }

    g_autoptr(KerfChangeset) changeset = kerf_changeset_new();
    KERF_JSON_FOREACH(entry, kerf_json_get(record, "changes")) {
        g_autofree char *file =
            g_uri_unescape_string(kerf_json_get_string(entry, "path", ""), NULL);
        KerfChange *change = kerf_changeset_add(changeset, file ? file : "", &(KerfImage){ 0 });
        if (!load_image(store, kerf_json_get(entry, "before"), &change->before, error) ||
            !load_image(store, kerf_json_get(entry, "after"), &change->after, error))
            return NULL;
    }
    return g_steal_pointer(&changeset);
}

static gboolean
fail_unchanged(GError **error, const GError *cause)
{
    return kerf_fail(error, cause->domain == KERF_ERROR ? cause->code : KERF_ERROR_FAILED,
                     "%s Nothing was changed.", cause->message);
}

gboolean
kerf_store_apply(KerfStore *store, const KerfChangeset *changeset, const char *session,
                 GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_auto(KerfFd) held = lock(store, &fault);
    g_autofree char *id = g_strdup_printf("%016" G_GINT64_FORMAT, g_get_real_time());
    g_autofree char *pending = path_in(store, "pending", id);
    g_autofree char *applied = path_in(store, "applied", id);
    if (held < 0 || !save_record(store, pending, changeset, session, &fault))
        return fail_unchanged(error, fault);

    g_autoptr(GError) stuck = NULL;
    if (!kerf_write_prepare(changeset, id, &fault) || !kerf_write_verify(changeset, &fault)) {
        kerf_write_clean(changeset, id);
    } else if (kerf_write_commit(changeset, id, &fault) &&
               (g_rename(pending, applied) == 0 ||
                kerf_fail_errno(&fault, "Cannot record the change in %s", applied))) {
        return TRUE;
    } else if (!kerf_write_roll_back(changeset, id, &stuck)) {
        return kerf_fail(error, KERF_ERROR_FAILED,
                         "%s Part of the change was made, and will be taken back at the next "
                         "start. %s",
                         fault->message, stuck->message);
    }
    g_unlink(pending);
    return fail_unchanged(error, fault);
}

static char *
recover_record(const KerfStore *store, const char *id)
{
    g_autofree char *path = path_in(store, "pending", id);
    g_autoptr(GError) error = NULL;
    g_autoptr(KerfChangeset) changeset = load_record(store, path, &error);
    if (changeset == NULL || !kerf_write_roll_back(changeset, id, &error)) {
        return g_strdup_printf("kerf was stopped while writing files, and cannot take that back: "
                               "%s To leave them as they are, delete %s.",
                               error->message, path);
    }
    g_unlink(path);
    return g_strdup("kerf was stopped while writing files. They are back as they were before.");
}

void
kerf_store_recover(KerfStore *store, GPtrArray *notices)
{
    g_autofree char *path = path_in(store, "pending", NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (folder == NULL || g_dir_read_name(folder) == NULL)
        return;

    g_auto(KerfFd) held = lock(store, NULL);
    g_dir_rewind(folder);
    for (const char *id; held >= 0 && (id = g_dir_read_name(folder)) != NULL;) {
        /* A name with a dot is a record that was never finished, so nothing followed it. */
        g_autofree char *record = path_in(store, "pending", id);
        if (strchr(id, '.') != NULL)
            g_unlink(record);
        else
            g_ptr_array_add(notices, recover_record(store, id));
    }
}
