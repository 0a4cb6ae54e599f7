#include "terminal/panes/extension_panes.h"

#include "terminal/panes/page.h"
#include "terminal/panes/pager.h"
#include "terminal/widgets/hints.h"

enum { FEWEST_ROWS = 4, SHORTEST_TITLE = 6, HINT_WIDTH = 14 };

typedef struct {
    KerfView view;
    guint shown;
} Reader;

static void
draw_more(KerfRect *area)
{
    g_autoptr(KerfLine) more = kerf_line_of(KERF_STYLE_DETAIL, "…");
    kerf_hint_add_text(more, "/panes", "read all");
    kerf_canvas_line(kerf_rect_take_top(area, 1), 0, more);
}

/* Lays out no more than it shows. Takes up to `limit` rows, of which the last is blank. */
static void
draw_pane(const KerfExtensionView *view, KerfRect *area, int limit)
{
    KerfItem *item = kerf_transcript_item(view->pane, 0);
    guint room = limit - 2, parts = kerf_item_count_parts(item);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint part = 1; part < parts && rows->len <= room; part++)
        g_ptr_array_extend(rows, (GPtrArray *)kerf_item_part(item, part, area->width), NULL, NULL);
    gboolean cut = rows->len > room;

    g_autoptr(KerfLine) heading = kerf_line_of(KERF_STYLE_HEADING, view->title);
    kerf_line_clip(heading, area->width);
    kerf_canvas_line(kerf_rect_take_top(area, 1), 0, heading);
    kerf_canvas_lines(kerf_rect_take_top(area, (int)(cut ? room - 1 : rows->len)), rows);
    if (cut)
        draw_more(area);
    kerf_rect_take_top(area, 1);
}

void
kerf_extension_panes_draw(const KerfExtensions *extensions, KerfRect *area, int limit)
{
    int count = (int)kerf_extensions_count_panes(extensions), end = area->y + limit;
    for (int i = 0; i < count; i++) {
        int left = end - area->y;
        if (left < FEWEST_ROWS) {
            draw_more(area);
            return;
        }
        draw_pane(kerf_extensions_pane(extensions, i), area, MAX(left / (count - i), FEWEST_ROWS));
    }
}

void
kerf_extension_panes_add_hint(const KerfExtensions *extensions, KerfLine *line, int room)
{
    const KerfExtensionView *first = kerf_extensions_pane(extensions, 0);
    if (first == NULL || room < SHORTEST_TITLE + HINT_WIDTH)
        return;
    kerf_line_add(line, KERF_STYLE_TEXT, first->title);
    kerf_line_clip(line, room - HINT_WIDTH);
    kerf_hint_add_text(line, "/panes", "read");
}

/* NULL if none is left. */
static const KerfExtensionView *
shown_pane(Reader *reader)
{
    const KerfExtensions *extensions = &reader->view.app->chat->extensions;
    if (reader->shown >= kerf_extensions_count_panes(extensions))
        reader->shown = 0;
    return kerf_extensions_pane(extensions, reader->shown);
}

static void
draw(KerfView *view, KerfRect screen)
{
    const KerfExtensionView *pane = shown_pane((Reader *)view);
    g_autoptr(KerfLine) hints = kerf_line_new();
    kerf_page_add_call(hints, view->app->chat);
    kerf_hint_add(hints, KERF_ACTION_CANCEL, "close");
    if (kerf_extensions_count_panes(&view->app->chat->extensions) > 1)
        kerf_hint_add(hints, KERF_ACTION_NEXT_PANE, "next pane");
    kerf_hint_add_pair(hints, KERF_ACTION_PREVIOUS, KERF_ACTION_NEXT, "scroll");
    KerfRect area = kerf_page_draw(screen, pane != NULL ? pane->title : "No panes", hints);
    if (pane != NULL)
        kerf_transcript_draw(pane->pane, area);
}

static void
show(Reader *reader, guint index)
{
    reader->shown = index;
    kerf_transcript_act(shown_pane(reader)->pane, KERF_ACTION_SCROLL_TOP);
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    Reader *reader = (Reader *)view;
    const KerfExtensionView *pane = shown_pane(reader);
    if (pane == NULL)
        return FALSE;
    if (kerf_action_for(KERF_SCOPE_EXTENSIONS, input->key) != KERF_ACTION_NEXT_PANE)
        return kerf_pager_scroll(pane->pane, input->key);
    show(reader, reader->shown + 1);
    return TRUE;
}

void
kerf_extension_panes_open(KerfApp *app)
{
    static const KerfViewOps ops = { .draw = draw, .input = input };
    if (kerf_extensions_count_panes(&app->chat->extensions) == 0)
        kerf_app_flash(app, "No extension shows a pane.");
    else
        show(kerf_view_open(app, &ops, sizeof(Reader)), 0);
}
