/* prune.h: keeps the undo store within its bounds. */
#pragma once

#include <glib.h>

/* Entries of `folder` are named TIME-BYTES-…, with TIME in microseconds. Removes those over 30 days
 * old, and the oldest until at most `most` are left, of at most `budget` bytes; but never the
 * newest. Returns the name of the newest that it removed, or NULL. */
char *kerf_prune_folder(const char *folder, guint most, gint64 budget);

/* Removes the stores in `folder` that nothing has been written to for 30 days. */
void kerf_prune_stores(const char *folder);
