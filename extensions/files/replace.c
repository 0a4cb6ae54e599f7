#include "replace.h"

#include "base/error.h"
#include "base/text.h"
#include "hint.h"
#include "rewrite.h"

#include <string.h>

enum { NEAR_LINES = 20, LISTED_HITS = 10 };

typedef struct {
    FilesFoldLevel level;
    gboolean unescape;
    const char *liberty;
} Attempt;

static const Attempt verbatim = { FILES_FOLD_NOTHING, FALSE, NULL };
static const Attempt attempts[] = {
    { FILES_FOLD_ENDINGS, FALSE, NULL },
    { FILES_FOLD_ENDINGS, TRUE, "surplus backslashes" },
    { FILES_FOLD_LOOKS, FALSE, "the kind of quotes, dashes and spaces" },
    { FILES_FOLD_INDENT, FALSE, "indentation" },
};

typedef struct {
    guint start, end, line;
} Hit;

#define HIT(hits, index) (&g_array_index(hits, Hit, index))

/* One attempt's view of an edit. */
typedef struct {
    const char *bytes; /* the file after its BOM */
    gsize length;
    FilesFoldLevel level;
    GString *old, *new;
    GArray *hits;
} Search;

static void
search_clear(Search *search)
{
    g_string_free(search->old, TRUE);
    g_string_free(search->new, TRUE);
    g_array_unref(search->hits);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* Undoes one level of escaping. Unlike g_strcompress, it leaves unknown escapes alone. */
static char *
unescape(const char *text)
{
    static const char escaped[] = "ntr\"'`$\\", plain[] = "\n\t\r\"'`$\\";
    GString *out = g_string_new(NULL);
    for (; *text != '\0'; text++) {
        const char *known = text[0] == '\\' && text[1] != '\0' ? strchr(escaped, text[1]) : NULL;
        g_string_append_c(out, known != NULL ? plain[known - escaped] : *text);
        text += known != NULL;
    }
    return g_string_free(out, FALSE);
}

static GString *
to_bytes(const char *text, const Attempt *attempt, const FilesSpelling *spelling)
{
    g_autofree char *unescaped = attempt->unescape ? unescape(text) : NULL;
    if (unescaped != NULL)
        text = unescaped;
    GString *bytes = g_string_new(NULL);
    files_spelling_append(spelling, bytes, text, strlen(text));
    return bytes;
}

/* For each prefix of `needle`, the length of the longest shorter prefix that also ends it. */
static guint *
borders_of(const GString *needle)
{
    guint *borders = g_new0(guint, needle->len);
    for (guint i = 1, border = 0; i < needle->len; i++) {
        while (border > 0 && needle->str[i] != needle->str[border])
            border = borders[border - 1];
        border += needle->str[i] == needle->str[border];
        borders[i] = border;
    }
    return borders;
}

/* Adds the hit at `start` of the folded file, unless it does not begin as `old` does. */
static void
add_hit(Search *search, const FilesFold *file, gsize start, gsize length, guint line)
{
    Hit hit = { files_fold_origin(file, start), files_fold_origin(file, start + length), line };
    if (search->level == FILES_FOLD_INDENT) {
        gboolean indented = search->old->str[0] == ' ' || search->old->str[0] == '\t';
        if (indented && start > 0 && file->text->str[start - 1] != '\n')
            return;
        if (!indented)
            hit.start += strspn(search->bytes + hit.start, " \t");
    }
    g_array_append_val(search->hits, hit);
}

/* Knuth-Morris-Pratt, since memmem would take quadratic time to find hits that overlap. */
static void
find_hits(Search *search)
{
    g_autoptr(FilesFold) old = files_fold_new(search->old->str, search->old->len, search->level);
    const GString *needle = old->text;
    if (search->level >= FILES_FOLD_LOOKS && strspn(needle->str, "\n") == needle->len)
        return;
    g_autoptr(FilesFold) file = files_fold_new(search->bytes, search->length, search->level);
    g_autofree guint *borders = borders_of(needle);
    guint needle_lines = 0;
    for (gsize i = 0; i < needle->len; i++)
        needle_lines += needle->str[i] == '\n';

    for (guint i = 0, matched = 0, line = 1; i < file->text->len; i++) {
        char byte = file->text->str[i];
        line += byte == '\n';
        while (matched > 0 && byte != needle->str[matched])
            matched = borders[matched - 1];
        matched += byte == needle->str[matched];
        if (matched == needle->len) {
            add_hit(search, file, i + 1 - matched, matched, line - needle_lines);
            matched = borders[matched - 1];
        }
    }
}

static gboolean
fail_ambiguous(GArray *hits, const char *advice, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < MIN(hits->len, LISTED_HITS); i++)
        g_string_append_printf(lines, "%s%u", i > 0 ? ", " : "", HIT(hits, i)->line);
    return kerf_fail(error, KERF_ERROR_INVALID, "oldString matches %u times, at lines %s%s. %s",
                     hits->len, lines->str, hits->len > LISTED_HITS ? ", …" : "", advice);
}

static gboolean
keep_nearest(GArray *hits, gint64 line, GError **error)
{
    Hit nearest = { 0 };
    gint64 least = G_MAXINT64;
    gboolean tie = FALSE;
    for (guint i = 0; i < hits->len; i++) {
        gint64 distance = ABS(HIT(hits, i)->line - line);
        if (distance <= least) {
            tie = distance == least;
            nearest = *HIT(hits, i);
            least = distance;
        }
    }
    if (least > NEAR_LINES)
        return fail_ambiguous(hits, "None is within 20 lines of startLine: give one of these.",
                              error);
    if (tie)
        return fail_ambiguous(hits, "Two are equally near startLine: quote more around it.", error);
    *HIT(hits, 0) = nearest;
    g_array_set_size(hits, 1);
    return TRUE;
}

/* Leaves only the hits to replace. */
static gboolean
choose_hits(GArray *hits, const FilesEdit *edit, GError **error)
{
    if (hits->len == 1)
        return TRUE;
    if (!edit->all && edit->near_line > 0)
        return keep_nearest(hits, edit->near_line, error);
    if (!edit->all)
        return fail_ambiguous(hits, "Quote more around it, or give startLine or replaceAll.",
                              error);

    guint kept = 1;
    for (guint i = 1; i < hits->len; i++) {
        if (HIT(hits, i)->start >= HIT(hits, kept - 1)->end)
            *HIT(hits, kept++) = *HIT(hits, i);
    }
    g_array_set_size(hits, kept);
    return TRUE;
}

static gboolean
fail_missed(const char *bytes, gsize length, const char *old, GError **error)
{
    g_autofree char *hint = files_hint(bytes, length, old, strlen(old));
    return kerf_fail(error, KERF_ERROR_NOT_FOUND, "oldString was not found. %s", hint);
}

static gboolean
splice_hits(const Search *search, GString *out, GError **error)
{
    g_autoptr(FilesRewrite) rewrite = files_rewrite_new(search->old, search->new);
    const char *end = search->bytes + search->length;
    FilesLine line = files_line_at(search->bytes, end);
    guint ending = MAX(line.ending, 1), done = 0;
    for (guint i = 0; i < search->hits->len; i++) {
        const Hit *hit = HIT(search->hits, i);
        /* The ending of the line in which the hit stops, or else of the one before. */
        while (line.ending > 0 &&
               line.text + line.length + line.ending < search->bytes + hit->end + 1) {
            line = files_line_at(line.text + line.length + line.ending, end);
            ending = line.ending > 0 ? line.ending : ending;
        }
        g_string_append_len(out, search->bytes + done, hit->start - done);
        done = hit->end;
        if (search->level == FILES_FOLD_NOTHING)
            g_string_append_len(out, search->new->str, search->new->len);
        else if (!files_rewrite_append(rewrite, out, search->bytes + hit->start, done - hit->start,
                                       ending, search->level == FILES_FOLD_INDENT))
            return fail_missed(search->bytes, search->length, search->old->str, error);
        if (out->len + search->length - done > FILES_MAX_SIZE)
            return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The file would grow past %d MiB.",
                             FILES_MAX_MEBIBYTES);
    }
    g_string_append_len(out, search->bytes + done, search->length - done);
    return TRUE;
}

static gboolean
replace_hits(GString *file, const Search *search, GError **error)
{
    g_autoptr(GString) out = g_string_new_len(file->str, search->bytes - file->str);
    if (!splice_hits(search, out, error))
        return FALSE;
    if (g_string_equal(out, file))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "The edit changes nothing: the file already reads as newString.");
    g_string_append_len(g_string_truncate(file, 0), out->str, out->len);
    return TRUE;
}

static gboolean
differ_only_in_endings(const char *a, const char *b)
{
    g_autoptr(FilesFold) first = files_fold_new(a, strlen(a), FILES_FOLD_ENDINGS);
    g_autoptr(FilesFold) second = files_fold_new(b, strlen(b), FILES_FOLD_ENDINGS);
    return g_string_equal(first->text, second->text);
}

gboolean
files_replace(GString *file, const FilesEdit *edit, FilesReplaced *replaced, GError **error)
{
    gsize bom = kerf_text_bom_length(file->str, file->len);
    const char *old = edit->old, *new = edit->new;
    if (bom > 0) {
        old += kerf_text_bom_length(old, strlen(old));
        new += kerf_text_bom_length(new, strlen(new));
    }
    if (*old == '\0')
        return kerf_fail(
            error, KERF_ERROR_INVALID,
            "oldString is empty. To insert, quote a neighbouring line in both strings; "
            "to fill a file, use write_file.");
    if (strcmp(old, new) == 0)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "oldString and newString are the same, so the edit changes nothing.");

    FilesSpelling spelling;
    files_spelling_init(&spelling, file->str, file->len);
    gboolean converts_endings = differ_only_in_endings(old, new);
    for (guint i = 0; i < (converts_endings ? 1 : G_N_ELEMENTS(attempts)); i++) {
        const Attempt *attempt = converts_endings ? &verbatim : &attempts[i];
        g_auto(Search) search = {
            .bytes = file->str + bom,
            .length = file->len - bom,
            .level = attempt->level,
            .old = to_bytes(old, attempt, &spelling),
            .new = to_bytes(new, attempt, &spelling),
            .hits = g_array_new(FALSE, FALSE, sizeof(Hit)),
        };
        find_hits(&search);
        if (search.hits->len == 0)
            continue;
        if (!choose_hits(search.hits, edit, error))
            return FALSE;
        *replaced =
            (FilesReplaced){ search.hits->len, HIT(search.hits, 0)->line, attempt->liberty };
        return replace_hits(file, &search, error);
    }
    return fail_missed(file->str + bom, file->len - bom, old, error);
}
