/* sync.h: gathers what kerf has written, so that a turn waits for the disk once, at its end, and
 * not at each step. Thread-safe. */
#pragma once

#include <glib.h>

/* Notes a file, or a folder whose entries have changed. */
void kerf_sync_later(const char *path);

/* The same for a new file, with its folder and the `levels` above that, which may be new too. */
void kerf_sync_new_later(const char *path, guint levels);

/* Waits until the disk has all that was noted. What has gone since is passed over. */
void kerf_sync_now(void);
