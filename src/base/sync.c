#include "base/sync.h"

#include "base/fd.h"

#include <fcntl.h>
#include <unistd.h>

static GMutex noting, syncing;
static GHashTable *noted;

void
kerf_sync_later(const char *path)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&noting);
    if (noted == NULL)
        noted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(noted, g_strdup(path));
}

void
kerf_sync_new_later(const char *path, guint levels)
{
    g_autofree char *folder = g_path_get_dirname(path);
    kerf_sync_later(path);
    if (levels > 0)
        kerf_sync_new_later(folder, levels - 1);
    else
        kerf_sync_later(folder);
}

static int
open_noted(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static void
start_writing(gpointer path, gpointer value G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    g_auto(KerfFd) fd = open_noted(path);
    if (fd >= 0)
        sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

static void
await_writing(gpointer path, gpointer value G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    g_auto(KerfFd) fd = open_noted(path);
    if (fd >= 0)
        fsync(fd);
}

void
kerf_sync_now(void)
{
    /* Another session's thread may have taken this one's paths, and not be done with them. */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&syncing);
    g_mutex_lock(&noting);
    g_autoptr(GHashTable) paths = g_steal_pointer(&noted);
    g_mutex_unlock(&noting);
    if (paths == NULL)
        return;
    /* In two rounds, so that the file system can commit them together. */
    g_hash_table_foreach(paths, start_writing, NULL);
    g_hash_table_foreach(paths, await_writing, NULL);
}
