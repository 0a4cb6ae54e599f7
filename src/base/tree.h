/* tree.h: removes trees of files. */
#pragma once

#include <glib.h>

/* Removes a file, or a folder with all it holds, even one whose modes forbid that. Follows no link.
 */
void kerf_remove_tree(const char *path);
