#include "capture.h"

#include <string.h>

struct Capture {
    gsize half;
    GString *head, *tail;
    guint64 total;
};

static gboolean
is_inside_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

Capture *
capture_new(gsize half)
{
    Capture *capture = g_new(Capture, 1);
    *capture = (Capture){ half, g_string_new(NULL), g_string_new(NULL), 0 };
    return capture;
}

void
capture_free(Capture *capture)
{
    g_string_free(capture->head, TRUE);
    g_string_free(capture->tail, TRUE);
    g_free(capture);
}

const char *
capture_tail_of(const GString *text, gsize limit)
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
capture_add(Capture *capture, const char *text, gsize length)
{
    gboolean head_is_open = capture->total == capture->head->len;
    gsize to_head = head_is_open ? MIN(length, capture->half - capture->head->len) : 0;
    while (to_head > 0 && to_head < length && is_inside_character(text[to_head]))
        to_head--;
    capture->total += length;
    g_string_append_len(capture->head, text, to_head);

    /* Trimmed only when it has doubled, so that each byte is moved at most once. */
    GString *tail = g_string_append_len(capture->tail, text + to_head, length - to_head);
    if (tail->len > 2 * capture->half)
        g_string_erase(tail, 0, capture_tail_of(tail, capture->half) - tail->str);
}

char *
capture_text(const Capture *capture)
{
    const char *head = capture->head->str, *tail = capture_tail_of(capture->tail, capture->half);
    guint64 left_out = capture->total - capture->head->len - strlen(tail);
    if (left_out == 0)
        return g_strconcat(head, tail, NULL);
    return g_strdup_printf("%s%s[%" G_GUINT64_FORMAT " bytes were not kept]\n%s", head,
                           g_str_has_suffix(head, "\n") ? "" : "\n", left_out, tail);
}
