/* disk.h: reads this machine's files, as workspace.h describes. */
#pragma once

#include "workspace/workspace.h"

/* open(2), refusing every link on the way. `path` is absolute. */
int kerf_disk_open(const char *path, int flags);

KerfKind kerf_disk_kind(guint mode);
KerfFileInfo *kerf_disk_stat(const char *root, const char *path, gboolean follow, GError **error);
GPtrArray *kerf_disk_list(const char *path, GError **error);
gboolean kerf_disk_scan(const char *path, KerfEntryFunc visit, gpointer data, GError **error);
gboolean kerf_disk_read(const char *path, gint64 offset, KerfBytesFunc sink, gpointer data,
                        GCancellable *cancellable, GError **error);
gboolean kerf_disk_snapshot(const char *path, KerfImage *image, GError **error);

/* Like a snapshot, but of a file it takes only the stamp. */
gboolean kerf_disk_glance(const char *path, KerfImage *image, GError **error);

/* Microseconds, by the clock that stamps files, which lags behind g_get_real_time. */
gint64 kerf_disk_now(void);
