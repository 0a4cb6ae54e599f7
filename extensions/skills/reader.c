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

char *
reader_resolve(const char *path, GError **error)
{
    char *real = realpath(path, NULL);
    if (real == NULL)
        kerf_fail_errno(error, "It cannot be found");
    return real;
}

gboolean
reader_is_withheld(KerfCall *call, const char *path)
{
    g_autoptr(cJSON) info = kerf_call_request(
        call, "fs.stat",
        kerf_json_object("path", kerf_json_string(path), "follow", kerf_json_bool(FALSE), NULL),
        NULL);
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
reader_list(const char *folder, guint most, gboolean *cut)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(""));
    *cut = FALSE;
    for (guint next = 0; next < folders->len && !*cut; next++) {
        g_autofree char *place = g_build_filename(folder, folders->pdata[next], NULL);
        g_autoptr(GPtrArray) names = kerf_sorted_names(place);
        for (guint i = 0; i < names->len && !(*cut = files->len + folders->len > most); i++) {
            g_autofree char *path = g_build_filename(place, names->pdata[i], NULL);
            struct stat status;
            if (g_ascii_strcasecmp(names->pdata[i], ".git") != 0 && lstat(path, &status) == 0)
                g_ptr_array_add(S_ISDIR(status.st_mode) ? folders : files,
                                g_build_filename(folders->pdata[next], names->pdata[i], NULL));
        }
    }
    return files;
}

char *
reader_path_in(const char *folder, const char *file, GError **error)
{
    g_autofree char *top = g_canonicalize_filename(folder, NULL);
    g_autofree char *path = g_canonicalize_filename(file, top);
    if (kerf_path_is_within(path, top))
        return g_steal_pointer(&path);
    kerf_fail(error, KERF_ERROR_INVALID, "%s leads out of its folder.", file);
    return NULL;
}
