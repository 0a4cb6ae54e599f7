/* editor.h: multi-line text input with readline's keys. */
#pragma once

#include "terminal/canvas.h"
#include "terminal/keys.h"

typedef struct KerfEditor KerfEditor;

KerfEditor *kerf_editor_new(void);
void kerf_editor_free(KerfEditor *editor);

/* Valid until the next change. */
const char *kerf_editor_text(const KerfEditor *editor);
gboolean kerf_editor_is_empty(const KerfEditor *editor);

/* Positions are byte offsets on character boundaries. */
gsize kerf_editor_caret(const KerfEditor *editor);

/* Every change comes through here. `text` is valid UTF-8, and the caret ends up after it. */
void kerf_editor_replace(KerfEditor *editor, gsize start, gsize end, const char *text);

/* Empties it. The user can put the text back. */
void kerf_editor_clear(KerfEditor *editor);

/* FALSE if it has no use for `input`, as for Up on the first row. */
gboolean kerf_editor_input(KerfEditor *editor, const KerfInput *input);

/* The rows that it needs at `width`, from 1 to `limit`. */
int kerf_editor_height(KerfEditor *editor, int width, int limit);

/* Draws the rows around the caret, and puts the cursor there. */
void kerf_editor_draw(KerfEditor *editor, KerfRect area, const char *placeholder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfEditor, kerf_editor_free)
