#include "terminal/markdown/code.h"

#include "terminal/markdown/blocks.h"

#define TINT KERF_ON(KERF_STYLE_CODE_BLOCK)

void
kerf_code_layout_label(GPtrArray *lines, const char *language, int width)
{
    KerfLine *row = kerf_lines_add(lines, KERF_STYLE_BORDER | TINT, "╭ ");
    kerf_line_add(row, KERF_STYLE_DETAIL | TINT, language);
    kerf_line_clip(row, width);
    row->fill = KERF_STYLE_CODE_BLOCK;
}

static void
add_coloured(KerfLine *line, KerfSlice text, const KerfHighlight *highlight, gsize offset)
{
    for (gsize at = 0; at < text.length;) {
        gsize run_end = G_MAXSIZE;
        KerfStyle style = kerf_highlight_at(highlight, offset + at, &run_end);
        gsize end = MIN(run_end - offset, text.length);
        kerf_line_add_len(line, style | TINT, text.text + at, end - at);
        at = end;
    }
}

void
kerf_code_layout(GPtrArray *lines, KerfSlice code, KerfCodeLayout layout)
{
    g_autoptr(KerfLine) bar = kerf_line_of(KERF_STYLE_BORDER | TINT, "│ ");
    g_autoptr(KerfLine) broken = kerf_line_of(KERF_STYLE_BORDER | TINT, "↪ ");
    for (KerfSlice rest = code; rest.length > 0;) {
        KerfSlice text = kerf_blocks_dedent(kerf_blocks_take_line(&rest), layout.inset);
        text.length -= text.length > 0 && text.text[text.length - 1] == '\n';
        text.length -= text.length > 0 && text.text[text.length - 1] == '\r';
        g_autoptr(KerfLine) line = kerf_line_new();
        line->fill = KERF_STYLE_CODE_BLOCK;
        add_coloured(line, text, layout.highlight, layout.offset + (text.text - code.text));
        kerf_lines_wrap(lines, line, (KerfFlow){ layout.width, KERF_WRAP_WORDS, bar, broken });
    }
}
