#include "terminal/widgets/diff.h"

#include "base/json.h"

#include <string.h>

enum { NARROWEST_WITH_NUMBERS = 24 };

typedef struct {
    GPtrArray *lines;
    KerfDiffLayout layout;
    guint first_row, left_out;
    int digits;        /* of this file's line numbers; 0 for none */
    gboolean all_crlf; /* in this file, which makes the \r not worth showing */
} Diff;

static void
add_counts(KerfLine *line, gint64 added, gint64 removed)
{
    if (added > 0)
        kerf_line_printf(line, KERF_STYLE_ADDED, "  +%" G_GINT64_FORMAT, added);
    if (removed > 0)
        kerf_line_printf(line, KERF_STYLE_REMOVED, "%s-%" G_GINT64_FORMAT, added > 0 ? " " : "  ",
                         removed);
}

void
kerf_diff_add_totals(KerfLine *line, const cJSON *files)
{
    gint64 added = 0, removed = 0;
    KERF_JSON_FOREACH(file, files) {
        added += kerf_json_get_int(file, "added", 0);
        removed += kerf_json_get_int(file, "removed", 0);
    }
    add_counts(line, added, removed);
}

static gboolean
has_room(Diff *diff)
{
    if (diff->layout.max_rows == 0 || diff->lines->len - diff->first_row < diff->layout.max_rows)
        return TRUE;
    diff->left_out++;
    return FALSE;
}

static void
add_wrapped(Diff *diff, const KerfLine *line)
{
    g_autoptr(KerfLine) indent = kerf_line_new();
    kerf_line_pad(indent, diff->layout.indent);
    kerf_lines_wrap(diff->lines, line,
                    (KerfFlow){ diff->layout.width, KERF_WRAP_CELLS, indent, NULL });
}

/* All that the hunks do not say. */
static KerfLine *
describe(const Diff *diff, const cJSON *file)
{
    KerfLine *facts = kerf_line_new();
    const char *status = kerf_json_get_string(file, "status", "");
    const char *kind = kerf_json_get_string(file, "kind", "file");
    if (g_str_equal(status, "added"))
        kerf_line_printf(facts, KERF_STYLE_ADDED, "  new %s", kind);
    else if (g_str_equal(status, "deleted"))
        kerf_line_printf(facts, KERF_STYLE_REMOVED, "  deleted %s", kind);
    else if (!g_str_equal(kind, "file"))
        kerf_line_printf(facts, KERF_STYLE_WARNING, "  %s", kind);

    const char *from = kerf_json_get_string(file, "from", NULL);
    if (from != NULL) {
        kerf_line_add(facts, KERF_STYLE_DETAIL, "  moved from ");
        kerf_line_add_exact(facts, KERF_STYLE_TEXT, from, strlen(from));
    }
    const char *old_mode = kerf_json_get_string(file, "old_mode", NULL);
    const char *new_mode = kerf_json_get_string(file, "new_mode", NULL);
    if (new_mode != NULL)
        kerf_line_printf(facts, KERF_STYLE_WARNING, "  mode %s%s%s", old_mode ? old_mode : "",
                         old_mode ? " → " : "", new_mode);

    gboolean binary = kerf_json_get_bool(file, "binary", FALSE);
    if (binary || kerf_json_get_bool(file, "too_large", FALSE)) {
        g_autofree char *before = g_format_size(kerf_json_get_int(file, "old_size", 0));
        g_autofree char *after = g_format_size(kerf_json_get_int(file, "new_size", 0));
        kerf_line_printf(facts, KERF_STYLE_WARNING, "  %s, %s → %s",
                         binary ? "binary" : "too large to show", before, after);
    }
    if (diff->all_crlf)
        kerf_line_add(facts, KERF_STYLE_DETAIL, "  CRLF");
    return facts;
}

static void
add_heading(Diff *diff, const cJSON *file, gboolean alone)
{
    const char *path = kerf_json_get_string(file, "path", "");
    g_autoptr(KerfLine) facts = describe(diff, file);
    if ((alone && facts->width == 0 && g_strcmp0(path, diff->layout.subject) == 0) ||
        !has_room(diff))
        return;
    if (diff->lines->len > diff->first_row)
        kerf_lines_add(diff->lines, KERF_STYLE_TEXT, "");
    g_autoptr(KerfLine) heading = kerf_line_new();
    kerf_line_add_exact(heading, KERF_STYLE_HEADING, path, strlen(path));
    kerf_line_append(heading, facts);
    if (!alone)
        add_counts(heading, kerf_json_get_int(file, "added", 0),
                   kerf_json_get_int(file, "removed", 0));
    add_wrapped(diff, heading);
}

static KerfLine *
gutter(const Diff *diff, const char *number, KerfStyle style, const char *sign)
{
    KerfLine *line = kerf_line_new();
    kerf_line_pad(line, diff->layout.indent);
    if (diff->digits > 0) {
        kerf_line_pad(line, line->width + diff->digits - (int)g_utf8_strlen(number, -1));
        kerf_line_printf(line, KERF_STYLE_LINE_NUMBER, "%s ", number);
    }
    kerf_line_printf(line, style, "%s ", sign);
    return line;
}

static void
add_line(Diff *diff, const char *text, gint64 number)
{
    if (*text == '\0' || !has_room(diff))
        return;
    gboolean remark = *text == '\\';
    KerfStyle style = *text == '+'   ? KERF_STYLE_ADDED
                      : *text == '-' ? KERF_STYLE_REMOVED
                      : remark       ? KERF_STYLE_DETAIL
                                     : KERF_STYLE_TEXT;
    char digits[24] = "", sign[] = { *text, '\0' };
    if (!remark)
        g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, number);
    g_autoptr(KerfLine) first = gutter(diff, digits, style, sign);
    g_autoptr(KerfLine) rest = gutter(diff, "", KERF_STYLE_DETAIL, "↪");
    g_autoptr(KerfLine) body = kerf_line_new();
    body->fill = style;
    gsize length = strlen(text + 1) - (diff->all_crlf && g_str_has_suffix(text + 1, "\r"));
    kerf_line_add_exact(body, style, text + 1, length);
    kerf_lines_wrap(diff->lines, body,
                    (KerfFlow){ diff->layout.width, KERF_WRAP_CELLS, first, rest });
}

static const char *
text_of(const cJSON *line)
{
    return cJSON_IsString(line) ? line->valuestring : "";
}

static void
add_hunk(Diff *diff, const cJSON *hunk)
{
    gint64 old = kerf_json_get_int(hunk, "old_start", 1);
    gint64 new = kerf_json_get_int(hunk, "new_start", 1);
    KERF_JSON_FOREACH(line, kerf_json_get(hunk, "lines")) {
        const char *text = text_of(line);
        add_line(diff, text, *text == '-' ? old : new);
        old += *text == '-' || *text == ' ';
        new += *text == '+' || *text == ' ';
    }
}

static void
survey(Diff *diff, const cJSON *hunks)
{
    gint64 highest = 0, with_cr = 0, without_cr = 0;
    KERF_JSON_FOREACH(hunk, hunks) {
        const cJSON *lines = kerf_json_get(hunk, "lines");
        highest = cJSON_GetArraySize(lines) + MAX(kerf_json_get_int(hunk, "old_start", 1),
                                                  kerf_json_get_int(hunk, "new_start", 1));
        KERF_JSON_FOREACH(line, lines) {
            gboolean unended = *text_of(line) == '\\' || *text_of(line->next) == '\\';
            if (g_str_has_suffix(text_of(line), "\r"))
                with_cr++;
            else if (!unended)
                without_cr++;
        }
    }
    diff->all_crlf = with_cr > 0 && without_cr == 0;
    diff->digits = diff->layout.width < NARROWEST_WITH_NUMBERS
                       ? 0
                       : g_snprintf(NULL, 0, "%3" G_GINT64_FORMAT, highest);
}

void
kerf_diff_layout(GPtrArray *lines, const cJSON *files, KerfDiffLayout layout)
{
    Diff diff = { .lines = lines, .layout = layout, .first_row = lines->len };
    gboolean alone = cJSON_GetArraySize(files) == 1;
    KERF_JSON_FOREACH(file, files) {
        const cJSON *hunks = kerf_json_get(file, "hunks");
        survey(&diff, hunks);
        add_heading(&diff, file, alone);
        KERF_JSON_FOREACH(hunk, hunks) {
            if (hunk != hunks->child && diff.left_out == 0)
                g_ptr_array_add(lines, gutter(&diff, "⋮", KERF_STYLE_TEXT, " "));
            add_hunk(&diff, hunk);
        }
    }
    if (diff.left_out > 0) {
        g_autoptr(KerfLine) more = kerf_line_new();
        kerf_line_printf(more, KERF_STYLE_DETAIL, "… %u more", diff.left_out);
        add_wrapped(&diff, more);
    }
}
