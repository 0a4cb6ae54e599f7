#include "base/cleaner.h"

#include "base/text.h"

#include <string.h>

enum { ESCAPE = 0x1B, DELETE = 0x7F, LAST_C1 = 0x9F, MAX_COLUMN = 500 };

typedef enum {
    IN_TEXT,
    IN_ESCAPE,
    IN_ESCAPE_TAIL, /* ESC ( B */
    IN_CSI,         /* ESC [ 31 m */
    IN_STRING,      /* ESC ] title BEL */
} State;

struct KerfCleaner {
    State state;
    guint parameter;

    char partial[4]; /* the start of a character */
    gsize n_partial;

    gunichar line[KERF_CLEANER_LINE_CHARACTERS];
    guint length, cursor;
};

KerfCleaner *
kerf_cleaner_new(void)
{
    return g_new0(KerfCleaner, 1);
}

void
kerf_cleaner_free(KerfCleaner *cleaner)
{
    g_free(cleaner);
}

void
kerf_cleaner_peek(const KerfCleaner *cleaner, GString *out)
{
    for (guint i = 0; i < cleaner->length; i++) {
        if (cleaner->line[i] < DELETE)
            g_string_append_c(out, (char)cleaner->line[i]);
        else
            g_string_append_unichar(out, cleaner->line[i]);
    }
}

static void
give_out_line(KerfCleaner *cleaner, GString *out)
{
    kerf_cleaner_peek(cleaner, out);
    cleaner->length = cleaner->cursor = 0;
}

static void
put(KerfCleaner *cleaner, gunichar character, GString *out)
{
    if (cleaner->cursor == KERF_CLEANER_LINE_CHARACTERS)
        give_out_line(cleaner, out);
    while (cleaner->length < cleaner->cursor)
        cleaner->line[cleaner->length++] = ' ';
    cleaner->line[cleaner->cursor++] = character;
    cleaner->length = MAX(cleaner->length, cleaner->cursor);
}

static void
put_partial_as_invalid(KerfCleaner *cleaner, GString *out)
{
    g_autofree char *spelled = kerf_text_from_bytes(cleaner->partial, cleaner->n_partial);
    cleaner->n_partial = 0;
    for (const char *at = spelled; *at != '\0'; at++)
        put(cleaner, (guchar)*at, out);
}

/* NUL comes this way too, so that it is spelled out like any byte that is not text. */
static void
take_character_byte(KerfCleaner *cleaner, guchar byte, GString *out)
{
    cleaner->partial[cleaner->n_partial++] = (char)byte;
    gsize wanted = MIN(g_utf8_skip[(guchar)cleaner->partial[0]], 4);
    if (cleaner->n_partial < wanted)
        return;
    if (!g_utf8_validate_len(cleaner->partial, wanted, NULL)) {
        put_partial_as_invalid(cleaner, out);
        return;
    }
    gunichar character = g_utf8_get_char(cleaner->partial);
    cleaner->n_partial = 0;
    if (character > LAST_C1)
        put(cleaner, character, out);
}

static void
take_text(KerfCleaner *cleaner, guchar byte, GString *out)
{
    if (cleaner->n_partial > 0 && (byte & 0xC0) != 0x80)
        put_partial_as_invalid(cleaner, out);
    if (byte > DELETE || byte == '\0') {
        take_character_byte(cleaner, byte, out);
    } else if ((byte >= ' ' && byte != DELETE) || byte == '\t') {
        put(cleaner, byte, out);
    } else if (byte == '\n') {
        give_out_line(cleaner, out);
        g_string_append_c(out, '\n');
    } else if (byte == '\r') {
        cleaner->cursor = 0;
    } else if (byte == '\b' && cleaner->cursor > 0) {
        cleaner->cursor--;
    } else if (byte == ESCAPE) {
        cleaner->state = IN_ESCAPE;
    }
}

static void
erase_in_line(KerfCleaner *cleaner)
{
    if (cleaner->parameter == 0) {
        cleaner->length = MIN(cleaner->length, cleaner->cursor);
    } else if (cleaner->parameter == 1 && cleaner->cursor + 1 < cleaner->length) {
        for (guint i = 0; i <= cleaner->cursor; i++)
            cleaner->line[i] = ' ';
    } else {
        cleaner->length = 0;
    }
}

/* Only moves within the line count: earlier lines have been given out. */
static void
obey(KerfCleaner *cleaner, guchar command)
{
    guint count = MAX(cleaner->parameter, 1);
    if (command == 'K')
        erase_in_line(cleaner);
    else if (command == 'G')
        cleaner->cursor = count - 1;
    else if (command == 'C')
        cleaner->cursor = MIN(cleaner->cursor + count, KERF_CLEANER_LINE_CHARACTERS);
    else if (command == 'D')
        cleaner->cursor -= MIN(count, cleaner->cursor);
}

static State
after_escape(guchar byte)
{
    if (byte == '[')
        return IN_CSI;
    if (strchr("]PX^_", byte) != NULL)
        return IN_STRING;
    return byte < '0' ? IN_ESCAPE_TAIL : IN_TEXT;
}

/* `byte` is printable ASCII. */
static void
take_sequence(KerfCleaner *cleaner, guchar byte)
{
    if (cleaner->state == IN_ESCAPE) {
        cleaner->state = after_escape(byte);
        cleaner->parameter = 0;
    } else if (cleaner->state == IN_ESCAPE_TAIL) {
        cleaner->state = byte < '0' ? IN_ESCAPE_TAIL : IN_TEXT;
    } else if (g_ascii_isdigit(byte)) {
        cleaner->parameter = MIN(cleaner->parameter * 10 + (byte - '0'), MAX_COLUMN);
    } else if (byte >= '@') {
        obey(cleaner, byte);
        cleaner->state = IN_TEXT;
    }
}

void
kerf_cleaner_feed(KerfCleaner *cleaner, const char *bytes, gsize length, GString *out)
{
    for (gsize i = 0; i < length; i++) {
        guchar byte = bytes[i];
        /* A newline ends any sequence, so that a broken one cannot swallow the rest. */
        if (cleaner->state == IN_STRING && byte != '\a' && byte != ESCAPE && byte != '\n')
            continue;
        if (cleaner->state != IN_TEXT && byte >= ' ' && byte < DELETE) {
            take_sequence(cleaner, byte);
        } else {
            cleaner->state = IN_TEXT;
            take_text(cleaner, byte, out);
        }
    }
}

void
kerf_cleaner_finish(KerfCleaner *cleaner, GString *out)
{
    put_partial_as_invalid(cleaner, out);
    give_out_line(cleaner, out);
}
