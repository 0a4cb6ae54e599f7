/* editor.h: multi-line text input with readline's keys. */
#pragma once

#include "base/json.h"
#include "terminal/canvas.h"
#include "terminal/keys.h"

typedef struct KerfEditor KerfEditor;

KerfEditor *kerf_editor_new(void);

/* For a draft: a large paste becomes one token, which moves and is deleted as one character. */
KerfEditor *kerf_editor_new_folding(void);
void kerf_editor_free(KerfEditor *editor);

/* Valid until the next change. */
const char *kerf_editor_text(const KerfEditor *editor);
gboolean kerf_editor_is_empty(const KerfEditor *editor);
gsize kerf_editor_length(const KerfEditor *editor);

/* The text with its pastes in place of their tokens. */
char *kerf_editor_unfolded(const KerfEditor *editor);

/* For a draft. Takes `picture`, and puts its token at the caret. The token stays in the unfolded
 * text, and stands for the picture for as long as the editor lives. */
void kerf_editor_insert_picture(KerfEditor *editor, cJSON *picture);

/* The `images` for `text`, which has been in this draft; NULL for none. */
cJSON *kerf_editor_pictures(const KerfEditor *editor, const char *text);

/* Goes up with every change of the text. */
guint kerf_editor_version(const KerfEditor *editor);

/* Positions are byte offsets on character boundaries. */
gsize kerf_editor_caret(const KerfEditor *editor);
void kerf_editor_move(KerfEditor *editor, gsize at);

/* One visible character on from `at`, back if `direction` is negative; `at` itself at an end. */
gsize kerf_editor_step(const KerfEditor *editor, gsize at, int direction);

/* 0 at the end, and KERF_EDITOR_FOLD for a token. */
enum { KERF_EDITOR_FOLD = 0xFFFC };
gunichar kerf_editor_character(const KerfEditor *editor, gsize at);

/* Of the line that holds `at`, without its newline. */
gsize kerf_editor_line_start(const KerfEditor *editor, gsize at);
gsize kerf_editor_line_end(const KerfEditor *editor, gsize at);

/* Every change comes through here. `text` is valid UTF-8, and the caret ends up after it. */
void kerf_editor_replace(KerfEditor *editor, gsize start, gsize end, const char *text);

/* FALSE if there is no step to take. */
gboolean kerf_editor_undo(KerfEditor *editor);
gboolean kerf_editor_redo(KerfEditor *editor);

/* Ends the step. If `holding`, all changes until the next call are undone as one. */
void kerf_editor_hold(KerfEditor *editor, gboolean holding);

/* Empties it. The user can put the text back. */
void kerf_editor_clear(KerfEditor *editor);

/* FALSE if it has no use for `input`, as for Up on the first row. */
gboolean kerf_editor_input(KerfEditor *editor, const KerfInput *input);

/* The rows that it needs at `width`, from 1 to `limit`. */
int kerf_editor_height(KerfEditor *editor, int width, int limit);

/* Draws the rows around the caret, and puts the cursor there. */
void kerf_editor_draw(KerfEditor *editor, KerfRect area, const char *placeholder);

/* The same on the background of a role. */
void kerf_editor_draw_on(KerfEditor *editor, KerfRect area, const char *placeholder, KerfRole tint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfEditor, kerf_editor_free)
