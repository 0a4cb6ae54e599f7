#include "workspace/content.h"

#include "base/fd.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 64 * 1024, MOST_AT_ONCE = 1 << 30 };

static int
open_to_read(const char *path)
{
    return path != NULL ? open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
}

/* NULL if it cannot be read. */
static const char *
part_of(const KerfImage *image, int fd, gint64 offset, gsize length, char *buffer)
{
    if (image->bytes != NULL)
        return (const char *)g_bytes_get_data(image->bytes, NULL) + offset;
    return pread(fd, buffer, length, offset) == (gssize)length ? buffer : NULL;
}

gboolean
kerf_content_same(const KerfImage *a, const KerfImage *b)
{
    if (a->kind != KERF_KIND_FILE || b->kind != KERF_KIND_FILE || a->mode != b->mode)
        return kerf_image_equal(a, b);
    gint64 size = kerf_image_size(a);
    if (size != kerf_image_size(b))
        return FALSE;
    gboolean readable =
        (a->bytes != NULL || a->file != NULL) && (b->bytes != NULL || b->file != NULL);
    if ((!readable || (a->bytes == NULL && b->bytes == NULL)) && a->modified == b->modified)
        return TRUE;

    g_auto(KerfFd) left = open_to_read(a->bytes == NULL ? a->file : NULL);
    g_auto(KerfFd) right = open_to_read(b->bytes == NULL ? b->file : NULL);
    g_autofree char *buffers = g_malloc(2 * MIN(size, CHUNK));
    for (gint64 offset = 0; offset < size; offset += CHUNK) {
        gsize length = MIN(size - offset, CHUNK);
        const char *one = part_of(a, left, offset, length, buffers);
        const char *other = part_of(b, right, offset, length, buffers + length);
        if (one == NULL || other == NULL || memcmp(one, other, length) != 0)
            return FALSE;
    }
    return TRUE;
}

gboolean
kerf_content_holds(const char *path, const KerfImage *now, const KerfImage *image)
{
    KerfImage there = *now;
    there.file = (char *)path;
    return kerf_content_same(&there, image);
}

gboolean
kerf_content_copy(const char *from, int to)
{
    g_auto(KerfFd) source = open_to_read(from);
    struct stat status;
    if (source < 0 || fstat(source, &status) != 0)
        return FALSE;
    for (gssize count;
         (count = TEMP_FAILURE_RETRY(sendfile(to, source, NULL, MOST_AT_ONCE))) != 0;) {
        if (count < 0)
            return FALSE;
    }
    return futimens(to, (struct timespec[]){ status.st_atim, status.st_mtim }) == 0;
}
