#include "hunks.h"

#include "base/error.h"
#include "base/text.h"
#include "locate.h"

/* An added line, and the line of the file that it goes before. */
typedef struct {
    guint before;
    guint ending;
    GString *text;
} Addition;

typedef struct {
    FilesLocator *locator;
    GArray *lines;
    FilesSpelling spelling;
    gboolean has_crlf; /* the patch spells out CRLF, so its endings are taken as they are */
    gboolean final_newline;
    guint8 *removed;
    GArray *additions;
} Plan;

static void
addition_clear(gpointer addition)
{
    g_string_free(((Addition *)addition)->text, TRUE);
}

static void
plan_clear(Plan *plan)
{
    files_locator_free(plan->locator);
    g_free(plan->removed);
    g_array_unref(plan->additions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

#define HUNK_LINE(hunk, index) (&g_array_index((hunk)->lines, FilesHunkLine, index))

static gboolean
ends_in_crlf(const FilesHunkLine *entry)
{
    return entry->line.ending == 2;
}

static gboolean
quotes_bom(const FilesHunkLine *entry)
{
    return entry->mark != '+' && kerf_text_bom_length(entry->line.text, entry->line.length) > 0;
}

static gboolean
any_line(const GPtrArray *hunks, gboolean (*test)(const FilesHunkLine *))
{
    for (guint i = 0; i < hunks->len; i++) {
        const FilesHunk *hunk = hunks->pdata[i];
        for (guint j = 0; j < hunk->lines->len; j++) {
            if (test(HUNK_LINE(hunk, j)))
                return TRUE;
        }
    }
    return FALSE;
}

/* The ending of the file's line at `index`, or of the nearest before it that has one. */
static guint
ending_near(const Plan *plan, guint index)
{
    for (guint i = MIN(index + 1, plan->lines->len); i > 0; i--) {
        if (FILES_LINE(plan->lines, i - 1)->ending > 0)
            return FILES_LINE(plan->lines, i - 1)->ending;
    }
    return 1;
}

static GString *
quotation(const Plan *plan, const FilesHunk *hunk)
{
    GString *quoted = g_string_new(NULL);
    for (guint i = 0; i < hunk->lines->len; i++) {
        const FilesHunkLine *entry = HUNK_LINE(hunk, i);
        if (entry->mark == '+')
            continue;
        files_spelling_append(&plan->spelling, quoted, entry->line.text, entry->line.length);
        /* CRLF, so that a CR of the line's own stays in it. */
        files_append_ending(quoted, 2);
    }
    return quoted;
}

static void
plan_addition(Plan *plan, const FilesLine *line, const FilesPlace *place, guint before)
{
    g_autoptr(GString) indented = g_string_new(NULL);
    files_indent_append(&place->indent, indented, line);
    guint neighbour = before > place->line ? before - 1 : before;
    Addition addition = { before,
                          plan->has_crlf ? MAX(line->ending, 1) : ending_near(plan, neighbour),
                          g_string_new(NULL) };
    files_spelling_append(&plan->spelling, addition.text, indented->str, indented->len);
    g_array_append_val(plan->additions, addition);
}

static gboolean
plan_hunk(Plan *plan, const FilesHunk *hunk, GError **error)
{
    g_autoptr(GString) quoted = quotation(plan, hunk);
    FilesPlace place;
    if (!files_locator_find(plan->locator, hunk, quoted, &place, error))
        return FALSE;

    guint at = place.line;
    gboolean old_is_open = FALSE, new_is_open = FALSE;
    for (guint i = 0; i < hunk->lines->len; i++) {
        const FilesHunkLine *entry = HUNK_LINE(hunk, i);
        old_is_open |= entry->line.ending == 0 && entry->mark != '+';
        new_is_open |= entry->line.ending == 0 && entry->mark != '-';
        if (entry->mark == '+')
            plan_addition(plan, &entry->line, &place, at);
        else if (entry->mark == '-' && plan->removed[at]++)
            return kerf_fail(error, KERF_ERROR_INVALID,
                             "an earlier hunk changes line %u too. Join the two.", at + 1);
        at += entry->mark != '+';
    }
    if (at == plan->lines->len && (old_is_open || new_is_open))
        plan->final_newline = !new_is_open;
    return TRUE;
}

static int
compare_additions(gconstpointer a, gconstpointer b)
{
    return (int)((const Addition *)a)->before - (int)((const Addition *)b)->before;
}

static void
render(Plan *plan, GString *out)
{
    g_array_sort(plan->additions, compare_additions); /* which is stable */
    guint ending = 0;
    for (guint i = 0, next = 0; i <= plan->lines->len; i++) {
        for (; next < plan->additions->len; next++) {
            const Addition *addition = &g_array_index(plan->additions, Addition, next);
            if (addition->before > i)
                break;
            g_string_append_len(out, addition->text->str, addition->text->len);
            files_append_ending(out, ending = addition->ending);
        }
        if (i == plan->lines->len || plan->removed[i])
            continue;
        const FilesLine *line = FILES_LINE(plan->lines, i);
        g_string_append_len(out, line->text, line->length);
        files_append_ending(out, ending = ending_near(plan, i));
    }
    if (!plan->final_newline)
        g_string_truncate(out, out->len - ending);
}

GString *
files_hunks_apply(const GString *file, const GPtrArray *hunks, GError **error)
{
    /* git's diffs have the BOM in the first line. A model is never shown it. */
    gsize bom = any_line(hunks, quotes_bom) ? 0 : kerf_text_bom_length(file->str, file->len);
    g_auto(Plan) plan = {
        .locator = files_locator_new(file->str + bom, file->len - bom),
        .has_crlf = any_line(hunks, ends_in_crlf),
        .final_newline = file->len == bom || file->str[file->len - 1] == '\n',
        .additions = g_array_new(FALSE, FALSE, sizeof(Addition)),
    };
    plan.lines = files_locator_lines(plan.locator);
    plan.removed = g_new0(guint8, plan.lines->len + 1);
    g_array_set_clear_func(plan.additions, addition_clear);
    files_spelling_init(&plan.spelling, file->str, file->len);

    for (guint i = 0; i < hunks->len; i++) {
        if (!plan_hunk(&plan, hunks->pdata[i], error)) {
            g_prefix_error(error, "hunk %u: ", i + 1);
            return NULL;
        }
    }
    GString *out = g_string_new_len(file->str, bom);
    render(&plan, out);
    return out;
}
