#include "terminal/widgets/diff.h"

#include "base/json.h"
#include "base/text.h"
#include "terminal/widgets/diff_rows.h"
#include "terminal/widgets/hints.h"

enum { APPROVAL_ROWS = 2000 };

typedef struct {
    GPtrArray *lines;
    KerfDiffLayout layout;
    KerfDiffPainter painter;
    guint end; /* the length of `lines` at which there is no more room */
} Diff;

void
kerf_diff_add_totals(KerfLine *line, const cJSON *files)
{
    gint64 added = 0, removed = 0;
    KERF_JSON_FOREACH(file, files) {
        added += kerf_json_get_int(file, "added", 0);
        removed += kerf_json_get_int(file, "removed", 0);
    }
    kerf_diff_add_counts(line, added, removed);
}

static KerfLine *
add_indented(Diff *diff)
{
    KerfLine *line = kerf_lines_add(diff->lines, KERF_STYLE_TEXT, "");
    kerf_line_pad(line, diff->layout.indent);
    return line;
}

static void
add_remainder(Diff *diff, const char *what)
{
    gboolean asking = diff->layout.max_rows == 0;
    KerfLine *line = add_indented(diff);
    kerf_line_printf(line, asking ? KERF_STYLE_WARNING : KERF_STYLE_DETAIL, "… %s", what);
    if (asking)
        kerf_hint_add(line, KERF_ACTION_REVIEW, "view all");
    kerf_line_clip(line, diff->layout.width);
}

/* Returns whether all of them had room. */
static gboolean
add_file_list(Diff *diff)
{
    const KerfDiffIndex *index = diff->painter.index;
    guint listed = 0;
    for (; listed < index->files->len && diff->lines->len < diff->end; listed++)
        kerf_diff_add_entry(add_indented(diff), KERF_DIFF_FILE(index, listed), KERF_STYLE_TEXT,
                            diff->layout.width);
    if (listed == index->files->len)
        return TRUE;
    g_autofree char *rest = kerf_text_count(index->files->len - listed, "more file", "more files");
    add_remainder(diff, rest);
    return FALSE;
}

static gboolean
heading_is_known(const Diff *diff)
{
    const KerfDiffFile *file = KERF_DIFF_FILE(diff->painter.index, 0);
    g_autoptr(KerfLine) facts = kerf_diff_facts(file);
    return diff->painter.index->files->len == 1 && facts->width == 0 &&
           g_strcmp0(file->path, diff->layout.subject) == 0;
}

/* Returns whether all of it had room. */
static gboolean
add_row(Diff *diff, const KerfDiffRow *row)
{
    g_autoptr(GPtrArray) lines = kerf_diff_row_lines(&diff->painter, row);
    guint added = 0;
    for (; added < lines->len && diff->lines->len < diff->end; added++) {
        const KerfLine *source = lines->pdata[added];
        KerfLine *line = add_indented(diff);
        kerf_line_append(line, source);
        line->fill = source->fill;
    }
    return added == lines->len;
}

static void
add_rows(Diff *diff)
{
    const KerfDiffIndex *index = diff->painter.index;
    guint row = heading_is_known(diff);
    while (row < index->rows->len && add_row(diff, KERF_DIFF_ROW(index, row)))
        row++;
    if (row == index->rows->len)
        return;
    guint left_out = 1;
    while (++row < index->rows->len)
        left_out += KERF_DIFF_ROW(index, row)->piece == 0;
    g_autofree char *rest = g_strdup_printf("%u more", left_out);
    add_remainder(diff, rest);
}

void
kerf_diff_layout(GPtrArray *lines, const cJSON *files, KerfDiffLayout layout)
{
    if (kerf_json_first(files) == NULL)
        return;
    int width = layout.width - layout.indent;
    g_autoptr(KerfDiffIndex) index = kerf_diff_index_new(files, width >= KERF_DIFF_SPLIT_WIDTH);
    guint room = layout.max_rows == 0 ? APPROVAL_ROWS : MIN(layout.max_rows, APPROVAL_ROWS);
    Diff diff = { lines, layout, { index, layout.colours, .width = width }, lines->len + room };
    if (index->files->len >= KERF_DIFF_FEWEST_LISTED) {
        if (!add_file_list(&diff))
            return;
        add_indented(&diff);
    }
    add_rows(&diff);
}
