#include "base/clipping.h"

#include <string.h>

struct KerfClipping {
    gsize half;
    GString *head, *tail;
    guint64 total;
};

static gboolean
is_inside_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

KerfClipping *
kerf_clipping_new(gsize half)
{
    KerfClipping *clipping = g_new(KerfClipping, 1);
    *clipping = (KerfClipping){ half, g_string_new(NULL), g_string_new(NULL), 0 };
    return clipping;
}

void
kerf_clipping_free(KerfClipping *clipping)
{
    g_string_free(clipping->head, TRUE);
    g_string_free(clipping->tail, TRUE);
    g_free(clipping);
}

const char *
kerf_clipping_tail_of(const GString *text, gsize limit)
{
    if (text->len <= limit)
        return text->str;
    const char *start = text->str + text->len - limit;
    const char *newline = memchr(start - 1, '\n', limit / 2);
    if (newline != NULL)
        return newline + 1;
    while (is_inside_character(*start))
        start++;
    return start;
}

void
kerf_clipping_add(KerfClipping *clipping, const char *text, gsize length)
{
    gboolean head_is_open = clipping->total == clipping->head->len;
    gsize to_head = head_is_open ? MIN(length, clipping->half - clipping->head->len) : 0;
    while (to_head > 0 && to_head < length && is_inside_character(text[to_head]))
        to_head--;
    clipping->total += length;
    g_string_append_len(clipping->head, text, to_head);

    /* Trimmed only when it has doubled, so that each byte is moved at most once. */
    GString *tail = g_string_append_len(clipping->tail, text + to_head, length - to_head);
    if (tail->len > 2 * clipping->half)
        g_string_erase(tail, 0, kerf_clipping_tail_of(tail, clipping->half) - tail->str);
}

char *
kerf_clipping_text(const KerfClipping *clipping)
{
    const char *head = clipping->head->str,
               *tail = kerf_clipping_tail_of(clipping->tail, clipping->half);
    guint64 left_out = clipping->total - clipping->head->len - strlen(tail);
    if (left_out == 0)
        return g_strconcat(head, tail, NULL);
    return g_strdup_printf("%s%s[%" G_GUINT64_FORMAT " bytes were not kept]\n%s", head,
                           g_str_has_suffix(head, "\n") ? "" : "\n", left_out, tail);
}
