/* editor_undo.h: what can be undone and redone. A step is an edit and those joined to it. */
#pragma once

#include <glib.h>

typedef struct {
    gsize start;
    gsize caret; /* before it */
    gboolean joined;
    char *removed, *inserted;
} KerfEdit;

/* Starts zeroed. */
typedef struct {
    GQueue done, undone;
    gsize bytes;
} KerfUndo;

/* Takes the strings. Forgets what was undone, and the oldest steps once they fill their room. */
void kerf_undo_record(KerfUndo *undo, KerfEdit edit);

/* The edit to take back, or to make again, or NULL. `more` says that its step goes on. */
const KerfEdit *kerf_undo_back(KerfUndo *undo, gboolean *more);
const KerfEdit *kerf_undo_forward(KerfUndo *undo, gboolean *more);

void kerf_undo_clear(KerfUndo *undo);
