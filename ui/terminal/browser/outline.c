#include "terminal/browser/outline.h"

#include "base/fuzzy.h"

enum { INDENT = 2, DEEPEST = 6, COLUMNS_FOR_KINDS = 30 };

typedef struct {
    const KerfSymbol *symbol;
    int score;
} Row;

KerfOutline *
kerf_outline_new(const KerfDescription *description)
{
    KerfOutline *outline = g_new(KerfOutline, 1);
    *outline = (KerfOutline){ description, .rows = g_array_new(FALSE, FALSE, sizeof(Row)) };
    return outline;
}

void
kerf_outline_free(KerfOutline *outline)
{
    g_array_unref(outline->rows);
    g_free(outline->pattern);
    g_free(outline);
}

static const KerfSymbol *
symbol_at(const KerfOutline *outline, int index)
{
    return g_array_index(outline->rows, Row, index).symbol;
}

static int
compare_rows(gconstpointer a, gconstpointer b)
{
    return ((const Row *)b)->score - ((const Row *)a)->score;
}

static void
make_rows(KerfOutline *outline, const char *pattern)
{
    const GArray *symbols = outline->description->symbols;
    g_free(outline->pattern);
    outline->pattern = g_strdup(pattern);
    outline->version = outline->description->version;
    outline->least_depth = G_MAXINT;
    g_array_set_size(outline->rows, 0);
    for (guint i = 0; i < symbols->len; i++) {
        const KerfSymbol *symbol = &g_array_index(symbols, KerfSymbol, i);
        Row row = { symbol, *pattern != '\0' ? kerf_fuzzy_score(pattern, symbol->name) : 1 };
        if (row.score > 0)
            g_array_append_val(outline->rows, row);
        outline->least_depth = MIN(outline->least_depth, symbol->depth);
    }
    g_array_sort(outline->rows, compare_rows);
    outline->list.count = (int)outline->rows->len;
}

gboolean
kerf_outline_update(KerfOutline *outline, const char *pattern, int line)
{
    KerfList *list = &outline->list;
    gboolean retyped = g_strcmp0(pattern, outline->pattern) != 0;
    gboolean restarts = retyped || list->count == 0;
    if (retyped || outline->version != outline->description->version) {
        make_rows(outline, pattern);
        kerf_outline_move(outline, restarts ? -list->selected : 0);
    }
    if (*pattern != '\0')
        return restarts && list->count > 0;
    /* Several symbols may share a line. */
    if (kerf_outline_line(outline) != line) {
        list->selected = 0;
        while (list->selected + 1 < list->count &&
               symbol_at(outline, list->selected + 1)->line <= line)
            list->selected++;
    }
    return FALSE;
}

int
kerf_outline_line(const KerfOutline *outline)
{
    return outline->list.count > 0 ? symbol_at(outline, outline->list.selected)->line : 0;
}

void
kerf_outline_move(KerfOutline *outline, int rows)
{
    gint64 row = MIN((gint64)outline->list.selected + rows, outline->list.count - 1);
    outline->list.selected = (int)MAX(row, 0);
}

void
kerf_outline_click(KerfOutline *outline, int row)
{
    if (row >= 0 && row < outline->list.height)
        kerf_outline_move(outline, outline->list.top + row - outline->list.selected);
}

static void
add_row(KerfLine *line, int index, int width, gboolean selected, gpointer user_data)
{
    const KerfOutline *outline = user_data;
    const KerfSymbol *symbol = symbol_at(outline, index);
    g_autoptr(KerfLine) number = kerf_line_new(), kind = kerf_line_new();
    kerf_line_printf(number, KERF_STYLE_LINE_NUMBER, " %d", symbol->line);
    kerf_line_printf(kind, KERF_STYLE_DETAIL, "  %s", symbol->kind);
    int room = MAX(width - number->width, 0);
    if (*outline->pattern == '\0')
        kerf_line_pad(line,
                      line->width + INDENT * MIN(symbol->depth - outline->least_depth, DEEPEST));
    kerf_line_add(line, selected ? KERF_STYLE_SELECTED : KERF_STYLE_TEXT, symbol->name);
    if (width >= COLUMNS_FOR_KINDS && line->width + kind->width <= room)
        kerf_line_append(line, kind);
    kerf_line_clip(line, room);
    kerf_line_pad(line, room);
    kerf_line_append(line, number);
}

void
kerf_outline_draw(KerfOutline *outline, KerfRect area)
{
    kerf_list_draw(&outline->list, area, add_row, outline);
    if (outline->list.count > 0)
        return;
    g_autoptr(GPtrArray) lines = kerf_lines_new();
    kerf_lines_wrap_text(lines, KERF_STYLE_DETAIL,
                         kerf_description_is_due(outline->description) ? "reading…"
                         : outline->description->symbols->len > 0
                             ? "No symbol matches."
                             : "No symbols are known in this file.",
                         (KerfFlow){ .width = area.width });
    kerf_canvas_lines(area, lines);
}
