#include "terminal/widgets/diff_rows.h"

#include "base/json.h"
#include "terminal/widgets/hints.h"

#include <string.h>

enum { NARROWEST_WITH_NUMBERS = 22, DIVIDER_WIDTH = 3, LARGEST_COLOURED_HUNK = 1 << 20 };

/* One line of a file, in one column. */
typedef struct {
    const KerfDiffPainter *painter;
    const KerfDiffFile *file;
    const KerfDiffLine *line;
    KerfDiffSide side;
    KerfRole role, tint, stress; /* all KERF_STYLE_TEXT for context */
} Cell;

void
kerf_diff_add_counts(KerfLine *line, gint64 added, gint64 removed)
{
    if (added > 0)
        kerf_line_printf(line, KERF_STYLE_ADDED, "  +%" G_GINT64_FORMAT, added);
    if (removed > 0)
        kerf_line_printf(line, KERF_STYLE_REMOVED, "%s-%" G_GINT64_FORMAT, added > 0 ? " " : "  ",
                         removed);
}

KerfLine *
kerf_diff_facts(const KerfDiffFile *file)
{
    KerfLine *facts = kerf_line_new();
    const char *status = kerf_json_get_string(file->json, "status", "");
    const char *kind = kerf_json_get_string(file->json, "kind", "file");
    if (g_str_equal(kind, "other"))
        kind = "pipe, socket or device";
    if (g_str_equal(status, "added"))
        kerf_line_printf(facts, KERF_STYLE_ADDED, "  new %s", kind);
    else if (g_str_equal(status, "deleted"))
        kerf_line_printf(facts, KERF_STYLE_REMOVED, "  deleted %s", kind);
    else if (!g_str_equal(kind, "file"))
        kerf_line_printf(facts, KERF_STYLE_WARNING, "  %s", kind);

    const char *from = kerf_json_get_string(file->json, "from", NULL);
    if (from != NULL) {
        kerf_line_add(facts, KERF_STYLE_DETAIL, "  moved from ");
        kerf_line_add_exact(facts, KERF_STYLE_TEXT, from, strlen(from));
    }
    const char *old_mode = kerf_json_get_string(file->json, "old_mode", NULL);
    const char *new_mode = kerf_json_get_string(file->json, "new_mode", NULL);
    if (new_mode != NULL)
        kerf_line_printf(facts, KERF_STYLE_WARNING, "  mode %s%s%s", old_mode ? old_mode : "",
                         old_mode ? " → " : "", new_mode);

    gboolean binary = kerf_json_get_bool(file->json, "binary", FALSE);
    if (binary || kerf_json_get_bool(file->json, "too_large", FALSE)) {
        g_autofree char *before = g_format_size(kerf_json_get_int(file->json, "old_size", 0));
        g_autofree char *after = g_format_size(kerf_json_get_int(file->json, "new_size", 0));
        /* An ignored file is not read, whatever its size. */
        gboolean small = MAX(kerf_json_get_int(file->json, "old_size", 0),
                             kerf_json_get_int(file->json, "new_size", 0)) < 1 << 20;
        kerf_line_printf(facts, KERF_STYLE_WARNING, "  %s, %s → %s",
                         binary  ? "binary"
                         : small ? "content not shown"
                                 : "too large to show",
                         before, after);
    }
    if (file->all_crlf)
        kerf_line_add(facts, KERF_STYLE_DETAIL, "  CRLF");
    return facts;
}

static void
add_file_counts(KerfLine *line, const KerfDiffFile *file)
{
    kerf_diff_add_counts(line, kerf_json_get_int(file->json, "added", 0),
                         kerf_json_get_int(file->json, "removed", 0));
}

void
kerf_diff_add_entry(KerfLine *line, const KerfDiffFile *file, KerfStyle style, int width)
{
    const char *status = kerf_json_get_string(file->json, "status", "");
    if (g_str_equal(status, "added"))
        kerf_line_add(line, KERF_STYLE_ADDED, "A ");
    else if (g_str_equal(status, "deleted"))
        kerf_line_add(line, KERF_STYLE_REMOVED, "D ");
    else
        kerf_line_add(line, KERF_STYLE_MODIFIED, g_str_equal(status, "renamed") ? "R " : "M ");
    g_autoptr(KerfLine) counts = kerf_line_new();
    add_file_counts(counts, file);
    kerf_hint_add_path(line, file->path, style, MAX(width - counts->width, width / 2));
    kerf_line_append(line, counts);
    kerf_line_clip(line, width);
}

static void
add_heading(GPtrArray *lines, const KerfDiffPainter *painter, const KerfDiffFile *file)
{
    g_autoptr(KerfLine) heading = kerf_line_new();
    g_autoptr(KerfLine) facts = kerf_diff_facts(file);
    kerf_line_add_exact(heading, KERF_STYLE_HEADING, file->path, strlen(file->path));
    kerf_line_append(heading, facts);
    if (painter->index->files->len > 1)
        add_file_counts(heading, file);
    kerf_lines_wrap(lines, heading, (KerfFlow){ .width = painter->width, .wrap = KERF_WRAP_CELLS });
    KerfLine *last = lines->pdata[lines->len - 1];
    for (gboolean first = TRUE; painter->index->files->len > 1 && last->width < painter->width;
         first = FALSE)
        kerf_line_add(last, KERF_STYLE_BORDER, first ? " " : "─");
}

static KerfLine *
number_column(const KerfDiffPainter *painter, const KerfDiffFile *file, const char *number)
{
    KerfLine *line = kerf_line_new();
    if (painter->width >= NARROWEST_WITH_NUMBERS) {
        kerf_line_pad(line, file->digits - (int)g_utf8_strlen(number, -1));
        kerf_line_printf(line, KERF_STYLE_LINE_NUMBER, "%s ", number);
    }
    return line;
}

static KerfLine *
gutter(const Cell *cell, const char *number, KerfStyle style, const char *sign)
{
    KerfLine *line = number_column(cell->painter, cell->file, number);
    kerf_line_printf(line, style | KERF_ON(cell->tint), "%s ", sign);
    return line;
}

/* Only the hunks are known, so each side of each is parsed as if it were a file. */
static const KerfHighlight *
highlight_of(const Cell *cell)
{
    const KerfDiffIndex *index = cell->painter->index;
    KerfDiffHunk *hunk = KERF_DIFF_HUNK(index, cell->line->hunk);
    if (hunk->highlights[cell->side] != NULL || cell->painter->colours == NULL)
        return hunk->highlights[cell->side];
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = hunk->first_line; i < hunk->end_line; i++) {
        const KerfDiffLine *line = KERF_DIFF_LINE(index, i);
        if (line->numbers[cell->side] == 0)
            continue;
        if (text->len + line->content.length > LARGEST_COLOURED_HUNK)
            break;
        g_string_append_c(g_string_append_len(text, line->content.text, line->content.length),
                          '\n');
    }
    return hunk->highlights[cell->side] =
               kerf_diff_colours_get(cell->painter->colours, cell->file->path, text);
}

/* Without a tint behind it, only the colour of its text sets a changed line apart. */
static gboolean
shows_syntax(const Cell *cell)
{
    return cell->line->sign == ' ' || (cell->line->sign == '+' && cell->file->one_sided) ||
           kerf_style_look(cell->tint).background != kerf_style_look(KERF_STYLE_TEXT).background;
}

static void
add_text(KerfLine *body, const Cell *cell, gsize at, gsize end)
{
    const KerfDiffLine *line = cell->line;
    if (cell->painter->faded) {
        kerf_line_add_exact(body, KERF_STYLE_DETAIL, line->content.text + at, end - at);
        return;
    }
    guint8 changed[KERF_WORDS_MAX_LINE] = { 0 };
    if (line->partner != KERF_DIFF_NONE)
        kerf_words_mark(line->content, KERF_DIFF_LINE(cell->painter->index, line->partner)->content,
                        line->sign == '-', changed);
    gboolean syntax = shows_syntax(cell);
    const KerfHighlight *highlight = syntax ? highlight_of(cell) : NULL;
    gsize offset = line->offset[cell->side];
    while (at < end) {
        gsize run_end, stop = at;
        KerfStyle style = kerf_highlight_at(highlight, offset + at, &run_end);
        gboolean stressed = changed[at % KERF_WORDS_MAX_LINE];
        do {
            stop = g_utf8_next_char(line->content.text + stop) - line->content.text;
        } while (stop < end && offset + stop < run_end &&
                 changed[stop % KERF_WORDS_MAX_LINE] == stressed);
        style = (syntax ? style : cell->role) | KERF_ON(stressed ? cell->stress : cell->tint);
        kerf_line_add_exact(body, style, line->content.text + at, stop - at);
        at = stop;
    }
}

static gsize
piece_start(KerfSlice content, int piece)
{
    gsize at = MIN((gsize)piece * KERF_WORDS_MAX_LINE, content.length);
    while (at < content.length && (content.text[at] & 0xC0) == 0x80)
        at++;
    return at;
}

static Cell
cell_of(const KerfDiffPainter *painter, const KerfDiffRow *row, KerfDiffSide side)
{
    static const KerfRole roles[][3] = {
        { KERF_STYLE_REMOVED, KERF_STYLE_REMOVED_LINE, KERF_STYLE_REMOVED_WORD },
        { KERF_STYLE_ADDED, KERF_STYLE_ADDED_LINE, KERF_STYLE_ADDED_WORD },
    };
    Cell cell = { painter, kerf_diff_file_of(painter->index, row),
                  KERF_DIFF_LINE(painter->index, row->lines[side]), .side = side };
    if (painter->faded) {
        cell.role = KERF_STYLE_DETAIL;
    } else if (cell.line->sign != ' ') {
        cell.role = roles[side][0];
        cell.tint = roles[side][1];
        cell.stress = roles[side][2];
    }
    return cell;
}

static void
add_column(GPtrArray *lines, const KerfDiffPainter *painter, const KerfDiffRow *row,
           KerfDiffSide side, int width)
{
    if (row->lines[side] == KERF_DIFF_NONE)
        return;
    Cell cell = cell_of(painter, row, side);
    KerfSlice content = cell.line->content;
    if (row->piece > 0 && (gsize)row->piece * KERF_WORDS_MAX_LINE >= content.length)
        return;
    gboolean last = (gsize)(row->piece + 1) * KERF_WORDS_MAX_LINE >= content.length;
    content.length -= cell.file->all_crlf && !cell.line->unended;

    g_autofree char *number = g_strdup_printf("%d", cell.line->numbers[side]);
    g_autoptr(KerfLine) first = gutter(&cell, number, cell.role, (char[]){ cell.line->sign, '\0' });
    g_autoptr(KerfLine) rest = gutter(&cell, "", cell.role | KERF_DIM, "↪");
    g_autoptr(KerfLine) body = kerf_line_new();
    body->fill = cell.tint;
    add_text(body, &cell, piece_start(content, row->piece), piece_start(content, row->piece + 1));
    kerf_lines_wrap(lines, body,
                    (KerfFlow){ width, KERF_WRAP_CELLS, row->piece == 0 ? first : rest, rest });
    if (last && cell.line->unended) {
        KerfLine *remark = number_column(painter, cell.file, "");
        kerf_line_add(remark, KERF_STYLE_DETAIL, "\\ No newline at end of file");
        kerf_line_clip(remark, width);
        g_ptr_array_add(lines, remark);
    }
}

static void
add_gap(GPtrArray *lines, const KerfDiffPainter *painter, const KerfDiffRow *row)
{
    if (painter->width < NARROWEST_WITH_NUMBERS)
        kerf_lines_add(lines, KERF_STYLE_LINE_NUMBER, "⋮");
    else
        g_ptr_array_add(lines, number_column(painter, kerf_diff_file_of(painter->index, row), "⋮"));
}

static void
add_both_columns(GPtrArray *lines, const KerfDiffPainter *painter, const KerfDiffRow *row)
{
    int width = (painter->width - DIVIDER_WIDTH) / 2;
    g_autoptr(GPtrArray) right = kerf_lines_new();
    if (row->kind == KERF_ROW_GAP) {
        add_gap(lines, painter, row);
        add_gap(right, painter, row);
    } else {
        add_column(lines, painter, row, KERF_DIFF_OLD, width);
        add_column(right, painter, row, KERF_DIFF_NEW, width);
    }
    while (lines->len < right->len)
        kerf_lines_add(lines, KERF_STYLE_TEXT, "");
    for (guint i = 0; i < lines->len; i++) {
        KerfLine *line = lines->pdata[i];
        kerf_line_pad(line, width);
        kerf_line_add(line, KERF_STYLE_BORDER, " │ ");
        line->fill = KERF_STYLE_TEXT;
        if (i < right->len) {
            kerf_line_append(line, right->pdata[i]);
            line->fill = ((const KerfLine *)right->pdata[i])->fill;
        }
    }
}

GPtrArray *
kerf_diff_row_lines(const KerfDiffPainter *painter, const KerfDiffRow *row)
{
    GPtrArray *lines = kerf_lines_new();
    const KerfDiffFile *file = kerf_diff_file_of(painter->index, row);
    if (row->kind == KERF_ROW_BLANK)
        kerf_lines_add(lines, KERF_STYLE_TEXT, "");
    else if (row->kind == KERF_ROW_HEADING)
        add_heading(lines, painter, file);
    else if (row->split)
        add_both_columns(lines, painter, row);
    else if (row->kind == KERF_ROW_GAP)
        add_gap(lines, painter, row);
    else
        add_column(lines, painter, row,
                   row->lines[KERF_DIFF_NEW] != KERF_DIFF_NONE ? KERF_DIFF_NEW : KERF_DIFF_OLD,
                   painter->width);
    return lines;
}
