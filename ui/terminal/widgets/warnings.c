#include "terminal/widgets/warnings.h"

#include "base/text.h"

void
kerf_warnings_draw(const cJSON *approval, KerfRect *area, int most_rows)
{
    g_auto(GStrv) texts =
        g_strsplit_set(kerf_json_get_string(approval, "warnings", ""), "\r\n", -1);
    g_autoptr(GPtrArray) rows = kerf_lines_new();
    g_autoptr(KerfLine) mark = kerf_line_of(KERF_STYLE_WARNING | KERF_BOLD, "! ");
    int unseen = 0; /* if the last row were to count them */
    for (GStrv text = texts; *text != NULL; text++) {
        if (*g_strchomp(*text) == '\0')
            continue;
        if ((int)rows->len <= most_rows) {
            g_autofree char *start =
                kerf_text_headline(*text, (gsize)area->width * (most_rows + 1) + 1);
            kerf_lines_wrap_text(rows, KERF_STYLE_WARNING, start,
                                 (KerfFlow){ .width = area->width, .first = mark });
        }
        unseen += (int)rows->len >= most_rows;
    }
    if ((int)rows->len > most_rows && most_rows > 1) {
        g_ptr_array_set_size(rows, most_rows - 1);
        g_autofree char *count = kerf_text_count(unseen, "more line", "more lines");
        kerf_line_printf(kerf_lines_add(rows, KERF_STYLE_WARNING, "  … "), KERF_STYLE_WARNING,
                         "%s of warnings", count);
    }
    kerf_canvas_lines(kerf_rect_take_bottom(area, MIN((int)rows->len, most_rows)), rows);
}
