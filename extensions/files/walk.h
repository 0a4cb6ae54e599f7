/* walk.h: visits what a folder holds, except what is ignored. */
#pragma once

#include "scope.h"

/* `path` is relative to the scope, and borrowed. */
typedef void (*FilesVisitFunc)(const char *path, FilesKind kind, gpointer data);

/* Visits each entry once, in no order. Links and empty folders cost a listing of each folder, so
 * they are found only down to `listed_depth`, and only in the workspace. */
gboolean files_walk(FilesScope *scope, guint listed_depth, FilesVisitFunc visit, gpointer data,
                    GError **error);

/* 1 for a name without a slash. */
guint files_path_depth(const char *path);

/* Puts a folder straight before what it holds. */
int files_path_compare(const char *a, const char *b);
