/* files.h: the browser's left pane: the tree, the changed files, or what a search found. */
#pragma once

#include "terminal/browser/tree.h"
#include "terminal/widgets/list.h"

/* Change it only through these functions. */
typedef struct {
    KerfTree *tree;
    gboolean changed_only;
    GPtrArray *found; /* paths, while a search is shown; else NULL */
    GArray *rows;
    guint version; /* of the tree, when `rows` were made; 0 if they are out of date */
    KerfList list;
    char *chosen; /* the path to stay on while rows come and go; NULL for the first row */
    char *before_search;
    gboolean jumping; /* `chosen` goes to the middle of the pane once it has a row */
} KerfFiles;

KerfFiles *kerf_files_new(void);
void kerf_files_free(KerfFiles *files);

/* The selected path, valid until the next change; NULL if there is none. */
const char *kerf_files_selected(KerfFiles *files);

void kerf_files_move(KerfFiles *files, int rows);

/* `row` counts from the top of the pane. FALSE if there is no such row. */
gboolean kerf_files_click(KerfFiles *files, int row);

/* Closes the selected folder, or goes up to the one that holds the selection. */
void kerf_files_go_out(KerfFiles *files);

/* Shows the tree, open at `path`. */
void kerf_files_go_to(KerfFiles *files, const char *path);

void kerf_files_set_changed_only(KerfFiles *files, gboolean changed_only);

/* Shows a result of find_files in place of the other rows, until the search ends. */
void kerf_files_show_found(KerfFiles *files, const cJSON *found);
void kerf_files_end_search(KerfFiles *files);

gboolean kerf_files_shows_tree(const KerfFiles *files);
void kerf_files_draw(KerfFiles *files, KerfRect area, gboolean focused);
