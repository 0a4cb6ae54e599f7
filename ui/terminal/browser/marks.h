/* marks.h: git's status, arranged for looking up. Here and in the rest of the browser a path is
 * relative to the workspace, a folder's ends in "/", and the workspace's own is "". */
#pragma once

#include "base/json.h"

/* Each is the character that shows it. */
typedef enum {
    KERF_MARK_NONE = 0,
    KERF_MARK_MODIFIED = 'M',
    KERF_MARK_ADDED = 'A',
    KERF_MARK_DELETED = 'D',
    KERF_MARK_CONFLICTED = 'U',
    KERF_MARK_UNTRACKED = '?',
    KERF_MARK_IGNORED = '!',
} KerfMark;

typedef struct {
    gboolean repository;
    GPtrArray *changed;  /* paths, sorted */
    GHashTable *by_path; /* the rest is private */
    GHashTable *losses;
} KerfMarks;

/* `status` is a result of git_status, or NULL for no marks. */
KerfMarks *kerf_marks_new(const cJSON *status);
void kerf_marks_free(KerfMarks *marks);

/* A folder has the mark that the changes in it share, else that of a modification or conflict. */
KerfMark kerf_marks_get(const KerfMarks *marks, const char *path);

/* The set of paths directly in `folder` that were deleted or hold a deleted file; or NULL. */
GHashTable *kerf_marks_losses(const KerfMarks *marks, const char *folder);

/* The last part of `path`, with its "/" if it has one. Borrowed from it. */
const char *kerf_browser_name(const char *path);
char *kerf_browser_parent(const char *path);
gboolean kerf_browser_is_folder(const char *path);
