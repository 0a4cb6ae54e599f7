#include "terminal/browser/source.h"

#include "terminal/browser/problems.h"
#include "terminal/highlight.h"

#include <string.h>

enum { FEWEST_DIGITS = 3, LAST_LINE = G_MAXINT / 2, LINES_AHEAD = 50, SHORTEST_MESSAGE = 12 };

struct KerfSource {
    char *text;
    GArray *starts; /* of each line, and of the end */
    KerfHighlight *highlight;
    int first;
    gboolean more;
    int line, top, shift;
    int height, room; /* of the last frame, less the numbers */
    gboolean overflows;
};

KerfSource *
kerf_source_new(void)
{
    KerfSource *source = g_new(KerfSource, 1);
    *source = (KerfSource){ .starts = g_array_new(FALSE, FALSE, sizeof(gsize)),
                            .first = 1,
                            .line = 1,
                            .top = 1,
                            .more = TRUE,
                            .height = 1 };
    g_array_append_vals(source->starts, &(gsize){ 0 }, 1);
    return source;
}

void
kerf_source_free(KerfSource *source)
{
    g_clear_pointer(&source->highlight, kerf_highlight_free);
    g_array_unref(source->starts);
    g_free(source->text);
    g_free(source);
}

static int
last_of(const KerfSource *source)
{
    return source->first + (int)source->starts->len - 2;
}

static gsize
start_of(const KerfSource *source, int line)
{
    return g_array_index(source->starts, gsize, line - source->first);
}

void
kerf_source_set(KerfSource *source, const char *name, const cJSON *part)
{
    g_free(source->text);
    source->text = g_strdup(kerf_json_get_string(part, "text", ""));
    source->first = (int)kerf_json_get_int(part, "first", 1);
    source->more = kerf_json_get_bool(part, "more", FALSE);
    g_array_set_size(source->starts, 1);
    gsize length = 0;
    while (source->text[length] != '\0') {
        if (source->text[length++] == '\n')
            g_array_append_val(source->starts, length);
    }
    g_clear_pointer(&source->highlight, kerf_highlight_free);
    source->highlight = kerf_highlight_new(name, source->text, length, NULL, NULL);
    kerf_source_move(source, 0);
}

int
kerf_source_line(const KerfSource *source)
{
    return source->line;
}

void
kerf_source_move(KerfSource *source, int lines)
{
    gint64 line = MIN((gint64)source->line + lines, source->more ? LAST_LINE : last_of(source));
    source->line = (int)MAX(line, 1);
}

void
kerf_source_centre(KerfSource *source, int line)
{
    kerf_source_move(source, line - source->line);
    source->top = source->line - source->height / 2;
}

void
kerf_source_page(KerfSource *source, int direction)
{
    int lines = direction * MAX(source->height - 1, 1);
    source->top += lines;
    kerf_source_move(source, lines);
}

void
kerf_source_click(KerfSource *source, int row)
{
    if (row >= 0 && row < source->height)
        kerf_source_move(source, source->top + row - source->line);
}

gboolean
kerf_source_pan(KerfSource *source, int direction)
{
    if (direction > 0 ? !source->overflows : source->shift == 0)
        return FALSE;
    source->shift = MAX(source->shift + direction * MAX(source->room / 2, 1), 0);
    return TRUE;
}

gboolean
kerf_source_needs_more(const KerfSource *source)
{
    return (source->first > 1 && source->line < source->first + LINES_AHEAD) ||
           (source->more && source->line > last_of(source) - LINES_AHEAD);
}

char *
kerf_source_text(const KerfSource *source)
{
    if (source->line < source->first || source->line > last_of(source))
        return NULL;
    gsize start = start_of(source, source->line);
    return g_strndup(source->text + start, start_of(source, source->line + 1) - start - 1);
}

static void
add_code(KerfLine *line, const KerfSource *source, int number, KerfStyle tint)
{
    gsize at = start_of(source, number), end = start_of(source, number + 1) - 1;
    if (source->shift > 0)
        at += kerf_cells_fit(source->text + at, end - at, source->shift);
    for (int width = line->width + source->room; at < end && line->width <= width;) {
        gsize run_end;
        KerfStyle style = kerf_highlight_at(source->highlight, at, &run_end);
        run_end = MIN(run_end, end);
        kerf_line_add_len(line, style | tint, source->text + at, run_end - at);
        at = run_end;
    }
}

/* A step scrolls by a step, and a jump puts the cursor in the middle. */
static void
follow_cursor(KerfSource *source)
{
    int last = last_of(source), height = source->height;
    int line = MAX(MIN(source->line, last), source->first);
    if (line < source->top - height / 2 || line >= source->top + height + height / 2)
        source->top = line - height / 2;
    source->top = CLAMP(source->top, line - height + 1, line);
    source->top = MAX(MIN(source->top, last - height + 1), source->first);
}

void
kerf_source_draw(KerfSource *source, const GArray *problems, KerfRect area, gboolean focused)
{
    if (focused)
        kerf_problems_draw(problems, source->line, &area);
    int digits = MAX(g_snprintf(NULL, 0, "%d", last_of(source)), FEWEST_DIGITS);
    source->height = MAX(area.height, 1);
    source->room = area.width - digits - 3;
    source->overflows = FALSE;
    follow_cursor(source);
    for (int row = 0; row < area.height && source->top + row <= last_of(source); row++) {
        int number = source->top + row;
        gboolean current = focused && number == source->line;
        KerfStyle tint = current ? KERF_ON(KERF_STYLE_CURSOR_ROW) : 0;
        g_autoptr(KerfLine) line = kerf_line_new();
        line->fill = KERF_STYLE_TEXT | tint;
        kerf_line_add(line, KERF_STYLE_SELECTED | tint, current ? "▌" : " ");
        const KerfProblem *problem = kerf_problems_at(problems, number);
        KerfStyle margin = problem != NULL ? kerf_problem_style(problem) | KERF_BOLD
                           : current       ? KERF_STYLE_SELECTED
                                           : KERF_STYLE_LINE_NUMBER;
        kerf_line_printf(line, margin | tint, "%*d%s%s", digits, number,
                         problem != NULL ? kerf_problem_mark(problem) : " ",
                         source->shift > 0 ? "…" : " ");
        add_code(line, source, number, tint);
        source->overflows |= line->width > area.width;
        if (problem != NULL && line->width + SHORTEST_MESSAGE <= area.width)
            kerf_line_printf(line, kerf_problem_style(problem) | KERF_ITALIC | tint, "   %s",
                             problem->message);
        kerf_line_clip(line, area.width);
        kerf_canvas_line(area, row, line);
    }
}
