#include "terminal/backdrop.h"

#include "terminal/decoder.h"
#include "terminal/style.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

/* Not all terminals answer OSC 11. All tell their attributes, and answers come in order. */
#define QUESTION "\033]11;?\033\\\033[c"
#define COLOUR_ANSWER "\033]11;rgb"
#define LAST_ANSWER "\033[?"

enum { LONGEST_WAIT = G_TIME_SPAN_SECOND };

static gint64 due_by;

int
kerf_backdrop_patience(void)
{
    return due_by == 0 ? 0 : (int)(MAX(due_by - g_get_monotonic_time(), 0) / 1000);
}

const char *
kerf_backdrop_ask(void)
{
    if (!kerf_style_needs_backdrop() || kerf_backdrop_patience() > 0)
        return NULL;
    due_by = g_get_monotonic_time() + LONGEST_WAIT;
    return QUESTION;
}

/* After "rgb" or "rgba": a colon, then parts of one to four digits between slashes. */
static void
read_colour(const char *text)
{
    const char *at = strchr(text, ':');
    KerfColour colour = KERF_RGB;
    for (int shift = 16; shift >= 0; shift -= 8) {
        gsize digits = at != NULL && *at != '\0' ? strspn(++at, G_CSET_DIGITS "abcdefABCDEF") : 0;
        if (digits < 1 || digits > 4)
            return;
        guint64 most = (1U << 4 * digits) - 1;
        colour |= (int)((MIN(g_ascii_strtoull(at, NULL, 16), most) * 255 + most / 2) / most)
                  << shift;
        at += digits;
    }
    kerf_style_set_backdrop(colour);
}

void
kerf_backdrop_take_reply(const char *bytes, gsize length, G_GNUC_UNUSED gpointer unused)
{
    g_autofree char *reply = g_strndup(bytes, length);
    if (g_str_has_prefix(reply, COLOUR_ANSWER))
        read_colour(reply);
    else if (g_str_has_prefix(reply, LAST_ANSWER) && g_str_has_suffix(reply, "c"))
        due_by = 0;
}

static void
drop_input(G_GNUC_UNUSED const KerfInput *input, G_GNUC_UNUSED gpointer unused)
{
}

void
kerf_backdrop_settle(int fd)
{
    g_autoptr(KerfDecoder) decoder = kerf_decoder_new(drop_input, NULL);
    kerf_decoder_set_reply_func(decoder, kerf_backdrop_take_reply);
    /* A byte at a time, to leave what is typed after the answer. */
    char byte;
    while (kerf_backdrop_patience() > 0 &&
           TEMP_FAILURE_RETRY(
               poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, kerf_backdrop_patience())) > 0 &&
           read(fd, &byte, 1) == 1)
        kerf_decoder_feed(decoder, &byte, 1);
    due_by = 0;
}
