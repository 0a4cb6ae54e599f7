/* tree.h: the folders that have been listed, which of them are open, and git's marks. */
#pragma once

#include "terminal/browser/marks.h"
#include "terminal/link.h"

typedef struct KerfTree KerfTree;

typedef struct {
    const char *path;
    int depth;
    gboolean link;
} KerfTreeRow;

KerfTree *kerf_tree_new(void);
void kerf_tree_free(KerfTree *tree);

/* It asks `link` from now on, and calls `changed` after each answer. NULL drops what was asked. */
void kerf_tree_connect(KerfTree *tree, KerfLink *link, void (*changed)(gpointer),
                       gpointer user_data);

/* Lists the open folders and asks git again. What it has stays until the answers come. */
void kerf_tree_refresh(KerfTree *tree);

gboolean kerf_tree_is_open(const KerfTree *tree, const char *folder);
void kerf_tree_set_open(KerfTree *tree, const char *folder, gboolean open);

/* Opens the folders above `path`. */
void kerf_tree_reveal(KerfTree *tree, const char *path);

/* Goes up whenever the rows or the marks change, which makes those given out invalid. */
guint kerf_tree_version(const KerfTree *tree);

/* Adds a KerfTreeRow for each entry of the open folders. */
void kerf_tree_add_rows(KerfTree *tree, GArray *rows);

const KerfMarks *kerf_tree_marks(const KerfTree *tree);

/* Whether a listing, or git's first answer, has yet to come. */
gboolean kerf_tree_is_listing(const KerfTree *tree);
gboolean kerf_tree_awaits_git(const KerfTree *tree);

/* Why there are no marks or no rows, or NULL. */
const char *kerf_tree_trouble(const KerfTree *tree);
