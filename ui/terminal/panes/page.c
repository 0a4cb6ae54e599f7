#include "terminal/panes/page.h"

#include "terminal/panes/bars.h"
#include "terminal/widgets/hints.h"

enum { ROWS_FOR_HINTS = 3, ROWS_FOR_FRAME = 8 };

KerfRect
kerf_page_draw(KerfRect screen, const char *title, const KerfLine *hints)
{
    KerfRect area = kerf_rect_inset(screen);
    gboolean framed = screen.height >= ROWS_FOR_FRAME;
    kerf_header_draw(kerf_rect_take_top(&area, framed), title);
    g_autoptr(KerfLine) fitted = kerf_hints_fit(hints, area.width);
    kerf_canvas_line(kerf_rect_take_bottom(&area, screen.height >= ROWS_FOR_HINTS), 0, fitted);
    kerf_canvas_rule(kerf_rect_take_bottom(&area, framed), KERF_STYLE_BORDER);
    return area;
}

void
kerf_page_add_call(KerfLine *hints, const KerfChat *chat)
{
    if (chat->approval.request != NULL)
        kerf_line_add(hints, KERF_STYLE_WARNING | KERF_BOLD, "? kerf needs your answer");
}
