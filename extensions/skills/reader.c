#include "reader.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/json.h"
#include "base/paths.h"
#include "skill.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARK "/dev/null/remote"

static char *
mark(const char *path)
{
    return g_strconcat(MARK, g_str_equal(path, "/") ? "" : path, NULL);
}

char *
reader_workspace(const cJSON *info)
{
    const char *root = kerf_json_get_string(info, "cwd", "/");
    return kerf_json_get(info, "server") != NULL ? mark(root) : g_strdup(root);
}

gboolean
reader_is_remote(const char *path)
{
    return kerf_path_is_within(path, MARK);
}

const char *
reader_bare(const char *path)
{
    return g_str_equal(path, MARK) ? "/" : reader_is_remote(path) ? path + strlen(MARK) : path;
}

char *
reader_place(const char *workspace, const char *written)
{
    g_autofree char *expanded = kerf_path_expand(written);
    g_autofree char *path = g_canonicalize_filename(expanded, reader_bare(workspace));
    gboolean there =
        *expanded != '/' || (*written == '/' && kerf_path_is_within(path, reader_bare(workspace)));
    return there && reader_is_remote(workspace) ? mark(path) : g_steal_pointer(&path);
}

static cJSON *
ask_about(KerfCall *call, const char *path, gboolean follow, GError **error)
{
    return kerf_call_request(call, "fs.stat",
                             kerf_json_object("path", kerf_json_string(reader_bare(path)), "follow",
                                              kerf_json_bool(follow), "local",
                                              kerf_json_bool(!reader_is_remote(path)), NULL),
                             error);
}

static ReaderKind
kind_in(const cJSON *info)
{
    static const char *const names[] = { "none", "file", "folder", "link" };
    ReaderKind kind = READER_NONE;
    while (kind < READER_OTHER &&
           !g_str_equal(kerf_json_get_string(info, "kind", "none"), names[kind]))
        kind++;
    return kind;
}

static char *
resolve_remote(KerfCall *call, const char *path, GError **error)
{
    g_autoptr(cJSON) info = ask_about(call, path, TRUE, error);
    if (kind_in(info) == READER_NONE) {
        if (info != NULL)
            kerf_fail(error, KERF_ERROR_NOT_FOUND, "It cannot be found.");
        return NULL;
    }
    g_autoptr(cJSON) session = kerf_call_request(call, "session.info", NULL, NULL);
    g_autofree char *real = g_canonicalize_filename(kerf_json_get_string(info, "path", ""),
                                                    kerf_json_get_string(session, "cwd", "/"));
    return mark(real);
}

char *
reader_resolve(KerfCall *call, const char *path, GError **error)
{
    if (reader_is_remote(path))
        return resolve_remote(call, path, error);
    char *real = realpath(path, NULL);
    if (real == NULL)
        kerf_fail_errno(error, "It cannot be found");
    return real;
}

ReaderKind
reader_kind(KerfCall *call, const char *path, gboolean follow)
{
    if (reader_is_remote(path)) {
        g_autoptr(cJSON) info = ask_about(call, path, follow, NULL);
        return kind_in(info);
    }
    struct stat status;
    return fstatat(AT_FDCWD, path, &status, follow ? 0 : AT_SYMLINK_NOFOLLOW) != 0 ? READER_NONE
           : S_ISREG(status.st_mode)                                               ? READER_FILE
           : S_ISDIR(status.st_mode)                                               ? READER_FOLDER
           : S_ISLNK(status.st_mode)                                               ? READER_LINK
                                                                                   : READER_OTHER;
}

gboolean
reader_is_program(KerfCall *call, const char *real)
{
    g_autoptr(cJSON) info = ask_about(call, real, FALSE, NULL);
    return (kerf_json_get_int(info, "mode", 0) & S_IXUSR) != 0;
}

static void
clear_entry(gpointer entry)
{
    g_free(((ReaderEntry *)entry)->name);
}

static cJSON *
gather(KerfCall *call, const char *real, gsize most, GError **error)
{
    g_autoptr(cJSON) files =
        kerf_call_gather(call, (const char *[]){ reader_bare(real), NULL }, (gint64)most, error);
    return cJSON_DetachItemFromArray(files, 0);
}

GArray *
reader_entries(KerfCall *call, const char *real)
{
    gboolean remote = reader_is_remote(real);
    g_autoptr(cJSON) folder = remote ? gather(call, real, 1, NULL) : NULL;
    if (remote ? kerf_json_get(folder, "entries") == NULL : access(real, R_OK | X_OK) != 0)
        return NULL;
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(ReaderEntry));
    g_array_set_clear_func(entries, clear_entry);
    KERF_JSON_FOREACH(entry, kerf_json_get(folder, "entries"))
        g_array_append_vals(
            entries,
            &(ReaderEntry){ g_strdup(kerf_json_get_string(entry, "name", "")), kind_in(entry) }, 1);
    g_autoptr(GPtrArray) names = remote ? NULL : kerf_sorted_names(real);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(real, names->pdata[i], NULL);
        g_array_append_vals(
            entries, &(ReaderEntry){ g_strdup(names->pdata[i]), reader_kind(call, path, FALSE) },
            1);
    }
    return entries;
}

gboolean
reader_is_withheld(KerfCall *call, const char *path)
{
    g_autoptr(cJSON) info = ask_about(call, path, FALSE, NULL);
    return kerf_json_get_bool(info, "secret", TRUE);
}

gboolean
reader_is_secret(const Reader *reader, const char *real)
{
    for (guint i = 0; i < reader->own->len; i++) {
        if (kerf_path_is_within(real, reader->own->pdata[i])) {
            g_autofree char *namesake = g_strconcat(".", strrchr(real, '/'), NULL);
            return reader_is_withheld(reader->call, namesake);
        }
    }
    /* JSON cannot carry such a path, so kerf would judge another. */
    return !g_utf8_validate(real, -1, NULL) || reader_is_withheld(reader->call, real);
}

static gboolean
check_file(const Reader *reader, const char *real, gsize most, struct stat *status, GError **error)
{
    if (reader_is_secret(reader, real))
        return kerf_fail(error, KERF_ERROR_DENIED, "It is, or links to, a secret file.");
    if (stat(real, status) != 0 || !S_ISREG(status->st_mode))
        return kerf_fail(error, KERF_ERROR_INVALID, "It is not a file.");
    return (gsize)status->st_size <= most ||
           kerf_fail(error, KERF_ERROR_TOO_LARGE, "It is over %zu KiB.", most / 1024);
}

/* Reads no more than the stated size, which for the endless files of /proc is 0. */
GBytes *
reader_bytes(const Reader *reader, const char *real, gsize most, GError **error)
{
    if (reader_is_remote(real)) {
        g_autoptr(cJSON) file = gather(reader->call, real, most, error);
        GString *text = file != NULL ? kerf_gathered_bytes(file, error) : NULL;
        return text != NULL ? g_string_free_to_bytes(text) : NULL;
    }
    struct stat status = { 0 };
    if (!check_file(reader, real, most, &status, error))
        return NULL;
    g_auto(KerfFd) fd = open(real, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    g_autofree char *bytes = g_malloc0(status.st_size + 1);
    gssize length = fd >= 0 ? TEMP_FAILURE_RETRY(read(fd, bytes, status.st_size)) : -1;
    if (length >= 0)
        return g_bytes_new_take(g_steal_pointer(&bytes), length);
    kerf_fail_errno(error, "It cannot be read");
    return NULL;
}

char *
reader_text(const Reader *reader, const char *real, GError **error)
{
    g_autoptr(GBytes) bytes = reader_bytes(reader, real, SKILL_TEXT_BYTES, error);
    if (bytes == NULL)
        return NULL;
    const char *text = g_bytes_get_data(bytes, NULL);
    if (strlen(text) == g_bytes_get_size(bytes))
        return g_strdup(text);
    kerf_fail(error, KERF_ERROR_INVALID, "It is not UTF-8 text.");
    return NULL;
}

GPtrArray *
reader_list(KerfCall *call, const char *folder, guint most, gboolean *cut)
{
    g_autofree char *real = reader_resolve(call, folder, NULL);
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(""));
    *cut = FALSE;
    for (guint next = 0; real != NULL && next < folders->len && !*cut; next++) {
        g_autofree char *place = g_build_filename(real, folders->pdata[next], NULL);
        g_autoptr(GArray) entries = reader_entries(call, place);
        for (guint i = 0;
             entries != NULL && i < entries->len && !(*cut = files->len + folders->len > most);
             i++) {
            const ReaderEntry *entry = &g_array_index(entries, ReaderEntry, i);
            if (g_ascii_strcasecmp(entry->name, ".git") != 0 && entry->kind != READER_NONE)
                g_ptr_array_add(entry->kind == READER_FOLDER ? folders : files,
                                g_build_filename(folders->pdata[next], entry->name, NULL));
        }
    }
    return files;
}

char *
reader_path_in(const char *folder, const char *file, GError **error)
{
    g_autofree char *top = g_canonicalize_filename(reader_bare(folder), NULL);
    g_autofree char *path = g_canonicalize_filename(reader_bare(file), top);
    if (kerf_path_is_within(path, top))
        return reader_is_remote(folder) ? mark(path) : g_steal_pointer(&path);
    kerf_fail(error, KERF_ERROR_INVALID, "%s leads out of its folder.", file);
    return NULL;
}
