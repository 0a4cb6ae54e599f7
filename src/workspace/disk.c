#include "workspace/disk.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/paths.h"
#include "base/sink.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum { MAX_LINKS = 40, CHUNK = 64 * 1024 };

int
kerf_disk_open(const char *path, int flags)
{
    struct open_how how = { .flags = flags | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };
    return (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

static gboolean
is_missing(void)
{
    return errno == ENOENT || errno == ENOTDIR;
}

KerfKind
kerf_disk_kind(guint mode)
{
    return S_ISREG(mode)   ? KERF_KIND_FILE
           : S_ISDIR(mode) ? KERF_KIND_FOLDER
           : S_ISLNK(mode) ? KERF_KIND_LINK
                           : KERF_KIND_OTHER;
}

/* `status` is NULL if nothing is there. */
static KerfFileInfo *
new_info(const char *path, const struct stat *status)
{
    KerfFileInfo *info = g_new0(KerfFileInfo, 1);
    info->path = g_strdup(path);
    if (status != NULL) {
        info->kind = kerf_disk_kind(status->st_mode);
        info->mode = status->st_mode & ALLPERMS;
        info->size = status->st_size;
        info->modified = status->st_mtime;
    }
    return info;
}

/* Listings spell out what is not plain text in a name, and that spelling must lead back to the
 * file. A file that really has the spelling as its name comes first. */
static char *
find_entry(const char *folder, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, folder);
    /* U+2400 to U+243F, the pictures of control characters, start with these two bytes. */
    gboolean spelled = strstr(name, "\\x") || strstr(name, "<U+") || strstr(name, "\xE2\x90");
    struct stat status;
    if (!spelled || lstat(path, &status) == 0)
        return g_steal_pointer(&path);

    g_autofree char *wanted = kerf_text_visible(name, "");
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry; entries != NULL && (entry = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *shown = kerf_text_visible(entry, "");
        if (strcmp(shown, wanted) == 0)
            return g_build_filename(folder, entry, NULL);
    }
    return g_steal_pointer(&path);
}

/* Like realpath(3), but the path need not exist, and a link to nothing leads to where it points. */
static char *
resolve(const char *root, const char *path, gboolean follow, GError **error)
{
    g_autofree char *done = g_strdup(root);
    g_autoptr(GString) rest = g_string_new(path);
    for (int links = 0; rest->len > 0;) {
        gsize length = strcspn(rest->str, "/");
        g_autofree char *name = length > 0 ? g_strndup(rest->str, length) : g_strdup("/");
        g_string_erase(rest, 0, length + strspn(rest->str + length, "/"));

        g_autofree char *next = find_entry(done, name);
        g_autofree char *target = rest->len > 0 || follow ? g_file_read_link(next, NULL) : NULL;
        if (target == NULL) {
            g_free(done);
            done = g_steal_pointer(&next);
        } else if (++links <= MAX_LINKS) {
            g_string_prepend(g_string_prepend_c(rest, '/'), target);
        } else {
            kerf_fail(error, KERF_ERROR_INVALID, "%s leads round a loop of links.", path);
            return NULL;
        }
    }
    return g_steal_pointer(&done);
}

KerfFileInfo *
kerf_disk_stat(const char *root, const char *path, gboolean follow, GError **error)
{
    if (strlen(path) >= PATH_MAX) {
        kerf_fail(error, KERF_ERROR_INVALID, "A path may have at most %d bytes.", PATH_MAX - 1);
        return NULL;
    }
    /* Whoever writes ~/x means the home folder, and would not want a folder named ~. */
    g_autofree char *expanded = kerf_path_expand(path);
    g_autofree char *resolved = resolve(root, expanded, follow, error);
    if (resolved == NULL)
        return NULL;

    struct stat status;
    if (lstat(resolved, &status) == 0)
        return new_info(resolved, &status);
    if (is_missing())
        return new_info(resolved, NULL);
    kerf_fail_errno(error, "Cannot reach %s", path);
    return NULL;
}

static int
compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp((*(KerfFileInfo *const *)a)->path, (*(KerfFileInfo *const *)b)->path);
}

static DIR *
open_folder(const char *path, GError **error)
{
    int fd = kerf_disk_open(path, O_RDONLY | O_DIRECTORY);
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    if (folder == NULL)
        kerf_fail_errno(error, "Cannot list %s", path);
    return folder;
}

static gboolean
is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

gboolean
kerf_disk_scan(const char *path, KerfEntryFunc visit, gpointer data, GError **error)
{
    DIR *folder = open_folder(path, error);
    if (folder == NULL)
        return FALSE;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        struct stat status = { .st_mode = DTTOIF(entry->d_type) };
        if (is_child(entry) &&
            (entry->d_type != DT_UNKNOWN ||
             fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0))
            visit(entry->d_name, kerf_disk_kind(status.st_mode), data);
    }
    closedir(folder);
    return TRUE;
}

GPtrArray *
kerf_disk_list(const char *path, GError **error)
{
    DIR *folder = open_folder(path, error);
    if (folder == NULL)
        return NULL;

    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)kerf_file_info_free);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        struct stat status;
        if (is_child(entry) &&
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            g_ptr_array_add(entries, new_info(entry->d_name, &status));
    }
    closedir(folder);
    g_ptr_array_sort(entries, compare_names);
    return entries;
}

gboolean
kerf_disk_read(const char *path, gint64 offset, KerfBytesFunc sink, gpointer data,
               GCancellable *cancellable, GError **error)
{
    /* Opening a pipe would otherwise wait for a writer. */
    g_auto(KerfFd) fd = kerf_disk_open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return kerf_fail_errno(error, "Cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return kerf_fail(error, KERF_ERROR_INVALID, "%s is not a regular file.", path);

    g_autofree char *chunk = g_malloc(CHUNK);
    while (!g_cancellable_is_cancelled(cancellable)) {
        gssize count = TEMP_FAILURE_RETRY(pread(fd, chunk, CHUNK, offset));
        if (count < 0)
            return kerf_fail_errno(error, "Cannot read %s", path);
        if (count == 0 || !sink(1, chunk, count, data))
            return TRUE;
        offset += count;
    }
    return kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user.");
}

static GBytes *
read_whole(const char *path, gint64 size, GError **error)
{
    g_autoptr(GString) content = g_string_sized_new(size <= KERF_CHANGE_MAX_FILE ? size : 0);
    KerfBounded bounded = { content, KERF_CHANGE_MAX_FILE };
    if (size <= KERF_CHANGE_MAX_FILE &&
        !kerf_disk_read(path, 0, kerf_sink_bounded, &bounded, NULL, error))
        return NULL;
    if (MAX(size, (gint64)content->len) > KERF_CHANGE_MAX_FILE) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "%s is over %d MB, too large to show as a diff.",
                  path, KERF_CHANGE_MAX_FILE >> 20);
        return NULL;
    }
    return g_string_free_to_bytes(g_steal_pointer(&content));
}

gboolean
kerf_disk_glance(const char *path, KerfImage *image, GError **error)
{
    kerf_image_clear(image);
    struct stat status;
    g_auto(KerfFd) fd = kerf_disk_open(path, O_PATH | O_NOFOLLOW);
    if (fd < 0 || fstat(fd, &status) != 0) {
        /* What lies beyond a link is another path. */
        return is_missing() || errno == ELOOP || kerf_fail_errno(error, "Cannot reach %s", path);
    }

    image->kind = kerf_disk_kind(status.st_mode);
    if (image->kind == KERF_KIND_LINK) {
        char *target = g_file_read_link(path, error);
        image->bytes = target != NULL ? g_bytes_new_take(target, strlen(target)) : NULL;
        return target != NULL;
    }
    image->mode = status.st_mode & ALLPERMS;
    if (image->kind == KERF_KIND_FILE) {
        image->size = status.st_size;
        image->modified = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    }
    return TRUE;
}

gboolean
kerf_disk_snapshot(const char *path, KerfImage *image, GError **error)
{
    if (!kerf_disk_glance(path, image, error))
        return FALSE;
    if (image->kind == KERF_KIND_FILE)
        image->bytes = read_whole(path, image->size, error);
    return image->kind != KERF_KIND_FILE || image->bytes != NULL;
}

gint64
kerf_disk_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}
