#include "terminal/widgets/editor_state.h"

#include <string.h>

enum { JOINER = 0x200D };

KerfEditor *
kerf_editor_new(void)
{
    KerfEditor *editor = g_new0(KerfEditor, 1);
    editor->text = g_string_new(NULL);
    editor->goal_column = -1;
    editor->width = G_MAXINT;
    editor->starts = g_array_new(FALSE, TRUE, sizeof(gsize));
    g_array_set_size(editor->starts, 1);
    return editor;
}

KerfEditor *
kerf_editor_new_folding(void)
{
    KerfEditor *editor = kerf_editor_new();
    editor->folds = kerf_folds_new();
    return editor;
}

void
kerf_editor_free(KerfEditor *editor)
{
    g_string_free(editor->text, TRUE);
    g_array_unref(editor->starts);
    g_clear_pointer(&editor->folds, kerf_folds_free);
    kerf_undo_clear(&editor->undo);
    g_queue_clear_full(&editor->cuts, g_free);
    g_free(editor);
}

const char *
kerf_editor_text(const KerfEditor *editor)
{
    return editor->text->str;
}

gboolean
kerf_editor_is_empty(const KerfEditor *editor)
{
    return editor->text->len == 0;
}

gsize
kerf_editor_caret(const KerfEditor *editor)
{
    return editor->caret;
}

gsize
kerf_editor_length(const KerfEditor *editor)
{
    return editor->text->len;
}

char *
kerf_editor_unfolded(const KerfEditor *editor)
{
    return kerf_folds_expand(editor->folds, editor->text->str);
}

void
kerf_editor_insert_picture(KerfEditor *editor, cJSON *picture)
{
    kerf_editor_replace(editor, editor->caret, editor->caret,
                        kerf_folds_add_picture(editor->folds, picture));
}

cJSON *
kerf_editor_pictures(const KerfEditor *editor, const char *text)
{
    return kerf_folds_pictures(editor->folds, text);
}

guint
kerf_editor_version(const KerfEditor *editor)
{
    return editor->version;
}

static gsize
row_start(const KerfEditor *editor, guint row)
{
    return g_array_index(editor->starts, gsize, row);
}

static gboolean
has_row(KerfEditor *editor, guint row)
{
    const GString *text = editor->text;
    while (editor->starts->len <= row) {
        gsize start = row_start(editor, editor->starts->len - 1);
        gsize next = start + kerf_cells_row(text->str + start, text->len - start, editor->width,
                                            KERF_WRAP_WORDS);
        if (next == start || (next == text->len && text->str[next - 1] != '\n'))
            return FALSE;
        g_array_append_val(editor->starts, next);
    }
    return TRUE;
}

/* Without its newline. */
static gsize
row_end(KerfEditor *editor, guint row)
{
    if (!has_row(editor, row + 1))
        return editor->text->len;
    gsize next = row_start(editor, row + 1);
    return next - (editor->text->str[next - 1] == '\n');
}

static guint
caret_row(KerfEditor *editor)
{
    guint row = editor->starts->len - 1;
    while (row_start(editor, row) > editor->caret)
        row--;
    while (has_row(editor, row + 1) && row_start(editor, row + 1) <= editor->caret)
        row++;
    return row;
}

static int
caret_column(const KerfEditor *editor, guint row)
{
    gsize start = row_start(editor, row);
    return kerf_cells_count(editor->text->str + start, editor->caret - start);
}

void
kerf_editor_move(KerfEditor *editor, gsize at)
{
    editor->caret = at;
    editor->goal_column = -1;
    editor->run = KERF_RUN_NONE;
}

static void
splice(KerfEditor *editor, gsize start, gsize length, const char *text)
{
    g_string_erase(editor->text, start, length);
    g_string_insert(editor->text, start, text);
    editor->version++;

    /* A word that got shorter may move up to the row before. */
    guint kept = editor->starts->len;
    while (kept > 1 && row_start(editor, kept - 1) >= start)
        kept--;
    g_array_set_size(editor->starts, MAX(kept, 3) - 2);
}

void
kerf_editor_replace(KerfEditor *editor, gsize start, gsize end, const char *text)
{
    gsize length = strlen(text);
    if (length != end - start || memcmp(editor->text->str + start, text, length) != 0) {
        KerfEdit edit = { start, editor->caret, editor->joining,
                          g_strndup(editor->text->str + start, end - start), g_strdup(text) };
        splice(editor, start, end - start, edit.inserted);
        kerf_undo_record(&editor->undo, edit);
        editor->joining = editor->holding;
    }
    kerf_editor_move(editor, start + length);
}

static gboolean
retrace(KerfEditor *editor, gboolean back)
{
    editor->joining = FALSE;
    for (gboolean more = TRUE; more;) {
        const KerfEdit *edit = (back ? kerf_undo_back : kerf_undo_forward)(&editor->undo, &more);
        if (edit == NULL)
            return FALSE;
        splice(editor, edit->start, strlen(back ? edit->inserted : edit->removed),
               back ? edit->removed : edit->inserted);
        kerf_editor_move(editor, back ? edit->caret : edit->start + strlen(edit->inserted));
    }
    return TRUE;
}

gboolean
kerf_editor_undo(KerfEditor *editor)
{
    return retrace(editor, TRUE);
}

gboolean
kerf_editor_redo(KerfEditor *editor)
{
    return retrace(editor, FALSE);
}

void
kerf_editor_hold(KerfEditor *editor, gboolean holding)
{
    editor->holding = holding;
    editor->joining = FALSE;
    editor->run = KERF_RUN_NONE;
}

static gunichar
character_at(const KerfEditor *editor, gsize at)
{
    return g_utf8_get_char(editor->text->str + at);
}

static gsize
character_before(const KerfEditor *editor, gsize at)
{
    return g_utf8_prev_char(editor->text->str + at) - editor->text->str;
}

/* Accents, skin tones and joined emoji move and go with the character that they change. */
static gboolean
continues_cluster(const KerfEditor *editor, gsize at)
{
    if (at == 0 || at == editor->text->len || editor->text->str[at - 1] == '\n')
        return FALSE;
    gunichar character = character_at(editor, at);
    return kerf_cells_of(character) == 0 || (character >= 0x1F3FB && character <= 0x1F3FF) ||
           (kerf_cells_of(character) == 2 &&
            character_at(editor, character_before(editor, at)) == JOINER);
}

static gsize
out_of_fold(const KerfEditor *editor, gsize at, int direction)
{
    gsize start, end;
    if (!kerf_folds_find(editor->folds, editor->text->str, at, &start, &end) || at == start)
        return at;
    return direction < 0 ? start : end;
}

gsize
kerf_editor_step(const KerfEditor *editor, gsize at, int direction)
{
    if (at == (direction < 0 ? 0 : editor->text->len))
        return at;
    do
        at = direction < 0 ? character_before(editor, at)
                           : at + g_utf8_skip[(guchar)editor->text->str[at]];
    while (continues_cluster(editor, at));
    return out_of_fold(editor, at, direction);
}

gunichar
kerf_editor_character(const KerfEditor *editor, gsize at)
{
    gsize start, end;
    return kerf_folds_find(editor->folds, editor->text->str, at, &start, &end)
               ? KERF_EDITOR_FOLD
               : character_at(editor, at);
}

gsize
kerf_editor_line_start(const KerfEditor *editor, gsize at)
{
    const char *newline = memrchr(editor->text->str, '\n', at);
    return newline != NULL ? (gsize)(newline + 1 - editor->text->str) : 0;
}

gsize
kerf_editor_line_end(const KerfEditor *editor, gsize at)
{
    const char *newline = memchr(editor->text->str + at, '\n', editor->text->len - at);
    return newline != NULL ? (gsize)(newline - editor->text->str) : editor->text->len;
}

gboolean
kerf_editor_change_row(KerfEditor *editor, int direction)
{
    guint row = caret_row(editor);
    if (direction < 0 ? row == 0 : !has_row(editor, row + 1))
        return FALSE;
    if (editor->goal_column < 0)
        editor->goal_column = caret_column(editor, row);
    row += direction;
    gsize start = row_start(editor, row), length = row_end(editor, row) - start;
    editor->caret = start + kerf_cells_fit(editor->text->str + start, length, editor->goal_column);
    if (caret_row(editor) > row)
        editor->caret = kerf_editor_step(editor, editor->caret, -1);
    editor->caret = out_of_fold(editor, editor->caret, direction);
    editor->run = KERF_RUN_NONE;
    return TRUE;
}

int
kerf_editor_height(KerfEditor *editor, int width, int limit)
{
    width = MAX(width - 1, 1); /* The last cell is the caret's. */
    if (width != editor->width)
        g_array_set_size(editor->starts, 1);
    editor->width = width;
    int rows = 1;
    while (rows < limit && has_row(editor, rows))
        rows++;
    return rows;
}

static void
add_row(KerfLine *line, KerfEditor *editor, guint row)
{
    const char *text = editor->text->str;
    gsize done = row_start(editor, row), last = row_end(editor, row);
    for (gsize at = done, start, end; at < last;) {
        if (!kerf_folds_find(editor->folds, text, at, &start, &end)) {
            at++;
            continue;
        }
        kerf_line_add_len(line, KERF_STYLE_TEXT | line->fill, text + done, at - done);
        done = MIN(end, last);
        kerf_line_add_len(line, KERF_STYLE_ACCENT | line->fill, text + at, done - at);
        at = done;
    }
    kerf_line_add_len(line, KERF_STYLE_TEXT | line->fill, text + done, last - done);
}

void
kerf_editor_draw_on(KerfEditor *editor, KerfRect area, const char *placeholder, KerfRole tint)
{
    if (area.height <= 0)
        return;
    guint height = kerf_editor_height(editor, area.width, area.height), caret = caret_row(editor);
    editor->top = CLAMP(editor->top, MAX(caret + 1, height) - height, caret);
    while (editor->top > 0 && !has_row(editor, editor->top + height - 1))
        editor->top--;

    for (guint i = 0; i < height; i++) {
        g_autoptr(KerfLine) line = kerf_line_new();
        line->fill = KERF_ON(tint);
        add_row(line, editor, editor->top + i);
        if (kerf_editor_is_empty(editor)) {
            kerf_line_add(line, KERF_STYLE_DETAIL | line->fill, placeholder);
            kerf_line_clip(line, area.width);
        }
        kerf_canvas_line(area, i, line);
    }
    kerf_canvas_caret(area, caret - editor->top, caret_column(editor, caret));
}

void
kerf_editor_draw(KerfEditor *editor, KerfRect area, const char *placeholder)
{
    kerf_editor_draw_on(editor, area, placeholder, KERF_STYLE_TEXT);
}
