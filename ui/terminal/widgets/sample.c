#include "terminal/widgets/sample.h"

#define AS(role, text)                                                                             \
    {                                                                                              \
        KERF_STYLE_##role, KERF_STYLE_TEXT, (text)                                                 \
    }
#define OVER(role, beneath, text)                                                                  \
    {                                                                                              \
        KERF_STYLE_##role, KERF_STYLE_##beneath, (text)                                            \
    }

enum { MOST_PIECES = 10 };

typedef struct {
    KerfRole role, beneath; /* KERF_STYLE_TEXT beneath stands for the row's tint */
    const char *text;
} Piece;

static const struct {
    KerfRole tint;
    Piece pieces[MOST_PIECES];
} rows[] = {
    { KERF_STYLE_BAND, { AS(ACCENT, "> "), AS(PROMPT, "why is the total wrong?") } },
    { 0 },
    { KERF_STYLE_TEXT, { AS(DETAIL, "┆ "), AS(THINKING, "The sum leaves out the first price.") } },
    { KERF_STYLE_TEXT, { AS(ACCENT, "✦ "), AS(TITLE, "Off by one") } },
    { KERF_STYLE_TEXT,
      { AS(TEXT, "  The slice in "), AS(CODE, "total"), AS(TEXT, " starts late; see "),
        AS(LINK, "the docs"), AS(TEXT, ".") } },
    { 0 },
    { KERF_STYLE_CODE_BLOCK,
      { AS(KEYWORD, "  def "), AS(FUNCTION, "total"), AS(TEXT, "(cart: "), AS(TYPE, "Cart"),
        AS(TEXT, "):  "), AS(COMMENT, "# in cents") } },
    { KERF_STYLE_CODE_BLOCK,
      { AS(TEXT, "      log."), AS(FUNCTION, "debug"), AS(TEXT, "("), AS(STRING, "\"adding\""),
        AS(TEXT, ", cart."), AS(PROPERTY, "size"), AS(OPERATOR, " + "), AS(CONSTANT, "1"),
        AS(TEXT, ")") } },
    { 0 },
    { KERF_STYLE_TEXT,
      { AS(SUCCESS, "✓ "), AS(HEADING, "edit_file"), AS(TEXT, "  cart.py  "), AS(ADDED, "+1 "),
        AS(REMOVED, "-1") } },
    { KERF_STYLE_TEXT,
      { AS(LINE_NUMBER, "  11   "), AS(TEXT, "prices "), AS(OPERATOR, "="), AS(TEXT, " cart."),
        AS(PROPERTY, "prices") } },
    { KERF_STYLE_REMOVED_LINE,
      { AS(LINE_NUMBER, "  12 "), AS(REMOVED, "- "), AS(KEYWORD, "return "), AS(FUNCTION, "sum"),
        AS(TEXT, "("), OVER(TEXT, REMOVED_WORD, "prices[1:]"), AS(TEXT, ")") } },
    { KERF_STYLE_ADDED_LINE,
      { AS(LINE_NUMBER, "  12 "), AS(ADDED, "+ "), AS(KEYWORD, "return "), AS(FUNCTION, "sum"),
        AS(TEXT, "("), OVER(TEXT, ADDED_WORD, "prices"), AS(TEXT, ")") } },
    { 0 },
    { KERF_STYLE_TEXT,
      { AS(WARNING, "! a warning   "), AS(ERROR, "✗ an error   "), AS(MATCH, "a match") } },
    { KERF_STYLE_CURSOR_ROW,
      { AS(SELECTED, "› "), AS(FOLDER, "src/"), AS(TEXT, "cart.py  "), AS(MODIFIED, "M") } },
};

void
kerf_sample_layout(GPtrArray *lines)
{
    for (gsize row = 0; row < G_N_ELEMENTS(rows); row++) {
        KerfLine *line = kerf_lines_add(lines, KERF_STYLE_TEXT, "");
        line->fill = KERF_ON(rows[row].tint);
        for (int i = 0; i < MOST_PIECES && rows[row].pieces[i].text != NULL; i++) {
            const Piece *piece = &rows[row].pieces[i];
            KerfRole beneath = piece->beneath != KERF_STYLE_TEXT ? piece->beneath : rows[row].tint;
            kerf_line_add(line, piece->role | KERF_ON(beneath), piece->text);
        }
    }
}
