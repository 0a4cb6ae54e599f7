#include "progress.h"

#include "console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum { REDRAW_US = 100 * 1000, LONGEST_BAR = 40, USUAL_COLUMNS = 80, AMOUNT_COLUMNS = 30 };

static struct {
    const char *step; /* interned */
    gint64 began, drawn, tenths;
    gboolean on_terminal;
} line;

static glong
columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

static void
append_amount(GString *text, gint64 done, gint64 total)
{
    g_autofree char *part = g_format_size(done);
    g_autofree char *whole = g_format_size(total);
    g_string_append_printf(text, "%3d%%  %s of %s", (int)(done * 100 / total), part, whole);
}

static void
draw(gint64 done, gint64 total)
{
    g_autoptr(GString) text = g_string_append(g_string_new(line.step), "  ");
    glong room = columns() - 1;
    if (total > 0) {
        glong cells = CLAMP(room - (glong)text->len - AMOUNT_COLUMNS, 0, LONGEST_BAR);
        for (glong cell = 0; cell < cells; cell++)
            g_string_append(text, cell < done * cells / total ? "█" : "░");
        append_amount(g_string_append_c(text, ' '), done, total);
    } else {
        g_string_append_printf(text, "%d s", (int)((line.drawn - line.began) / G_USEC_PER_SEC));
    }
    /* A line that wrapped could not be redrawn. */
    if (g_utf8_strlen(text->str, -1) > room)
        g_string_truncate(text, g_utf8_offset_to_pointer(text->str, room) - text->str);
    g_string_prepend(text, CLEAR_LINE);
    kerf_console_bytes(STDERR_FILENO, text->str, text->len);
}

void
kerf_progress_show(const char *step, gint64 done, gint64 total)
{
    gint64 now = g_get_monotonic_time();
    if (g_strcmp0(step, line.step) != 0) {
        line.step = g_intern_string(step);
        line.began = now;
        line.drawn = 0;
        line.tenths = -1;
        line.on_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    }
    done = MIN(done, total);
    gint64 tenths = total > 0 ? done * 10 / total : 0;
    if (line.on_terminal && now - line.drawn >= REDRAW_US) {
        line.drawn = now;
        draw(done, total);
    } else if (!line.on_terminal && tenths != line.tenths) {
        line.tenths = tenths;
        g_autoptr(GString) text = g_string_new(step);
        if (total > 0)
            append_amount(g_string_append_c(text, ' '), done, total);
        kerf_console_note("kerf: %s", text->str);
    }
}

void
kerf_progress_end(void)
{
    if (line.step != NULL && line.on_terminal)
        kerf_console_bytes(STDERR_FILENO, CLEAR_LINE, strlen(CLEAR_LINE));
    line.step = NULL;
}
