#include "terminal/cells.h"

#include "base/text.h"

#include <wchar.h>

int
kerf_cells_of(gunichar character)
{
    if (character == '\t')
        return KERF_TAB_CELLS;
    if (character < 0x80)
        return 1;
    if (kerf_text_is_hidden(character))
        return g_snprintf(NULL, 0, "<U+%04X>", character);
    int width = wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

int
kerf_cells_count(const char *text, gsize length)
{
    int cells = 0;
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at))
        cells += kerf_cells_of((guchar)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at));
    return cells;
}

gsize
kerf_cells_fit(const char *text, gsize length, int width)
{
    const char *at = text;
    for (; at < text + length; at = g_utf8_next_char(at)) {
        width -= kerf_cells_of(g_utf8_get_char(at));
        if (width < 0)
            break;
    }
    return at - text;
}

gsize
kerf_cells_row(const char *text, gsize length, int width, KerfWrap wrap)
{
    const char *last_break = NULL;
    gboolean seen_word = FALSE;
    int used = 0;
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at)) {
        if (*at == '\n')
            return at + 1 - text;
        int cells = kerf_cells_of(g_utf8_get_char(at));
        if (wrap == KERF_WRAP_WORDS && seen_word) {
            if (*at == ' ') {
                used++;
                continue;
            }
            /* Scripts with wide characters put no spaces between words. */
            if (at[-1] == ' ' || cells == 2)
                last_break = at;
        }
        seen_word |= *at != ' ' && *at != '\t';
        used += cells;
        /* A combining mark stays with its letter, but would be lost on a space that hangs. */
        if (used > width && at > text && (cells > 0 || at[-1] == ' '))
            return (last_break != NULL ? last_break : at) - text;
    }
    return length;
}
