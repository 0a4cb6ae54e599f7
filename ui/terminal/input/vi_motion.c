#include "terminal/input/vi_motion.h"

#include <string.h>

typedef enum { BLANK, NEWLINE, WORD, SIGN } Class;

static const char brackets[] = "()[]{}<>";

gboolean
kerf_vi_is_one_of(gunichar character, const char *set)
{
    return character != 0 && character < 0x80 && strchr(set, (int)character) != NULL;
}

/* With `big`, all that is not space is a word. The end of the text counts as a newline. */
static Class
class_at(const KerfEditor *editor, gsize at, gboolean big)
{
    gunichar character = kerf_editor_character(editor, at);
    if (character == '\n' || character == 0)
        return NEWLINE;
    if (g_unichar_isspace(character))
        return BLANK;
    return big || character == '_' || g_unichar_isalnum(character) ? WORD : SIGN;
}

/* Past the characters of `class` that lie on that side of `at`. */
static gsize
skip(const KerfEditor *editor, gsize at, int direction, Class class, gboolean big)
{
    for (gsize next; (next = kerf_editor_step(editor, at, direction)) != at; at = next)
        if (class_at(editor, MIN(at, next), big) != class)
            break;
    return at;
}

static gsize
skip_spaces(const KerfEditor *editor, gsize at, int direction)
{
    for (gsize next; (next = kerf_editor_step(editor, at, direction)) != at; at = next)
        if (class_at(editor, MIN(at, next), TRUE) == WORD)
            break;
    return at;
}

gsize
kerf_vi_first_nonblank(const KerfEditor *editor, gsize at)
{
    return skip(editor, kerf_editor_line_start(editor, at), 1, BLANK, TRUE);
}

static gsize
word_start(const KerfEditor *editor, gsize at, gboolean big)
{
    at = skip_spaces(editor, at, -1);
    return skip(editor, at, -1, class_at(editor, kerf_editor_step(editor, at, -1), big), big);
}

/* Just after the word that is at or after `at`. */
static gsize
word_end(const KerfEditor *editor, gsize at, gboolean big)
{
    at = skip_spaces(editor, at, 1);
    return skip(editor, at, 1, class_at(editor, at, big), big);
}

static gsize
next_word(const KerfEditor *editor, gsize at, gboolean big)
{
    return skip_spaces(editor, class_at(editor, at, big) >= WORD ? word_end(editor, at, big) : at,
                       1);
}

static gsize
previous_word_end(const KerfEditor *editor, gsize at, gboolean big)
{
    Class class = class_at(editor, at, big);
    at = skip_spaces(editor, class >= WORD ? skip(editor, at, -1, class, big) : at, -1);
    return kerf_editor_step(editor, at, -1);
}

/* To the next empty line that follows some text. */
static gsize
paragraph(const KerfEditor *editor, gsize at, int direction)
{
    const char *text = kerf_editor_text(editor);
    at = skip(editor, at, direction, NEWLINE, TRUE);
    for (gsize next; (next = kerf_editor_step(editor, at, direction)) != at;) {
        at = next;
        if (at > 0 && text[at] == '\n' && text[at - 1] == '\n')
            break;
    }
    return at;
}

/* The start of the line above or below, or `at` if there is none. */
static gsize
other_line(const KerfEditor *editor, gsize at, int direction)
{
    if (direction < 0) {
        gsize start = kerf_editor_line_start(editor, at);
        return start > 0 ? kerf_editor_line_start(editor, start - 1) : at;
    }
    gsize end = kerf_editor_line_end(editor, at);
    return end < kerf_editor_length(editor) ? end + 1 : at;
}

/* One step of a motion that a count repeats. */
static gsize
once(const KerfEditor *editor, gsize at, gunichar key, gunichar argument)
{
    gboolean big = g_unichar_isupper(key == 'g' ? argument : key);
    gsize left = kerf_editor_step(editor, at, -1), right = kerf_editor_step(editor, at, 1);
    switch (key) {
    case 'h':
        return class_at(editor, left, TRUE) == NEWLINE ? at : left;
    case 'l':
        return class_at(editor, at, TRUE) == NEWLINE ? at : right;
    case 'w':
    case 'W':
        return next_word(editor, at, big);
    case 'b':
    case 'B':
        return word_start(editor, at, big);
    case 'e':
    case 'E':
        return MAX(at, kerf_editor_step(editor, word_end(editor, right, big), -1));
    case 'g':
        return previous_word_end(editor, at, big);
    case '{':
    case '}':
        return paragraph(editor, at, key == '{' ? -1 : 1);
    default:
        return other_line(editor, at, key == 'k' || key == '-' ? -1 : 1);
    }
}

static gsize
repeat(const KerfEditor *editor, gsize at, gunichar key, gunichar argument, int times)
{
    for (gsize next; times-- > 0 && (next = once(editor, at, key, argument)) != at;)
        at = next;
    return at;
}

static gboolean
find_in_line(const KerfEditor *editor, KerfViMotion motion, gsize *at)
{
    gunichar way = g_unichar_islower(motion.key) ? 'l' : 'h';
    gboolean before = g_unichar_tolower(motion.key) == 't';
    gsize place = before && motion.again ? once(editor, *at, way, 0) : *at;
    for (int left = MAX(motion.count, 1); left > 0;) {
        gsize next = once(editor, place, way, 0);
        if (next == place)
            return FALSE;
        left -= kerf_editor_character(editor, next) == motion.argument;
        *at = before ? place : next;
        place = next;
    }
    return TRUE;
}

/* Moves `at` to the nearest `wanted` on that side which no `other` pairs with. */
static gboolean
find_unpaired(const KerfEditor *editor, gsize *at, int direction, char wanted, char other)
{
    int depth = 1;
    for (gsize next; depth > 0 && (next = kerf_editor_step(editor, *at, direction)) != *at;) {
        gunichar character = kerf_editor_character(editor, next);
        depth += (character == (gunichar)other) - (character == (gunichar)wanted);
        *at = next;
    }
    return depth == 0;
}

static gboolean
find_partner(const KerfEditor *editor, gsize *at)
{
    for (; class_at(editor, *at, TRUE) != NEWLINE; *at = kerf_editor_step(editor, *at, 1)) {
        gunichar character = kerf_editor_character(editor, *at);
        if (!kerf_vi_is_one_of(character, "()[]{}"))
            continue;
        gsize index = strchr(brackets, (int)character) - brackets;
        return find_unpaired(editor, at, index % 2 ? -1 : 1, brackets[index ^ 1], brackets[index]);
    }
    return FALSE;
}

static gsize
same_column(const KerfEditor *editor, gsize from, gsize line)
{
    for (gsize at = kerf_editor_line_start(editor, from); at < from;) {
        at = kerf_editor_step(editor, at, 1);
        line = once(editor, line, 'l', 0);
    }
    return line;
}

gboolean
kerf_vi_destination(const KerfEditor *editor, KerfViMotion motion, gsize *at)
{
    gsize from = kerf_editor_caret(editor);
    int times = MAX(motion.count, 1);
    gunichar key = motion.key;
    *at = from;
    if (key == '%')
        return find_partner(editor, at);
    if (kerf_vi_is_one_of(key, "fFtT"))
        return find_in_line(editor, motion, at);
    if (kerf_vi_is_one_of(key, "jk+-")) {
        gsize line = repeat(editor, from, key, 0, times);
        *at = kerf_vi_is_one_of(key, "jk") ? same_column(editor, from, line)
                                           : kerf_vi_first_nonblank(editor, line);
        return line != from;
    }
    if (key == 'G' && motion.count == 0)
        *at = kerf_vi_first_nonblank(editor, kerf_editor_length(editor));
    else if (key == 'G' || (key == 'g' && motion.argument == 'g'))
        *at = kerf_vi_first_nonblank(editor, repeat(editor, 0, 'j', 0, times - 1));
    else if (key == '^' || key == '_')
        *at = kerf_vi_first_nonblank(editor,
                                     repeat(editor, from, 'j', 0, key == '_' ? times - 1 : 0));
    else if (key == '0' || key == '|')
        *at = repeat(editor, kerf_editor_line_start(editor, from), 'l', 0,
                     key == '|' ? times - 1 : 0);
    else if (key == '$')
        *at = kerf_editor_line_end(editor, repeat(editor, from, 'j', 0, times - 1));
    else if (kerf_vi_is_one_of(key, "hlwWbBeE{}") ||
             (key == 'g' && kerf_vi_is_one_of(motion.argument, "eE")))
        *at = repeat(editor, from, key, motion.argument, times);
    else
        return FALSE;
    return TRUE;
}

/* Takes the blanks after the range, or if there are none, those before it. */
static void
add_blanks(const KerfEditor *editor, KerfViRange *range)
{
    gsize end = skip(editor, range->end, 1, BLANK, TRUE);
    if (end == range->end)
        range->start = skip(editor, range->start, -1, BLANK, TRUE);
    range->end = end;
}

static gboolean
word_object(const KerfEditor *editor, KerfViMotion object, KerfViRange *range)
{
    gboolean big = object.argument == 'W', around = object.key == 'a';
    Class class = class_at(editor, range->start, big);
    if (class == NEWLINE)
        return FALSE;
    range->start = skip(editor, range->start, -1, class, big);
    for (int left = MAX(object.count, 1); left > 0; left--) {
        if (around)
            range->end = skip(editor, range->end, 1, BLANK, big);
        if (class_at(editor, range->end, big) != NEWLINE)
            range->end = skip(editor, range->end, 1, class_at(editor, range->end, big), big);
    }
    if (around && class != BLANK)
        add_blanks(editor, range);
    return TRUE;
}

/* The pair that holds the caret, or the next on its line. */
static gboolean
quote_object(const KerfEditor *editor, KerfViMotion object, KerfViRange *range)
{
    const char *text = kerf_editor_text(editor);
    gsize caret = range->start, last = kerf_editor_line_end(editor, caret), open = G_MAXSIZE;
    for (gsize at = kerf_editor_line_start(editor, caret); at < last; at++) {
        if (text[at] == '\\') {
            at++;
        } else if (text[at] == (char)object.argument && open == G_MAXSIZE) {
            open = at;
        } else if (text[at] == (char)object.argument && at < caret) {
            open = G_MAXSIZE;
        } else if (text[at] == (char)object.argument) {
            gboolean around = object.key == 'a';
            *range = (KerfViRange){ .start = open + !around, .end = at + around };
            if (around)
                add_blanks(editor, range);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean
bracket_object(const KerfEditor *editor, KerfViMotion object, KerfViRange *range)
{
    int sign = object.argument == 'b' ? '(' : object.argument == 'B' ? '{' : (int)object.argument;
    const char *pair = brackets + (strchr(brackets, sign) - brackets) / 2 * 2;
    gsize open = range->start;
    int outward = MAX(object.count, 1) - (kerf_editor_character(editor, open) == (gunichar)pair[0]);
    while (outward-- > 0)
        if (!find_unpaired(editor, &open, -1, pair[0], pair[1]))
            return FALSE;
    gsize close = open;
    if (!find_unpaired(editor, &close, 1, pair[1], pair[0]))
        return FALSE;
    gboolean around = object.key == 'a';
    *range = (KerfViRange){ .start = open + !around, .end = close + around };
    return TRUE;
}

static gboolean
paragraph_object(const KerfEditor *editor, KerfViMotion object, KerfViRange *range)
{
    const char *text = kerf_editor_text(editor);
    if (class_at(editor, range->start, TRUE) == NEWLINE)
        return FALSE;
    gsize start = paragraph(editor, range->start, -1), end = paragraph(editor, range->start, 1);
    if (object.key == 'a')
        end = skip(editor, end, 1, NEWLINE, TRUE);
    *range =
        (KerfViRange){ skip(editor, start, 1, NEWLINE, TRUE), end - (text[end - 1] == '\n'), TRUE };
    return TRUE;
}

static gboolean
object_range(const KerfEditor *editor, KerfViMotion object, KerfViRange *range)
{
    if (kerf_vi_is_one_of(object.argument, "wW"))
        return word_object(editor, object, range);
    if (kerf_vi_is_one_of(object.argument, "\"'`"))
        return quote_object(editor, object, range);
    if (object.argument == 'p')
        return paragraph_object(editor, object, range);
    return kerf_vi_is_one_of(object.argument, "()[]{}<>bB") &&
           bracket_object(editor, object, range);
}

/* cw spares the blanks after the last word, and no operator takes the newline after it. */
static gsize
words_end(const KerfEditor *editor, gunichar verb, KerfViMotion motion)
{
    gboolean big = motion.key == 'W';
    gsize caret = kerf_editor_caret(editor);
    gsize last = repeat(editor, caret, motion.key, 0, motion.count - 1);
    if (verb == 'c' && class_at(editor, caret, big) >= WORD)
        return word_end(editor, last, big);
    return MIN(next_word(editor, last, big), kerf_editor_line_end(editor, last));
}

gboolean
kerf_vi_range(const KerfEditor *editor, gunichar verb, KerfViMotion motion, KerfViRange *range)
{
    gsize caret = kerf_editor_caret(editor), to;
    *range = (KerfViRange){ .start = caret, .end = caret };
    if (kerf_vi_is_one_of(motion.key, "ia"))
        return object_range(editor, motion, range);
    if (kerf_vi_is_one_of(motion.key, "wW"))
        to = words_end(editor, verb, motion);
    else if (!kerf_vi_destination(editor, motion, &to))
        return FALSE;
    gsize start = MIN(caret, to), end = MAX(caret, to);
    if (kerf_vi_is_one_of(motion.key, "jk+-_G") || (motion.key == 'g' && motion.argument == 'g'))
        *range = (KerfViRange){ kerf_editor_line_start(editor, start),
                                kerf_editor_line_end(editor, end), TRUE };
    else
        *range = (KerfViRange){
            start, kerf_vi_is_one_of(motion.key, "eEftg%") ? once(editor, end, 'l', 0) : end, FALSE
        };
    return TRUE;
}
