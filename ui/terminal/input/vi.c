#include "terminal/input/vi.h"

#include "terminal/actions.h"
#include "terminal/input/vi_motion.h"

#include <string.h>

enum { LARGEST_COUNT = 9999, LARGEST_REPEAT = 8 << 20 };

typedef struct {
    gunichar verb; /* d, c or y; or 0, and then `motion` may be any command */
    KerfViMotion motion;
} Command;

struct KerfVi {
    KerfEditor *editor;
    gboolean normal;

    Command pending;
    int digits; /* the count that is being typed */

    KerfViMotion search; /* the last f, F, t or T */
    char *yanked;
    gboolean yanked_lines;

    Command change; /* for the dot, with what was typed after it */
    char *typed;
    gsize typed_from;
    guint version; /* of the text when `typed_from` was last right */
};

KerfVi *
kerf_vi_new(KerfEditor *editor)
{
    KerfVi *vi = g_new0(KerfVi, 1);
    vi->editor = editor;
    vi->change.motion.key = 'i';
    vi->typed_from = kerf_editor_caret(editor);
    return vi;
}

void
kerf_vi_free(KerfVi *vi)
{
    g_free(vi->yanked);
    g_free(vi->typed);
    g_free(vi);
}

gboolean
kerf_vi_is_normal(const KerfVi *vi)
{
    return vi->normal;
}

static void
drop_pending(KerfVi *vi)
{
    vi->pending = (Command){ 0 };
    vi->digits = 0;
}

static void
insert_at(KerfVi *vi, gsize at)
{
    kerf_editor_move(vi->editor, at);
    vi->normal = FALSE;
    vi->typed_from = at;
    vi->version = kerf_editor_version(vi->editor);
}

void
kerf_vi_reset(KerfVi *vi)
{
    drop_pending(vi);
    vi->change = (Command){ .motion.key = 'i' };
    kerf_editor_hold(vi->editor, FALSE);
    insert_at(vi, kerf_editor_caret(vi->editor));
}

/* Up to `count` characters along the line, by h or l. */
static gsize
along(const KerfVi *vi, gunichar key, int count)
{
    gsize at;
    kerf_vi_destination(vi->editor, (KerfViMotion){ .key = key, .count = count }, &at);
    return at;
}

/* In normal mode the caret is on a character, not after the last. */
static void
settle(KerfVi *vi)
{
    if (vi->normal && along(vi, 'l', 1) == kerf_editor_caret(vi->editor))
        kerf_editor_move(vi->editor, along(vi, 'h', 1));
}

/* Once only, if more would be larger than a paste may be. */
static void
insert_times(KerfVi *vi, gsize at, const char *before, const char *text, const char *after,
             int times)
{
    g_autoptr(GString) all = g_string_new(NULL);
    if (times > 1 && strlen(text) * times > LARGEST_REPEAT)
        times = 1;
    while (times-- > 0)
        g_string_append_printf(all, "%s%s%s", before, text, after);
    kerf_editor_replace(vi->editor, at, at, all->str);
}

static void
leave_insert(KerfVi *vi)
{
    gsize caret = kerf_editor_caret(vi->editor), from = MIN(vi->typed_from, caret);
    g_free(vi->typed);
    vi->typed = g_strndup(kerf_editor_text(vi->editor) + from, caret - from);
    KerfViMotion began = vi->change.motion;
    if (vi->change.verb == 0)
        insert_times(vi, caret, kerf_vi_is_one_of(began.key, "oO") ? "\n" : "", vi->typed, "",
                     began.count - 1);
    vi->normal = TRUE;
    kerf_editor_move(vi->editor, along(vi, 'h', 1));
}

static gboolean
operate(KerfVi *vi, Command command)
{
    KerfEditor *editor = vi->editor;
    KerfViRange range;
    if (!kerf_vi_range(editor, command.verb, command.motion, &range))
        return FALSE;
    if (range.start < range.end || range.lines) {
        g_free(vi->yanked);
        vi->yanked = g_strndup(kerf_editor_text(editor) + range.start, range.end - range.start);
        vi->yanked_lines = range.lines;
    }
    if (command.verb == 'y') {
        if (!range.lines || kerf_editor_line_start(editor, kerf_editor_caret(editor)) > range.start)
            kerf_editor_move(editor, range.start);
        return FALSE;
    }
    gboolean whole = range.lines && command.verb == 'd';
    if (whole && range.end < kerf_editor_length(editor))
        range.end++;
    else if (whole && range.start > 0)
        range.start--;
    kerf_editor_replace(editor, range.start, range.end, "");
    if (whole)
        kerf_editor_move(editor, kerf_vi_first_nonblank(editor, range.start));
    if (command.verb == 'c')
        insert_at(vi, range.start);
    return TRUE;
}

static gboolean
put(KerfVi *vi, gboolean after, int times)
{
    KerfEditor *editor = vi->editor;
    gsize caret = kerf_editor_caret(editor);
    if (vi->yanked == NULL)
        return FALSE;
    if (!vi->yanked_lines) {
        insert_times(vi, after ? along(vi, 'l', 1) : caret, "", vi->yanked, "", times);
        kerf_editor_move(editor, along(vi, 'h', 1));
        return TRUE;
    }
    gsize at = after ? kerf_editor_line_end(editor, caret) : kerf_editor_line_start(editor, caret);
    insert_times(vi, at, after ? "\n" : "", vi->yanked, after ? "" : "\n", times);
    kerf_editor_move(editor, kerf_vi_first_nonblank(editor, after ? at + 1 : at));
    return TRUE;
}

static gboolean
overwrite(KerfVi *vi, gunichar character, int times)
{
    gsize end = along(vi, 'l', times), caret = kerf_editor_caret(vi->editor);
    if (end == (times > 1 ? along(vi, 'l', times - 1) : caret))
        return FALSE;
    char text[8] = { 0 };
    g_unichar_to_utf8(character, text);
    kerf_editor_replace(vi->editor, caret, end, "");
    insert_times(vi, caret, "", text, "", times);
    kerf_editor_move(vi->editor, along(vi, 'h', 1));
    return TRUE;
}

static void
swap_case(KerfVi *vi, int times)
{
    KerfEditor *editor = vi->editor;
    gsize caret = kerf_editor_caret(editor), end = along(vi, 'l', times);
    g_autoptr(GString) swapped = g_string_new(NULL);
    const char *text = kerf_editor_text(editor);
    for (const char *at = text + caret; at < text + end; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (kerf_editor_character(editor, at - text) != KERF_EDITOR_FOLD)
            character =
                (g_unichar_isupper(character) ? g_unichar_tolower : g_unichar_toupper)(character);
        g_string_append_unichar(swapped, character);
    }
    kerf_editor_replace(editor, caret, end, swapped->str);
}

static void
join(KerfVi *vi, int lines)
{
    KerfEditor *editor = vi->editor;
    for (int left = MAX(lines, 2) - 1; left > 0; left--) {
        const char *text = kerf_editor_text(editor);
        gsize end = kerf_editor_line_end(editor, kerf_editor_caret(editor));
        if (text[end] == '\0')
            return;
        gsize next = kerf_vi_first_nonblank(editor, end + 1);
        gboolean tight = end == 0 || g_ascii_isspace(text[end - 1]) || strchr("\n)", text[next]);
        kerf_editor_replace(editor, end, next, tight ? "" : " ");
        kerf_editor_move(editor, end);
    }
}

static void
begin_insert(KerfVi *vi, gunichar key)
{
    KerfEditor *editor = vi->editor;
    gsize at = kerf_editor_caret(editor);
    if (key == 'a')
        at = along(vi, 'l', 1);
    else if (key == 'I')
        at = kerf_vi_first_nonblank(editor, at);
    else if (key == 'A' || key == 'o')
        at = kerf_editor_line_end(editor, at);
    else if (key == 'O')
        at = kerf_editor_line_start(editor, at);
    if (key == 'o' || key == 'O')
        kerf_editor_replace(editor, at, at, "\n");
    insert_at(vi, key == 'o' ? at + 1 : at);
}

/* Returns whether it was a change, which the dot repeats. */
static gboolean
perform(KerfVi *vi, Command command)
{
    KerfViMotion motion = command.motion;
    int times = MAX(motion.count, 1);
    if (command.verb != 0)
        return operate(vi, command);
    if (motion.key == 'p' || motion.key == 'P')
        return put(vi, motion.key == 'p', times);
    if (motion.key == 'r')
        return overwrite(vi, motion.argument, times);
    if (motion.key == '~')
        swap_case(vi, times);
    else if (motion.key == 'J')
        join(vi, times);
    else if (kerf_vi_is_one_of(motion.key, "iaIAoO"))
        begin_insert(vi, motion.key);
    else
        return FALSE;
    return TRUE;
}

static void
repeat_change(KerfVi *vi, int count)
{
    if (count > 0)
        vi->change.motion.count = count;
    perform(vi, vi->change);
    if (vi->normal)
        return;
    insert_times(vi, kerf_editor_caret(vi->editor), "", vi->typed ? vi->typed : "", "", 1);
    leave_insert(vi);
}

/* Spells out the short forms, such as x for dl, and ; for the last search. */
static Command
spell_out(KerfVi *vi, Command command)
{
    static const char *const short_forms[] = { "xdl", "Xdh", "scl", "Sc_", "Dd$", "Cc$", "Yy_" };
    KerfViMotion *motion = &command.motion;
    for (gsize i = 0; command.verb == 0 && i < G_N_ELEMENTS(short_forms); i++) {
        if (motion->key == (guchar)short_forms[i][0]) {
            command.verb = (guchar)short_forms[i][1];
            motion->key = (guchar)short_forms[i][2];
        }
    }
    if (motion->key == command.verb) {
        motion->key = '_';
    } else if (kerf_vi_is_one_of(motion->key, "fFtT")) {
        vi->search = *motion;
    } else if (kerf_vi_is_one_of(motion->key, ";,") && vi->search.key != 0) {
        gunichar key = motion->key == ';' ? vi->search.key : vi->search.key ^ ('a' - 'A');
        *motion = (KerfViMotion){ key, vi->search.argument, motion->count, TRUE };
    }
    return command;
}

static void
run(KerfVi *vi, Command command, int *arrow)
{
    KerfEditor *editor = vi->editor;
    gunichar key = command.verb == 0 ? command.motion.key : 0;
    gsize at;
    kerf_editor_hold(editor, TRUE);
    if (key == '.') {
        repeat_change(vi, command.motion.count);
    } else if (key == 'u' || key == (KERF_CTRL | 'r')) {
        int left = MAX(command.motion.count, 1);
        while (left > 0 && (key == 'u' ? kerf_editor_undo : kerf_editor_redo)(editor))
            left--;
    } else if (perform(vi, command)) {
        vi->change = command;
    } else if (key != 0 && kerf_vi_destination(editor, command.motion, &at)) {
        kerf_editor_move(editor, at);
    } else {
        *arrow = (key == 'j') - (key == 'k');
    }
}

/* Adds `key` to the pending command, and returns whether that is whole. */
static gboolean
parse(KerfVi *vi, gunichar key)
{
    KerfViMotion *motion = &vi->pending.motion;
    if (motion->key != 0) {
        motion->argument = key;
        return TRUE;
    }
    if (kerf_vi_is_one_of(key, vi->digits > 0 ? "0123456789" : "123456789")) {
        vi->digits = MIN(vi->digits * 10 + (int)key - '0', LARGEST_COUNT);
        return FALSE;
    }
    if (vi->digits > 0)
        motion->count = MIN(MAX(motion->count, 1) * vi->digits, LARGEST_COUNT);
    vi->digits = 0;
    if (vi->pending.verb == 0 && kerf_vi_is_one_of(key, "dcy")) {
        vi->pending.verb = key;
        return FALSE;
    }
    motion->key = key == ' ' ? 'l' : key;
    return !kerf_vi_is_one_of(key, vi->pending.verb != 0 ? "fFtTgia" : "fFtTgr");
}

static gboolean
normal_input(KerfVi *vi, const KerfInput *input, int *arrow)
{
    gboolean waits = vi->digits > 0 || vi->pending.verb != 0 || vi->pending.motion.key != 0;
    gboolean is_redo = input->key == (KERF_CTRL | 'r') && vi->pending.motion.key == 0;
    KerfKey key = input->key == KERF_KEY_BACKSPACE && !waits ? 'h' : input->key;
    if (!kerf_key_is_text(key) && !is_redo) {
        drop_pending(vi);
        kerf_editor_hold(vi->editor, FALSE);
        return key == KERF_KEY_ESCAPE ? waits : kerf_editor_input(vi->editor, input);
    }
    if (parse(vi, key)) {
        Command command = spell_out(vi, vi->pending);
        drop_pending(vi);
        run(vi, command, arrow);
    }
    return *arrow == 0;
}

static gboolean
insert_input(KerfVi *vi, const KerfInput *input)
{
    KerfEditor *editor = vi->editor;
    gsize caret = kerf_editor_caret(editor);
    if (vi->version != kerf_editor_version(editor))
        vi->typed_from = caret;
    if (input->key == KERF_KEY_ESCAPE) {
        leave_insert(vi);
        return TRUE;
    }
    gboolean used = kerf_editor_input(editor, input);
    /* After any other key, the dot repeats only what is typed from there on. */
    KerfAction action = kerf_action_for(KERF_SCOPE_EDITOR, input->key);
    gboolean goes_on = action == KERF_ACTION_NONE || action == KERF_ACTION_NEWLINE ||
                       action == KERF_ACTION_DELETE_LEFT;
    caret = kerf_editor_caret(editor);
    vi->typed_from = goes_on ? MIN(vi->typed_from, caret) : caret;
    vi->version = kerf_editor_version(editor);
    return used;
}

/* Esc and a quick key after it arrive as that key with Alt. Returns the key, or KERF_KEY_NONE. */
static KerfKey
key_after_escape(KerfKey key)
{
    KerfKey bare = key & ~(KERF_ALT | KERF_SHIFT);
    if (!(key & KERF_ALT) || !kerf_key_is_text(bare))
        return KERF_KEY_NONE;
    return key & KERF_SHIFT ? g_unichar_toupper(bare) : bare;
}

gboolean
kerf_vi_input(KerfVi *vi, const KerfInput *input, int *arrow)
{
    KerfInput next = { .key = key_after_escape(input->key) };
    *arrow = 0;
    if (next.key != KERF_KEY_NONE) {
        if (!vi->normal)
            insert_input(vi, &(KerfInput){ .key = KERF_KEY_ESCAPE });
        drop_pending(vi);
        input = &next;
    }
    settle(vi);
    gboolean used = vi->normal ? normal_input(vi, input, arrow) : insert_input(vi, input);
    if (vi->normal)
        kerf_editor_hold(vi->editor, FALSE);
    settle(vi);
    return used;
}
