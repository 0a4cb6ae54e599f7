/* diff.h: shows changes as the diffs of docs/session.md. */
#pragma once

#include "base/json.h"
#include "workspace/workspace.h"

cJSON *kerf_diff_images(const char *name, const KerfImage *before, const KerfImage *after);

/* What one diff of a changeset stands for. A path that changes its kind has two. */
typedef struct {
    const KerfChange *change;
    const KerfChange *source; /* what it is renamed from, or NULL */
    const KerfImage *before, *after;
} KerfDiffEntry;

/* One KerfDiffEntry for each file, link and empty folder that is not bulk. They borrow from
 * `changeset`. */
GArray *kerf_diff_entries(const KerfChangeset *changeset);

/* One diff for each of those. */
cJSON *kerf_diff_changeset(const KerfWorkspace *workspace, const KerfChangeset *changeset);

/* For each of those, {old?, new?}: the whole of a text file that is small enough, else {}. */
cJSON *kerf_diff_texts(const KerfChangeset *changeset);

/* How many lines of the old and of the new file one of a diff's hunks covers. */
void kerf_diff_count_lines(const cJSON *hunk, int *old_count, int *new_count);

void kerf_diff_print_hunk(GString *text, const cJSON *hunk);

/* One diff as unified text; empty if nothing changed. */
char *kerf_diff_print(const cJSON *diff, const char *old_name, const char *new_name);
