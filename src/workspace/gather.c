#include "workspace/gather.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/paths.h"
#include "base/sink.h"
#include "base/text.h"
#include "workspace/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { ANSWER_BYTES = 32 << 20 };

typedef struct {
    const char *folder;
    KerfFoundFunc visit;
    gpointer data;
    gboolean stopped;
} Scan;

static void
pass_on(const char *name, KerfKind kind, gpointer data)
{
    Scan *scan = data;
    scan->stopped = scan->stopped || !scan->visit(scan->folder, name, kind, scan->data);
}

gboolean
kerf_gather_names(KerfWorkspace *workspace G_GNUC_UNUSED, const char *const *paths,
                  KerfFoundFunc visit, gpointer data, GError **error G_GNUC_UNUSED)
{
    for (Scan scan = { NULL, visit, data, FALSE }; !scan.stopped && (scan.folder = *paths) != NULL;
         paths++)
        kerf_disk_scan(scan.folder, pass_on, &scan, NULL);
    return TRUE;
}

static cJSON *
list_entries(const char *path, gint64 *room, GError **error)
{
    g_autoptr(GPtrArray) found = kerf_disk_list(path, error);
    cJSON *entries = found != NULL ? cJSON_CreateArray() : NULL;
    for (guint i = 0; found != NULL && i < found->len; i++) {
        const KerfFileInfo *entry = found->pdata[i];
        g_autofree char *name = kerf_text_from_bytes(entry->path, strlen(entry->path));
        *room -= (gint64)strlen(name);
        cJSON_AddItemToArray(entries,
                             kerf_json_object("name", kerf_json_string(name), "kind",
                                              kerf_json_string(kerf_kind_name(entry->kind)), NULL));
    }
    return entries;
}

static cJSON *
encode(const char *path, gint64 size, gint64 most, gint64 *room, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (size <= most &&
        !kerf_disk_read(path, 0, kerf_sink_bounded, &(KerfBounded){ bytes, most }, NULL, error))
        return NULL;
    if (MAX(size, (gint64)bytes->len) > most) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "It is over %" G_GINT64_FORMAT " KiB.", most >> 10);
        return NULL;
    }
    *room -= (gint64)bytes->len;
    g_autofree char *base64 = g_base64_encode((const guchar *)bytes->str, bytes->len);
    return kerf_json_string(base64);
}

static cJSON *
look_at(const char *path, gint64 most, gint64 *room)
{
    g_autoptr(GError) error = NULL;
    struct stat status;
    g_auto(KerfFd) fd = kerf_disk_open(path, O_PATH | O_NOFOLLOW);
    if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
        return kerf_json_object("kind", kerf_json_string("none"), NULL);
    if (fd < 0 || fstat(fd, &status) != 0) {
        if (errno == ELOOP)
            kerf_fail(&error, KERF_ERROR_DENIED,
                      "It is reached through a link, and none is followed.");
        else
            kerf_fail_errno(&error, "It cannot be read");
        return kerf_json_object("error", kerf_json_error(error), NULL);
    }
    KerfKind kind = kerf_disk_kind(status.st_mode);
    cJSON *file =
        kerf_json_object("kind", kerf_json_string(kerf_kind_name(kind)), "size",
                         kerf_json_int(status.st_size), "stamp",
                         kerf_json_printf("%ld %ld.%ld", (long)status.st_size,
                                          (long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec),
                         NULL);
    if (most > 0 && kind == KERF_KIND_FOLDER)
        kerf_json_set(file, "entries", list_entries(path, room, &error));
    else if (most > 0 && kind == KERF_KIND_FILE)
        kerf_json_set(file, "base64", encode(path, status.st_size, most, room, &error));
    else if (most > 0 && kind == KERF_KIND_LINK)
        kerf_fail(&error, KERF_ERROR_DENIED, "It is a link, and none is followed.");
    if (error != NULL)
        kerf_json_set(file, "error", kerf_json_error(error));
    return file;
}

cJSON *
kerf_gather(KerfWorkspace *workspace G_GNUC_UNUSED, const char *const *paths, gint64 most_bytes,
            GCancellable *cancellable, GError **error)
{
    g_autoptr(cJSON) files = cJSON_CreateArray();
    for (gint64 room = ANSWER_BYTES; *paths != NULL && room > 0; paths++) {
        if (g_cancellable_set_error_if_cancelled(cancellable, error))
            return NULL;
        cJSON_AddItemToArray(files, look_at(*paths, MIN(most_bytes, ANSWER_BYTES), &room));
    }
    return g_steal_pointer(&files);
}

char *
kerf_gather_program(KerfWorkspace *workspace, const char *name, gboolean resolved, GError **error)
{
    g_autofree char *expanded = kerf_path_expand(name);
    g_autofree char *named = strchr(name, '/') != NULL
                                 ? g_canonicalize_filename(expanded, workspace->root)
                                 : g_strdup(name);
    g_autofree char *found = g_find_program_in_path(named);
    char *path = found != NULL && resolved ? realpath(found, NULL) : g_steal_pointer(&found);
    if (path == NULL)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "%s is not installed.", name);
    return path;
}
