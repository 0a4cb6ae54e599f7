#include "terminal/panes/side.h"

#include "terminal/widgets/hints.h"

enum { NARROWEST_AREA = 108, NARROWEST = 30, WIDEST = 44 };

static KerfStyle
style_of(char mark)
{
    return mark == 'A' ? KERF_STYLE_ADDED : mark == 'D' ? KERF_STYLE_REMOVED : KERF_STYLE_MODIFIED;
}

static KerfLine *
counts_of(gint64 added, gint64 removed)
{
    KerfLine *line = kerf_line_new();
    if (added > 0)
        kerf_line_printf(line, KERF_STYLE_ADDED, "+%" G_GINT64_FORMAT, added);
    if (removed > 0)
        kerf_line_printf(line, KERF_STYLE_REMOVED, "%s-%" G_GINT64_FORMAT, added > 0 ? " " : "",
                         removed);
    return line;
}

/* Folders give way from the front, since the name says most. */
static KerfLine *
name_of(const KerfChangedFile *file, int room)
{
    KerfLine *line = kerf_line_new();
    kerf_line_printf(line, style_of(file->mark), "%c ", file->mark);
    kerf_hint_add_path(line, file->path, KERF_STYLE_TEXT, room);
    return line;
}

static void
draw_files(KerfRect area, GTree *files)
{
    int left = g_tree_nnodes(files);
    g_autoptr(KerfLine) heading = kerf_line_of(KERF_STYLE_HEADING, "Changed");
    kerf_line_printf(heading, KERF_STYLE_DETAIL, "  %d", left);
    kerf_canvas_line(kerf_rect_take_top(&area, 1), 0, heading);

    for (GTreeNode *node = g_tree_node_first(files); node != NULL && area.height > (left > 1);
         node = g_tree_node_next(node), left--) {
        const KerfChangedFile *file = g_tree_node_value(node);
        g_autoptr(KerfLine) counts = counts_of(file->added, file->removed);
        g_autoptr(KerfLine) name = name_of(file, area.width - counts->width - 2);
        kerf_canvas_ends(kerf_rect_take_top(&area, 1), name, counts);
    }
    if (left > 0) {
        g_autoptr(KerfLine) more = kerf_line_new();
        kerf_line_printf(more, KERF_STYLE_DETAIL, "and %d more", left);
        kerf_canvas_line(area, 0, more);
    }
}

KerfRect
kerf_side_draw(KerfRect area, const KerfChat *chat)
{
    GTree *files = chat->tally.files;
    if (area.width < NARROWEST_AREA || files == NULL || g_tree_nnodes(files) == 0)
        return area;
    KerfRect rest =
        kerf_rect_take_left(&area, area.width - CLAMP(area.width / 5, NARROWEST, WIDEST));
    kerf_rect_take_left(&area, 1);
    kerf_canvas_divider(kerf_rect_take_left(&area, 2), KERF_STYLE_BORDER);
    draw_files(area, files);
    return rest;
}
