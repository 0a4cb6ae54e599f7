#include "locate.h"

#include "base/error.h"
#include "hint.h"

#include <string.h>

/* Lines compared for one file. Only thousands of hunks among lines that all look alike need more.
 */
enum { MAX_COMPARISONS = 50 * 1000 * 1000 };

/* Text as lines, both as it is and folded. */
typedef struct {
    FilesFold *fold;
    GArray *real, *folded;
} View;

struct FilesLocator {
    const char *bytes;
    gsize length;
    View file;
    GHashTable *numbers; /* for each folded line, a GArray of the places where it stands */
    guint cursor;        /* the end of the previous hunk */
    gint64 drift;        /* how wrong its line number was */
    gint64 comparisons;
};

typedef enum { FIT_NONE, FIT_LOOSE, FIT_EXACT } Fit;

typedef struct {
    FilesPlace place;
    Fit fit;
} Candidate;

static GArray *
whole_lines(const char *bytes, gsize length)
{
    GArray *lines = files_lines_split(bytes, length);
    return g_array_set_size(lines, lines->len - (FILES_LINE(lines, lines->len - 1)->length == 0));
}

static View
view_of(const char *bytes, gsize length)
{
    FilesFold *fold = files_fold_new(bytes, length, FILES_FOLD_INDENT);
    return (View){ fold, whole_lines(bytes, length),
                   whole_lines(fold->text->str, fold->text->len) };
}

static void
view_clear(View *view)
{
    files_fold_free(view->fold);
    g_array_unref(view->real);
    g_array_unref(view->folded);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(View, view_clear)

FilesLocator *
files_locator_new(const char *bytes, gsize length)
{
    FilesLocator *locator = g_new0(FilesLocator, 1);
    locator->bytes = bytes;
    locator->length = length;
    locator->file = view_of(bytes, length);
    locator->numbers = g_hash_table_new_full(files_line_hash, files_line_equal, NULL,
                                             (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < locator->file.folded->len; i++) {
        FilesLine *line = FILES_LINE(locator->file.folded, i);
        /* Folding keeps the blanks after a last line that has no ending. */
        while (line->length > 0 &&
               (line->text[line->length - 1] == ' ' || line->text[line->length - 1] == '\t') &&
               line->ending == 0)
            line->length--;
        GArray *numbers = g_hash_table_lookup(locator->numbers, line);
        if (numbers == NULL) {
            numbers = g_array_new(FALSE, FALSE, sizeof(guint));
            g_hash_table_insert(locator->numbers, line, numbers);
        }
        g_array_append_val(numbers, i);
    }
    return locator;
}

void
files_locator_free(FilesLocator *locator)
{
    g_hash_table_unref(locator->numbers);
    view_clear(&locator->file);
    g_free(locator);
}

GArray *
files_locator_lines(const FilesLocator *locator)
{
    return locator->file.real;
}

static Candidate
try_at(FilesLocator *locator, const View *quoted, gint64 line)
{
    const View *file = &locator->file;
    guint count = quoted->real->len;
    Candidate candidate = { .place.line = line, .fit = FIT_EXACT };
    if (line < 0 || line + count > file->real->len)
        return (Candidate){ 0 };
    for (guint i = 0; i < count; i++) {
        locator->comparisons++;
        if (files_line_equal(FILES_LINE(quoted->real, i), FILES_LINE(file->real, line + i)))
            continue;
        if (!files_line_equal(FILES_LINE(quoted->folded, i), FILES_LINE(file->folded, line + i)))
            return (Candidate){ 0 };
        candidate.fit = FIT_LOOSE;
    }
    if (candidate.fit == FIT_LOOSE &&
        !files_indent_fit(&candidate.place.indent, FILES_LINE(quoted->real, 0),
                          FILES_LINE(file->real, line), count))
        return (Candidate){ 0 };
    return candidate;
}

/* The best-fitting places from line `from` on, in order. Only where the quotation's rarest line
 * stands need be tried. */
static GArray *
find_candidates(FilesLocator *locator, const View *quoted, guint from)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Candidate));
    GArray *rarest = NULL;
    guint offset = 0;
    for (guint i = 0; i < quoted->folded->len; i++) {
        GArray *numbers = g_hash_table_lookup(locator->numbers, FILES_LINE(quoted->folded, i));
        if (numbers == NULL)
            return found;
        if (rarest == NULL || numbers->len < rarest->len) {
            rarest = numbers;
            offset = i;
        }
    }
    Fit best = FIT_LOOSE;
    for (guint i = 0; rarest != NULL && i < rarest->len && locator->comparisons++ < MAX_COMPARISONS;
         i++) {
        gint64 line = (gint64)g_array_index(rarest, guint, i) - offset;
        Candidate candidate = line >= from ? try_at(locator, quoted, line) : (Candidate){ 0 };
        if (candidate.fit > best)
            g_array_set_size(found, 0);
        best = MAX(best, candidate.fit);
        if (candidate.fit == best)
            g_array_append_val(found, candidate);
    }
    return found;
}

/* The first line from `from` on that is `anchor`, or else that holds it, or -1. */
static gint64
find_anchor(FilesLocator *locator, const FilesLine *anchor, guint from)
{
    g_auto(View) view = view_of(anchor->text, anchor->length);
    const FilesLine *wanted = FILES_LINE(view.folded, 0);
    const GArray *numbers = g_hash_table_lookup(locator->numbers, wanted);
    for (guint i = 0; numbers != NULL && i < numbers->len; i++) {
        locator->comparisons++;
        if (g_array_index(numbers, guint, i) >= from)
            return g_array_index(numbers, guint, i);
    }
    for (guint i = from; i < locator->file.folded->len; i++) {
        const FilesLine *line = FILES_LINE(locator->file.folded, i);
        locator->comparisons++;
        if (memmem(line->text, line->length, wanted->text, wanted->length) != NULL)
            return i;
    }
    return -1;
}

/* The line of the hunk's last anchor, or -1 if it has none or the file lacks one. */
static gint64
follow_anchors(FilesLocator *locator, const FilesHunk *hunk)
{
    gint64 line = -1;
    for (guint i = 0; i < hunk->anchors->len && locator->comparisons < MAX_COMPARISONS; i++) {
        const FilesLine *anchor = FILES_LINE(hunk->anchors, i);
        line = find_anchor(locator, anchor, i > 0 ? line + 1 : locator->cursor);
        /* Two hunks in one function both name it. */
        if (line < 0 && i == 0)
            line = find_anchor(locator, anchor, 0);
        if (line < 0)
            return -1;
    }
    return line;
}

static gboolean
place_insertion(FilesLocator *locator, const FilesHunk *hunk, FilesPlace *place, GError **error)
{
    gint64 line = locator->file.real->len;
    if (hunk->start >= 0)
        line = CLAMP(hunk->start + locator->drift, 0, line);
    else if (hunk->anchors->len > 0 && !hunk->at_end &&
             (line = follow_anchors(locator, hunk) + 1) == 0)
        return kerf_fail(error, KERF_ERROR_NOT_FOUND,
                         "the line after its @@ is not in the file. Add lines of context.");
    *place = (FilesPlace){ .line = line };
    return TRUE;
}

#define PLACE(candidates, index) (g_array_index(candidates, Candidate, index).place)

static FilesPlace
nearest(GArray *candidates, gint64 line)
{
    guint best = 0;
    for (guint i = 1; i < candidates->len; i++) {
        if (ABS(PLACE(candidates, i).line - line) < ABS(PLACE(candidates, best).line - line))
            best = i;
    }
    return PLACE(candidates, best);
}

static gboolean
search(FilesLocator *locator, const FilesHunk *hunk, const View *quoted, FilesPlace *place,
       GError **error)
{
    gint64 anchor = follow_anchors(locator, hunk);
    guint from = MAX(anchor, 0);
    /* After the previous hunk if it can be, though hunks may share context or be out of order. */
    g_autoptr(GArray) found = find_candidates(locator, quoted, MAX(from, locator->cursor));
    if (found->len == 0 && locator->cursor > from) {
        g_array_unref(found);
        found = find_candidates(locator, quoted, from);
    }
    if (locator->comparisons >= MAX_COMPARISONS)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE,
                         "too many lines look alike. Give true line numbers, or fewer hunks.");
    if (found->len == 0) {
        const char *text = FILES_LINE(quoted->real, 0)->text;
        g_autofree char *hint = files_hint(locator->bytes, locator->length, text, strlen(text));
        return kerf_fail(error, KERF_ERROR_NOT_FOUND, "its lines are not in the file%s. %s",
                         anchor >= 0 ? " after its @@ line" : "", hint);
    }
    if (found->len > 1 && hunk->start < 0 && anchor < 0 && !hunk->at_end)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "it fits in %u places, first at lines %u and %u. Add lines of context, or "
                         "put a line from above it after the @@.",
                         found->len, PLACE(found, 0).line + 1, PLACE(found, 1).line + 1);
    *place = nearest(found, hunk->at_end       ? locator->file.real->len
                            : hunk->start >= 0 ? hunk->start - 1 + locator->drift
                                               : 0);
    return TRUE;
}

gboolean
files_locator_find(FilesLocator *locator, const FilesHunk *hunk, const GString *quoted,
                   FilesPlace *place, GError **error)
{
    if (quoted->len == 0)
        return place_insertion(locator, hunk, place, error);
    g_auto(View) view = view_of(quoted->str, quoted->len);
    Candidate stated =
        try_at(locator, &view, hunk->start < 0 ? -1 : hunk->start - 1 + locator->drift);
    *place = stated.place;
    if (stated.fit != FIT_EXACT && !search(locator, hunk, &view, place, error))
        return FALSE;
    if (hunk->start >= 0)
        locator->drift = place->line - (hunk->start - 1);
    locator->cursor = place->line + view.real->len;
    return TRUE;
}
