/* editor_keys.c: readline's keys. */
#include "terminal/actions.h"
#include "terminal/widgets/editor_state.h"

#include <string.h>

enum { KEPT_CUTS = 16 };

static gboolean
is_in_word(gunichar character)
{
    return g_unichar_isalnum(character) || character == KERF_EDITOR_FOLD;
}

static gboolean
is_not_space(gunichar character)
{
    return !g_unichar_isspace(character);
}

static gboolean
is_blank(gunichar character)
{
    return character == ' ' || character == '\t';
}

/* Goes on while `test` says `wanted` of each character. */
static gsize
skip(const KerfEditor *editor, gsize at, int direction, gboolean (*test)(gunichar), gboolean wanted)
{
    for (gsize next; (next = kerf_editor_step(editor, at, direction)) != at; at = next)
        if (!test(kerf_editor_character(editor, MIN(at, next))) != !wanted)
            break;
    return at;
}

static gsize
past_word(const KerfEditor *editor, gsize at, int direction, gboolean (*in_word)(gunichar))
{
    return skip(editor, skip(editor, at, direction, in_word, FALSE), direction, in_word, TRUE);
}

/* Where `action` moves to, or how far it deletes. */
static gsize
reach_of(const KerfEditor *editor, KerfAction action)
{
    gsize at = editor->caret;
    gsize left = kerf_editor_step(editor, at, -1), right = kerf_editor_step(editor, at, 1);
    switch (action) {
    case KERF_ACTION_LEFT:
    case KERF_ACTION_DELETE_LEFT:
        return left;
    case KERF_ACTION_RIGHT:
    case KERF_ACTION_DELETE_RIGHT:
        return right;
    case KERF_ACTION_WORD_LEFT:
    case KERF_ACTION_CUT_WORD_LEFT:
        return past_word(editor, at, -1, is_in_word);
    case KERF_ACTION_WORD_RIGHT:
    case KERF_ACTION_CUT_WORD_RIGHT:
        return past_word(editor, at, 1, is_in_word);
    case KERF_ACTION_CUT_TO_SPACE:
        return past_word(editor, at, -1, is_not_space);
    case KERF_ACTION_LINE_START:
        return kerf_editor_line_start(editor, at);
    case KERF_ACTION_LINE_END:
        return kerf_editor_line_end(editor, at);
    case KERF_ACTION_TEXT_START:
        return 0;
    case KERF_ACTION_TEXT_END:
        return editor->text->len;
    case KERF_ACTION_CUT_TO_START: /* With nothing left on that side, these take the newline. */
        return MIN(kerf_editor_line_start(editor, at), left);
    case KERF_ACTION_CUT_TO_END:
        return MAX(kerf_editor_line_end(editor, at), right);
    default:
        return at;
    }
}

/* Cuts in a row are put back as one. */
static void
cut(KerfEditor *editor, gsize start, gsize end)
{
    if (start == end)
        return;
    g_autofree char *piece = g_strndup(editor->text->str + start, end - start);
    g_autofree char *earlier =
        editor->run == KERF_RUN_CUTTING ? g_queue_pop_head(&editor->cuts) : g_strdup("");
    g_queue_push_head(&editor->cuts, start < editor->caret ? g_strconcat(piece, earlier, NULL)
                                                           : g_strconcat(earlier, piece, NULL));
    if (editor->cuts.length > KEPT_CUTS)
        g_free(g_queue_pop_tail(&editor->cuts));
    kerf_editor_replace(editor, start, end, "");
    editor->run = KERF_RUN_CUTTING;
}

void
kerf_editor_clear(KerfEditor *editor)
{
    kerf_editor_hold(editor, editor->holding);
    cut(editor, 0, editor->text->len);
    kerf_editor_hold(editor, editor->holding);
}

static void
put_back(KerfEditor *editor)
{
    if (editor->cuts.length == 0)
        return;
    gsize start = editor->caret;
    if (editor->run == KERF_RUN_PUTTING) {
        start -= strlen(g_queue_peek_head(&editor->cuts));
        g_queue_push_tail(&editor->cuts, g_queue_pop_head(&editor->cuts));
    }
    kerf_editor_replace(editor, start, editor->caret, g_queue_peek_head(&editor->cuts));
    editor->run = KERF_RUN_PUTTING;
}

/* An edit that is undone together with the rest of its `run`. */
static void
carry_on(KerfEditor *editor, KerfRun run, gsize start, gsize end, const char *text)
{
    if (start == end && *text == '\0')
        return;
    editor->joining |= editor->run == run;
    kerf_editor_replace(editor, start, end, text);
    editor->run = run;
}

/* Each word is a step of its own. */
static void
type(KerfEditor *editor, gunichar character)
{
    char typed[8] = { 0 };
    g_unichar_to_utf8(character, typed);
    if (editor->caret > 0 && g_ascii_isspace(editor->text->str[editor->caret - 1]) &&
        !g_unichar_isspace(character))
        editor->run = KERF_RUN_NONE;
    carry_on(editor, KERF_RUN_TYPING, editor->caret, editor->caret, typed);
}

/* Swaps what lies from `first` to `gap` with what lies from `second` to `end`. */
static void
swap(KerfEditor *editor, gsize first, gsize gap, gsize second, gsize end)
{
    if (first == gap || gap > second || second == end)
        return;
    const char *text = editor->text->str;
    g_autofree char *swapped =
        g_strdup_printf("%.*s%.*s%.*s", (int)(end - second), text + second, (int)(second - gap),
                        text + gap, (int)(gap - first), text + first);
    kerf_editor_replace(editor, first, end, swapped);
}

static void
swap_characters(KerfEditor *editor)
{
    gsize at = editor->caret;
    if (at == kerf_editor_line_end(editor, at))
        at = kerf_editor_step(editor, at, -1);
    swap(editor, kerf_editor_step(editor, at, -1), at, at, kerf_editor_step(editor, at, 1));
}

static void
swap_words(KerfEditor *editor)
{
    gsize second =
        past_word(editor, past_word(editor, editor->caret, 1, is_in_word), -1, is_in_word);
    gsize first = past_word(editor, second, -1, is_in_word);
    swap(editor, first, past_word(editor, first, 1, is_in_word), second,
         past_word(editor, second, 1, is_in_word));
}

static void
change_case(KerfEditor *editor, KerfAction action)
{
    gsize start = skip(editor, editor->caret, 1, g_unichar_isalnum, FALSE);
    gsize end = skip(editor, start, 1, g_unichar_isalnum, TRUE);
    gsize split = action == KERF_ACTION_UPPER_WORD   ? end
                  : action == KERF_ACTION_LOWER_WORD ? start
                                                     : kerf_editor_step(editor, start, 1);
    g_autofree char *upper = g_utf8_strup(editor->text->str + start, split - start);
    g_autofree char *lower = g_utf8_strdown(editor->text->str + split, end - split);
    g_autofree char *word = g_strconcat(upper, lower, NULL);
    kerf_editor_replace(editor, start, end, word);
}

static gboolean
act(KerfEditor *editor, KerfAction action)
{
    gsize at = editor->caret, reach = reach_of(editor, action);
    switch (action) {
    case KERF_ACTION_NONE:
        return FALSE;
    case KERF_ACTION_UP:
    case KERF_ACTION_DOWN:
        return kerf_editor_change_row(editor, action == KERF_ACTION_UP ? -1 : 1);
    case KERF_ACTION_NEWLINE:
        type(editor, '\n');
        break;
    case KERF_ACTION_PUT_BACK:
        put_back(editor);
        break;
    case KERF_ACTION_UNDO_EDIT:
        kerf_editor_undo(editor);
        break;
    case KERF_ACTION_REDO_EDIT:
        kerf_editor_redo(editor);
        break;
    case KERF_ACTION_SWAP_CHARACTERS:
        swap_characters(editor);
        break;
    case KERF_ACTION_SWAP_WORDS:
        swap_words(editor);
        break;
    case KERF_ACTION_UPPER_WORD:
    case KERF_ACTION_LOWER_WORD:
    case KERF_ACTION_CAPITAL_WORD:
        change_case(editor, action);
        break;
    case KERF_ACTION_DELETE_SPACES:
        kerf_editor_replace(editor, skip(editor, at, -1, is_blank, TRUE),
                            skip(editor, at, 1, is_blank, TRUE), "");
        break;
    case KERF_ACTION_DELETE_LEFT:
    case KERF_ACTION_DELETE_RIGHT:
        carry_on(editor, KERF_RUN_DELETING, MIN(at, reach), MAX(at, reach), "");
        break;
    case KERF_ACTION_CUT_TO_SPACE:
    case KERF_ACTION_CUT_WORD_LEFT:
    case KERF_ACTION_CUT_WORD_RIGHT:
    case KERF_ACTION_CUT_TO_START:
    case KERF_ACTION_CUT_TO_END:
        cut(editor, MIN(at, reach), MAX(at, reach));
        break;
    default:
        kerf_editor_move(editor, reach);
    }
    return TRUE;
}

gboolean
kerf_editor_input(KerfEditor *editor, const KerfInput *input)
{
    if (input->type == KERF_INPUT_PASTE)
        kerf_editor_replace(editor, editor->caret, editor->caret,
                            kerf_folds_add(editor->folds, input->text ? input->text : ""));
    else if (kerf_key_is_text(input->key))
        type(editor, input->key);
    else
        return act(editor, kerf_action_for(KERF_SCOPE_EDITOR, input->key));
    return TRUE;
}
