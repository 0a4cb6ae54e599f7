#include "output.h"

#include "base/json.h"
#include "capture.h"
#include "cleaner.h"

enum {
    FRAME_US = 16 * 1000,
    LIVE_BYTES = 8 * 1024,
    BOTH_HALF = 512 * 1024,
    /* The separate streams go into the session's journal with every call. */
    STREAM_HALF = 16 * 1024,
    CHANNELS = KERF_CHANNEL_ERR + 1,
};

struct Output {
    KerfCall *call;
    Cleaner *cleaners[CHANNELS];
    Capture *captures[CHANNELS];
    GString *piece;
    gint64 newlines;
    gboolean mid_line; /* the text of both streams does not end with a newline */

    GString *unshown;
    gboolean changed, showing_unfinished;
    int latest_channel;
    gint64 shown_at;
};

Output *
output_new(KerfCall *call)
{
    Output *output = g_new0(Output, 1);
    output->call = call;
    output->captures[OUTPUT_BOTH] = capture_new(BOTH_HALF);
    for (int channel = KERF_CHANNEL_OUT; channel < CHANNELS; channel++) {
        output->cleaners[channel] = cleaner_new();
        output->captures[channel] = capture_new(STREAM_HALF);
    }
    output->piece = g_string_new(NULL);
    output->unshown = g_string_new(NULL);
    output->latest_channel = KERF_CHANNEL_OUT;
    return output;
}

void
output_free(Output *output)
{
    for (int channel = 0; channel < CHANNELS; channel++) {
        cleaner_free(output->cleaners[channel]);
        capture_free(output->captures[channel]);
    }
    g_string_free(output->piece, TRUE);
    g_string_free(output->unshown, TRUE);
    g_free(output);
}

static void
add_to_both(Output *output, const char *text, gsize length)
{
    capture_add(output->captures[OUTPUT_BOTH], text, length);
    for (gsize i = 0; i < length; i++)
        output->newlines += text[i] == '\n';
    output->mid_line = text[length - 1] != '\n';

    GString *unshown = g_string_append_len(output->unshown, text, length);
    g_string_erase(unshown, 0, capture_tail_of(unshown, LIVE_BYTES) - unshown->str);
    output->changed = TRUE;
}

static void
keep_piece(Output *output, int channel)
{
    GString *piece = output->piece;
    if (piece->len > 0) {
        capture_add(output->captures[channel], piece->str, piece->len);
        add_to_both(output, piece->str, piece->len);
    }
    g_string_truncate(piece, 0);
}

/* An unfinished line is shown too, and is written over the next time. */
static void
show(Output *output)
{
    g_autoptr(GString) text = g_string_new(output->showing_unfinished ? "\r" : "");
    g_string_append(text, output->unshown->str);
    gsize finished = text->len;
    cleaner_peek(output->cleaners[output->latest_channel], text);
    output->showing_unfinished = text->len > finished;
    output->changed = FALSE;
    output->shown_at = g_get_monotonic_time();
    g_string_truncate(output->unshown, 0);
    if (text->len > 0) {
        cJSON *params = kerf_json_object("text", kerf_json_string(text->str), NULL);
        cJSON_Delete(kerf_call_request(output->call, "call.progress", params, NULL));
    }
}

int
output_receive(int channel, const char *bytes, size_t length, void *data)
{
    Output *output = data;
    if (length > 0) {
        cleaner_feed(output->cleaners[channel], bytes, length, output->piece);
        keep_piece(output, channel);
        output->latest_channel = channel;
        output->changed = TRUE;
    }
    if (output->changed && (length == 0 || g_get_monotonic_time() - output->shown_at >= FRAME_US))
        show(output);
    return TRUE;
}

void
output_finish(Output *output)
{
    for (int channel = KERF_CHANNEL_OUT; channel < CHANNELS; channel++) {
        cleaner_finish(output->cleaners[channel], output->piece);
        if (channel == KERF_CHANNEL_ERR && output->piece->len > 0 && output->mid_line)
            add_to_both(output, "\n", 1);
        keep_piece(output, channel);
    }
    if (output->changed)
        show(output);
}

char *
output_text(const Output *output, int channel)
{
    return capture_text(output->captures[channel]);
}

gint64
output_lines(const Output *output)
{
    return output->newlines + output->mid_line;
}
