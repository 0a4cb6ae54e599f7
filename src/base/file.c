#include "base/file.h"

#include "base/error.h"
#include "base/fd.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 16 * 1024 };

static char *
fail_unfit(const char *path, KerfError code, int most_mb, GError **error)
{
    kerf_fail(error, code, "%s must be a file of at most %d MB.", path, most_mb);
    return NULL;
}

static char *
fail_unreadable(const char *path, GError **error)
{
    kerf_fail_errno(error, "Cannot read %s", path);
    return NULL;
}

char *
kerf_file_read(const char *path, int most_mb, gsize *length, GError **error)
{
    gsize most = (gsize)most_mb << 20;
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_unreadable(path, error);
    if (!S_ISREG(status.st_mode))
        return fail_unfit(path, KERF_ERROR_INVALID, most_mb, error);
    if ((gsize)status.st_size > most)
        return fail_unfit(path, KERF_ERROR_TOO_LARGE, most_mb, error);
    g_auto(KerfFd) fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return fail_unreadable(path, error);

    /* The size is only a hint: the file may grow, and those in /proc claim to be empty. */
    g_autoptr(GString) bytes = g_string_sized_new(status.st_size);
    char chunk[CHUNK];
    for (gssize count; (count = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) != 0;) {
        if (count < 0)
            return fail_unreadable(path, error);
        if (bytes->len + count > most)
            return fail_unfit(path, KERF_ERROR_TOO_LARGE, most_mb, error);
        g_string_append_len(bytes, chunk, count);
    }
    if (length != NULL)
        *length = bytes->len;
    return g_string_free(g_steal_pointer(&bytes), FALSE);
}
