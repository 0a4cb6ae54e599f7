#include "terminal/widgets/editor.h"

#include "terminal/actions.h"

#include <string.h>

enum { JOINER = 0x200D };

struct KerfEditor {
    GString *text;
    gsize caret;
    char *cut;
    int goal_column; /* kept while moving up and down, else -1 */
    int width;
    GArray
        *starts; /* of the rows found so far; they are found on demand, so a long text is cheap */
    guint top;
};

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

void
kerf_editor_free(KerfEditor *editor)
{
    g_string_free(editor->text, TRUE);
    g_array_unref(editor->starts);
    g_free(editor->cut);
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
kerf_editor_replace(KerfEditor *editor, gsize start, gsize end, const char *text)
{
    g_string_erase(editor->text, start, end - start);
    g_string_insert(editor->text, start, text);
    editor->caret = start + strlen(text);
    editor->goal_column = -1;

    /* A word that got shorter may move up to the row before. */
    guint kept = editor->starts->len;
    while (kept > 1 && row_start(editor, kept - 1) >= start)
        kept--;
    g_array_set_size(editor->starts, MAX(kept, 3) - 2);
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
step(const KerfEditor *editor, gsize at, int direction)
{
    if (at == (direction < 0 ? 0 : editor->text->len))
        return at;
    do
        at = direction < 0 ? character_before(editor, at)
                           : at + g_utf8_skip[(guchar)editor->text->str[at]];
    while (continues_cluster(editor, at));
    return at;
}

/* Goes past what is not in a word, then past the word. */
static gsize
step_word(const KerfEditor *editor, int direction, gboolean (*in_word)(gunichar))
{
    gboolean entered = FALSE;
    for (gsize at = editor->caret;;) {
        gsize next = step(editor, at, direction);
        gboolean inside = in_word(character_at(editor, MIN(at, next)));
        if (next == at || (entered && !inside))
            return at;
        entered = inside;
        at = next;
    }
}

static gboolean
is_not_space(gunichar character)
{
    return !g_unichar_isspace(character);
}

static gsize
line_start(const KerfEditor *editor)
{
    const char *newline = memrchr(editor->text->str, '\n', editor->caret);
    return newline != NULL ? (gsize)(newline + 1 - editor->text->str) : 0;
}

static gsize
line_end(const KerfEditor *editor)
{
    return editor->caret + strcspn(editor->text->str + editor->caret, "\n");
}

/* Where `action` moves to, or how far it deletes. */
static gsize
reach_of(const KerfEditor *editor, KerfAction action)
{
    gsize left = step(editor, editor->caret, -1), right = step(editor, editor->caret, 1);
    switch (action) {
    case KERF_ACTION_LEFT:
    case KERF_ACTION_DELETE_LEFT:
        return left;
    case KERF_ACTION_RIGHT:
    case KERF_ACTION_DELETE_RIGHT:
        return right;
    case KERF_ACTION_WORD_LEFT:
    case KERF_ACTION_CUT_WORD_LEFT:
        return step_word(editor, -1, g_unichar_isalnum);
    case KERF_ACTION_WORD_RIGHT:
    case KERF_ACTION_CUT_WORD_RIGHT:
        return step_word(editor, 1, g_unichar_isalnum);
    case KERF_ACTION_CUT_TO_SPACE:
        return step_word(editor, -1, is_not_space);
    case KERF_ACTION_LINE_START:
        return line_start(editor);
    case KERF_ACTION_LINE_END:
        return line_end(editor);
    case KERF_ACTION_CUT_TO_START: /* With nothing left on that side, these take the newline. */
        return MIN(line_start(editor), left);
    case KERF_ACTION_CUT_TO_END:
        return MAX(line_end(editor), right);
    default:
        return editor->caret;
    }
}

static void
cut(KerfEditor *editor, gsize start, gsize end)
{
    if (start == end)
        return;
    g_free(editor->cut);
    editor->cut = g_strndup(editor->text->str + start, end - start);
    kerf_editor_replace(editor, start, end, "");
}

void
kerf_editor_clear(KerfEditor *editor)
{
    cut(editor, 0, editor->text->len);
}

static void
insert(KerfEditor *editor, const char *text)
{
    if (text != NULL)
        kerf_editor_replace(editor, editor->caret, editor->caret, text);
}

static gboolean
change_row(KerfEditor *editor, int direction)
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
        editor->caret = step(editor, editor->caret, -1);
    return TRUE;
}

static gboolean
act(KerfEditor *editor, KerfAction action)
{
    gsize reach = reach_of(editor, action);
    gsize start = MIN(reach, editor->caret), end = MAX(reach, editor->caret);
    switch (action) {
    case KERF_ACTION_NONE:
        return FALSE;
    case KERF_ACTION_UP:
    case KERF_ACTION_DOWN:
        return change_row(editor, action == KERF_ACTION_UP ? -1 : 1);
    case KERF_ACTION_NEWLINE:
        insert(editor, "\n");
        break;
    case KERF_ACTION_PUT_BACK:
        insert(editor, editor->cut);
        break;
    case KERF_ACTION_DELETE_LEFT:
    case KERF_ACTION_DELETE_RIGHT:
        kerf_editor_replace(editor, start, end, "");
        break;
    case KERF_ACTION_CUT_TO_SPACE:
    case KERF_ACTION_CUT_WORD_LEFT:
    case KERF_ACTION_CUT_WORD_RIGHT:
    case KERF_ACTION_CUT_TO_START:
    case KERF_ACTION_CUT_TO_END:
        cut(editor, start, end);
        break;
    default:
        editor->caret = reach;
        editor->goal_column = -1;
    }
    return TRUE;
}

gboolean
kerf_editor_input(KerfEditor *editor, const KerfInput *input)
{
    if (input->type == KERF_INPUT_PASTE) {
        insert(editor, input->text);
        return TRUE;
    }
    if (kerf_key_is_text(input->key)) {
        char typed[8] = { 0 };
        g_unichar_to_utf8(input->key, typed);
        insert(editor, typed);
        return TRUE;
    }
    return act(editor, kerf_action_for(KERF_SCOPE_EDITOR, input->key));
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

void
kerf_editor_draw(KerfEditor *editor, KerfRect area, const char *placeholder)
{
    if (area.height <= 0)
        return;
    guint height = kerf_editor_height(editor, area.width, area.height), caret = caret_row(editor);
    editor->top = CLAMP(editor->top, MAX(caret + 1, height) - height, caret);
    while (editor->top > 0 && !has_row(editor, editor->top + height - 1))
        editor->top--;

    for (guint i = 0; i < height; i++) {
        gsize start = row_start(editor, editor->top + i);
        g_autoptr(KerfLine) line = kerf_line_new();
        kerf_line_add_len(line, KERF_STYLE_TEXT, editor->text->str + start,
                          row_end(editor, editor->top + i) - start);
        if (kerf_editor_is_empty(editor)) {
            kerf_line_add(line, KERF_STYLE_DETAIL, placeholder);
            kerf_line_clip(line, area.width);
        }
        kerf_canvas_line(area, i, line);
    }
    kerf_canvas_caret(area, caret - editor->top, caret_column(editor, caret));
}
