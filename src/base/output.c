#include "base/output.h"

#include "base/cleaner.h"
#include "base/clipping.h"

enum {
    FRAME_US = 16 * 1000,
    LIVE_BYTES = 8 * 1024,
    BOTH_HALF = 512 * 1024,
    /* The separate streams go into the session's journal with every call. */
    STREAM_HALF = 16 * 1024,
    CHANNELS = KERF_OUTPUT_ERR + 1,
};

struct KerfOutput {
    KerfShowFunc show;
    gpointer data;
    KerfCleaner *cleaners[CHANNELS];
    KerfClipping *clippings[CHANNELS];
    GString *piece;
    gint64 newlines;
    gboolean mid_line; /* the text of both streams does not end with a newline */

    GString *unshown;
    gboolean changed, showing_unfinished;
    int latest_channel;
    gint64 shown_at;
};

KerfOutput *
kerf_output_new(KerfShowFunc show, gpointer data)
{
    KerfOutput *output = g_new0(KerfOutput, 1);
    output->show = show;
    output->data = data;
    kerf_output_forget(output);
    for (int channel = KERF_OUTPUT_OUT; channel < CHANNELS; channel++)
        output->cleaners[channel] = kerf_cleaner_new();
    output->piece = g_string_new(NULL);
    output->unshown = g_string_new(NULL);
    output->latest_channel = KERF_OUTPUT_OUT;
    return output;
}

void
kerf_output_free(KerfOutput *output)
{
    for (int channel = 0; channel < CHANNELS; channel++) {
        kerf_cleaner_free(output->cleaners[channel]);
        kerf_clipping_free(output->clippings[channel]);
    }
    g_string_free(output->piece, TRUE);
    g_string_free(output->unshown, TRUE);
    g_free(output);
}

static void
add_to_both(KerfOutput *output, const char *text, gsize length)
{
    kerf_clipping_add(output->clippings[KERF_OUTPUT_BOTH], text, length);
    for (gsize i = 0; i < length; i++)
        output->newlines += text[i] == '\n';
    output->mid_line = text[length - 1] != '\n';

    GString *unshown = g_string_append_len(output->unshown, text, length);
    g_string_erase(unshown, 0, kerf_clipping_tail_of(unshown, LIVE_BYTES) - unshown->str);
    output->changed = TRUE;
}

static void
keep_piece(KerfOutput *output, int channel)
{
    GString *piece = output->piece;
    if (piece->len > 0) {
        kerf_clipping_add(output->clippings[channel], piece->str, piece->len);
        add_to_both(output, piece->str, piece->len);
    }
    g_string_truncate(piece, 0);
}

/* An unfinished line is shown too, and is written over the next time. */
static void
show(KerfOutput *output)
{
    g_autoptr(GString) text = g_string_new(output->showing_unfinished ? "\r" : "");
    g_string_append(text, output->unshown->str);
    gsize finished = text->len;
    kerf_cleaner_peek(output->cleaners[output->latest_channel], text);
    output->showing_unfinished = text->len > finished;
    output->changed = FALSE;
    output->shown_at = g_get_monotonic_time();
    g_string_truncate(output->unshown, 0);
    if (text->len > 0)
        output->show(text->str, output->data);
}

int
kerf_output_receive(int channel, const char *bytes, size_t length, void *data)
{
    KerfOutput *output = data;
    if (length > 0) {
        kerf_cleaner_feed(output->cleaners[channel], bytes, length, output->piece);
        keep_piece(output, channel);
        output->latest_channel = channel;
        output->changed = TRUE;
    }
    if (output->changed && (length == 0 || g_get_monotonic_time() - output->shown_at >= FRAME_US))
        show(output);
    return TRUE;
}

void
kerf_output_finish(KerfOutput *output)
{
    for (int channel = KERF_OUTPUT_OUT; channel < CHANNELS; channel++) {
        kerf_cleaner_finish(output->cleaners[channel], output->piece);
        if (channel == KERF_OUTPUT_ERR && output->piece->len > 0 && output->mid_line)
            add_to_both(output, "\n", 1);
        keep_piece(output, channel);
    }
    if (output->changed)
        show(output);
}

char *
kerf_output_text(const KerfOutput *output, int channel)
{
    return kerf_clipping_text(output->clippings[channel]);
}

gint64
kerf_output_lines(const KerfOutput *output)
{
    return output->newlines + output->mid_line;
}

char *
kerf_output_unfinished(const KerfOutput *output)
{
    GString *text = g_string_new(NULL);
    kerf_cleaner_peek(output->cleaners[output->latest_channel], text);
    return g_string_free(text, FALSE);
}

void
kerf_output_forget(KerfOutput *output)
{
    for (int channel = 0; channel < CHANNELS; channel++) {
        g_clear_pointer(&output->clippings[channel], kerf_clipping_free);
        output->clippings[channel] =
            kerf_clipping_new(channel == KERF_OUTPUT_BOTH ? BOTH_HALF : STREAM_HALF);
    }
}
