/* list.h: a folder's entries, for list_file and read_file. */
#pragma once

#include <kerf/tool.h>

/* Sets the call's summary and data too. `offset` counts from `base`, as the calling tool's does. */
char *files_list_page(KerfCall *call, const char *path, gint64 offset, gint64 limit, int base,
                      GError **error);
