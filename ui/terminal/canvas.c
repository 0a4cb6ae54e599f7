#include "terminal/canvas.h"

#include <curses.h>

enum { NARROWEST_WITH_MARGINS = 24, GAP = 2 };

static struct {
    gboolean shown;
    int x, y;
} caret;

typedef struct {
    attr_t attributes;
    int pair;
} Pen;

KerfRect
kerf_rect_take_top(KerfRect *area, int rows)
{
    KerfRect taken = *area;
    taken.height = CLAMP(rows, 0, area->height);
    area->y += taken.height;
    area->height -= taken.height;
    return taken;
}

KerfRect
kerf_rect_take_bottom(KerfRect *area, int rows)
{
    KerfRect taken = *area;
    taken.height = CLAMP(rows, 0, area->height);
    area->height -= taken.height;
    taken.y += area->height;
    return taken;
}

KerfRect
kerf_rect_take_left(KerfRect *area, int columns)
{
    KerfRect taken = *area;
    taken.width = CLAMP(columns, 0, area->width);
    area->x += taken.width;
    area->width -= taken.width;
    return taken;
}

KerfRect
kerf_rect_inset(KerfRect area)
{
    if (area.width >= NARROWEST_WITH_MARGINS) {
        area.x += 1;
        area.width -= 2;
    }
    return area;
}

static Pen
pen_for(KerfStyle style)
{
    KerfLook look = kerf_style_look(style);
    Pen pen = { .attributes = (look.flags & KERF_BOLD ? A_BOLD : 0) |
                              (look.flags & KERF_DIM ? A_DIM : 0) |
                              (look.flags & KERF_ITALIC ? A_ITALIC : 0) |
                              (look.flags & KERF_UNDERLINE ? A_UNDERLINE : 0) |
                              (look.flags & KERF_REVERSE ? A_REVERSE : 0) };
    /* COLORS is 0 on a screen without colour. */
    if (COLORS > 0 &&
        (look.foreground != KERF_COLOUR_DEFAULT || look.background != KERF_COLOUR_DEFAULT)) {
        int pair = alloc_pair(look.foreground, look.background);
        pen.pair = MAX(pair, 0);
    }
    return pen;
}

static void
set_cell(cchar_t *cell, const wchar_t *characters, Pen pen)
{
    setcchar(cell, characters, pen.attributes, 0, &pen.pair);
}

KerfRect
kerf_canvas_begin(void)
{
    cchar_t blank;
    set_cell(&blank, L" ", (Pen){ .pair = pen_for(KERF_STYLE_TEXT).pair });
    bkgrndset(&blank);
    erase();
    caret.shown = FALSE;
    return (KerfRect){ 0, 0, COLS, LINES };
}

void
kerf_canvas_end(void)
{
    if (caret.shown)
        move(caret.y, caret.x);
    else
        curs_set(0);
    refresh();
    if (caret.shown)
        curs_set(1);
}

/* Reads one character and the marks on it. Returns its width. */
static int
read_cluster(const char **at, const char *end, wchar_t cluster[CCHARW_MAX + 1])
{
    int count = 0, width = kerf_cells_of(g_utf8_get_char(*at));
    do {
        if (count < CCHARW_MAX)
            cluster[count++] = (wchar_t)g_utf8_get_char(*at);
        *at = g_utf8_next_char(*at);
    } while (*at < end && (guchar) * *at >= 0x80 && kerf_cells_of(g_utf8_get_char(*at)) == 0);
    cluster[count] = L'\0';
    return width;
}

void
kerf_canvas_line(KerfRect area, int row, const KerfLine *line)
{
    if (row < 0 || row >= area.height || area.width <= 0)
        return;
    cchar_t cell;
    set_cell(&cell, L" ", pen_for(line->fill));
    mvhline_set(area.y + row, area.x, &cell, area.width);

    const char *at = line->text->str, *end = at + line->text->len;
    int column = 0;
    for (guint i = 0; i < line->spans->len; i++) {
        const KerfSpan *span = &g_array_index(line->spans, KerfSpan, i);
        Pen pen = pen_for(span->style);
        while (at < line->text->str + span->end) {
            wchar_t cluster[CCHARW_MAX + 1];
            int width = read_cluster(&at, end, cluster);
            if (column + width > area.width)
                return;
            if (width == 0)
                continue;
            set_cell(&cell, cluster, pen);
            mvadd_wch(area.y + row, area.x + column, &cell);
            column += width;
        }
    }
}

void
kerf_canvas_lines(KerfRect area, const GPtrArray *lines)
{
    for (int row = 0; row < MIN(area.height, (int)lines->len); row++)
        kerf_canvas_line(area, row, lines->pdata[row]);
}

void
kerf_canvas_ends(KerfRect area, const KerfLine *left, const KerfLine *right)
{
    g_autoptr(KerfLine) both = kerf_line_new();
    both->fill = left->fill;
    kerf_line_append(both, left);
    if (left->width + GAP + right->width <= area.width) {
        kerf_line_pad(both, area.width - right->width);
        kerf_line_append(both, right);
    }
    kerf_line_clip(both, area.width);
    kerf_canvas_line(area, 0, both);
}

void
kerf_canvas_rule(KerfRect area, KerfStyle style)
{
    if (area.height <= 0 || area.width <= 0)
        return;
    cchar_t cell;
    set_cell(&cell, L"─", pen_for(style));
    mvhline_set(area.y, area.x, &cell, area.width);
}

void
kerf_canvas_divider(KerfRect area, KerfStyle style)
{
    if (area.height <= 0 || area.width <= 0)
        return;
    cchar_t cell;
    set_cell(&cell, L"│", pen_for(style));
    mvvline_set(area.y, area.x, &cell, area.height);
}

void
kerf_canvas_caret(KerfRect area, int row, int column)
{
    caret.shown = row >= 0 && row < area.height && area.width > 0;
    caret.x = area.x + MIN(column, area.width - 1);
    caret.y = area.y + row;
}

void
kerf_canvas_hide_caret(void)
{
    caret.shown = FALSE;
}
