/* editor_state.h: what editor.c, which holds and draws the text, shares with editor_keys.c. */
#pragma once

#include "terminal/widgets/editor.h"
#include "terminal/widgets/editor_folds.h"
#include "terminal/widgets/editor_undo.h"

/* What the last key did. Another of its kind carries it on, and any other change ends it. */
typedef enum {
    KERF_RUN_NONE,
    KERF_RUN_TYPING,
    KERF_RUN_DELETING,
    KERF_RUN_CUTTING,
    KERF_RUN_PUTTING,
} KerfRun;

struct KerfEditor {
    GString *text;
    gsize caret;
    guint version;
    KerfFolds *folds; /* NULL in a plain field */

    KerfUndo undo;
    gboolean holding; /* see kerf_editor_hold */
    gboolean joining; /* the next edit belongs to the step before */
    KerfRun run;
    GQueue cuts; /* newest first */

    int goal_column; /* kept while moving up and down, else -1 */
    int width;
    GArray *starts; /* of the rows found so far, on demand, so that a long text is cheap */
    guint top;
};

/* FALSE if there is no row there. */
gboolean kerf_editor_change_row(KerfEditor *editor, int direction);
