#include "terminal/markdown/table.h"

enum { GUTTER = 3, NARROWEST_WRAPPED = 8 };

struct KerfTable {
    guint columns;
    GPtrArray *cells;
    int natural[KERF_TABLE_COLUMNS];
    KerfAlign aligns[KERF_TABLE_COLUMNS];
};

KerfTable *
kerf_table_new(guint columns)
{
    KerfTable *table = g_new0(KerfTable, 1);
    table->columns = columns;
    table->cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    return table;
}

void
kerf_table_free(KerfTable *table)
{
    g_ptr_array_unref(table->cells);
    g_free(table);
}

void
kerf_table_add(KerfTable *table, GPtrArray *cell, KerfAlign align)
{
    guint column = table->cells->len % table->columns;
    table->aligns[column] = align;
    for (guint i = 0; i < cell->len; i++)
        table->natural[column] = MAX(table->natural[column], ((KerfLine *)cell->pdata[i])->width);
    g_ptr_array_add(table->cells, cell);
}

/* Widens all columns in step, so that only the widest wrap. FALSE if those would be too narrow. */
static gboolean
share_width(const KerfTable *table, int width, int *widths)
{
    int spare = width - GUTTER * ((int)table->columns - 1);
    for (int before = G_MAXINT; spare > 0 && spare < before;) {
        before = spare;
        for (guint i = 0; i < table->columns && spare > 0; i++)
            if (widths[i] < table->natural[i]) {
                widths[i]++;
                spare--;
            }
    }
    for (guint i = 0; i < table->columns; i++)
        if (widths[i] < MIN(table->natural[i], NARROWEST_WRAPPED))
            return FALSE;
    return spare >= 0;
}

static void
wrap_cell(GPtrArray *lines, const GPtrArray *cell, int width)
{
    for (guint i = 0; i < cell->len; i++)
        kerf_lines_wrap(lines, cell->pdata[i], (KerfFlow){ .width = width });
}

static void
add_row(const KerfTable *table, guint first_cell, const int *widths, GPtrArray *lines)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    guint height = 1;
    for (guint i = 0; i < table->columns; i++) {
        GPtrArray *rows = kerf_lines_new();
        wrap_cell(rows, table->cells->pdata[first_cell + i], widths[i]);
        height = MAX(height, rows->len);
        g_ptr_array_add(cells, rows);
    }
    for (guint y = 0; y < height; y++) {
        KerfLine *row = kerf_lines_add(lines, KERF_STYLE_TEXT, "");
        for (guint i = 0; i < table->columns; i++) {
            const GPtrArray *rows = cells->pdata[i];
            kerf_line_add(row, KERF_STYLE_BORDER, i > 0 ? " │ " : "");
            int end = row->width + widths[i];
            if (y < rows->len) {
                const KerfLine *text = rows->pdata[y];
                int slack = widths[i] - text->width;
                kerf_line_pad(row, row->width + slack * (int)table->aligns[i] / KERF_ALIGN_RIGHT);
                kerf_line_append(row, text);
            }
            if (i + 1 < table->columns)
                kerf_line_pad(row, end);
        }
    }
}

static void
add_rule(const KerfTable *table, const int *widths, GPtrArray *lines)
{
    KerfLine *row = kerf_lines_add(lines, KERF_STYLE_TEXT, "");
    for (guint i = 0; i < table->columns; i++) {
        kerf_line_add(row, KERF_STYLE_BORDER, i > 0 ? "─┼─" : "");
        for (int x = 0; x < widths[i]; x++)
            kerf_line_add(row, KERF_STYLE_BORDER, "─");
    }
}

static void
add_field(GPtrArray *lines, const GPtrArray *heading, const GPtrArray *cell, int width)
{
    g_autoptr(KerfLine) indent = kerf_line_of(KERF_STYLE_TEXT, "  ");
    for (guint i = 0; i < cell->len; i++) {
        g_autoptr(KerfLine) line = kerf_line_new();
        if (i == 0 && heading->len > 0) {
            kerf_line_append(line, heading->pdata[0]);
            kerf_line_clip(line, width);
            kerf_line_add(line, KERF_STYLE_DETAIL, ": ");
        }
        kerf_line_append(line, cell->pdata[i]);
        kerf_lines_wrap(lines, line,
                        (KerfFlow){ width, KERF_WRAP_WORDS, i ? indent : NULL, indent });
    }
}

static void
add_as_lists(const KerfTable *table, GPtrArray *lines, int width)
{
    GPtrArray **cells = (GPtrArray **)table->cells->pdata;
    for (guint i = 0; table->cells->len == table->columns && i < table->columns; i++)
        wrap_cell(lines, cells[i], width);
    for (guint i = table->columns; i < table->cells->len; i++) {
        if (i > table->columns && i % table->columns == 0)
            kerf_lines_add(lines, KERF_STYLE_TEXT, "");
        add_field(lines, cells[i % table->columns], cells[i], width);
    }
}

void
kerf_table_layout(const KerfTable *table, GPtrArray *lines, int width)
{
    int widths[KERF_TABLE_COLUMNS] = { 0 };
    if (!share_width(table, width, widths)) {
        add_as_lists(table, lines, width);
        return;
    }
    for (guint cell = 0; cell + table->columns <= table->cells->len; cell += table->columns) {
        add_row(table, cell, widths, lines);
        if (cell == 0)
            add_rule(table, widths, lines);
    }
}
