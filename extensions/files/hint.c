#include "hint.h"

#include "fold.h"

enum { PAIRS = 1 << 16, LINES_AROUND = 5, SHOWN_CHARACTERS = 300 };
static const double least_likeness = 0.3;

static GArray *
split_folded(const FilesFold *fold)
{
    return files_lines_split(fold->text->str, fold->text->len);
}

/* The quoted line that best explains a miss: the longest that the file lacks, else the longest. */
static guint
choose_probe(GArray *lines, GArray *quoted)
{
    g_autoptr(GHashTable) lacking = g_hash_table_new(files_line_hash, files_line_equal);
    for (guint i = 0; i < quoted->len; i++) {
        if (FILES_LINE(quoted, i)->length > 0)
            g_hash_table_add(lacking, FILES_LINE(quoted, i));
    }
    for (guint i = 0; i < lines->len; i++)
        g_hash_table_remove(lacking, FILES_LINE(lines, i));

    guint probe = 0, longest = 0;
    for (guint i = 0; i < quoted->len; i++) {
        const FilesLine *line = FILES_LINE(quoted, i);
        if (line->length > longest &&
            (g_hash_table_size(lacking) == 0 || g_hash_table_contains(lacking, line))) {
            probe = i;
            longest = line->length;
        }
    }
    return probe;
}

/* The byte at `i` with the one before it. */
static guint
pair_at(const FilesLine *line, guint i)
{
    guchar before = i > 0 ? g_ascii_tolower(line->text[i - 1]) : 0;
    return before << 8 | (guchar)g_ascii_tolower(line->text[i]);
}

/* The line that shares most pairs of bytes with `probe` for its length, or -1. */
static int
most_alike(GArray *lines, const FilesLine *probe)
{
    g_autofree guint *wanted = g_new0(guint, PAIRS);
    g_autofree guint *seen = g_new0(guint, PAIRS);
    for (guint i = 0; i < probe->length; i++)
        wanted[pair_at(probe, i)]++;

    int best = -1;
    double best_likeness = least_likeness;
    for (guint number = 0; number < lines->len; number++) {
        const FilesLine *line = FILES_LINE(lines, number);
        guint shared = 0;
        for (guint i = 0; i < line->length; i++)
            shared += seen[pair_at(line, i)]++ < wanted[pair_at(line, i)];
        for (guint i = 0; i < line->length; i++)
            seen[pair_at(line, i)] = 0;
        double likeness = 2.0 * shared / MAX(line->length + probe->length, 1);
        if (likeness > best_likeness) {
            best = (int)number;
            best_likeness = likeness;
        }
    }
    return best;
}

char *
files_hint(const char *bytes, gsize length, const char *quoted, gsize quoted_length)
{
    g_autoptr(FilesFold) file = files_fold_new(bytes, length, FILES_FOLD_INDENT);
    g_autoptr(FilesFold) quotation = files_fold_new(quoted, quoted_length, FILES_FOLD_INDENT);
    g_autoptr(GArray) lines = split_folded(file);
    g_autoptr(GArray) quoted_lines = split_folded(quotation);
    guint probe = choose_probe(lines, quoted_lines);
    int best = most_alike(lines, FILES_LINE(quoted_lines, probe));
    if (best < 0)
        return g_strdup("No line is like it. Read the file again, and copy from it exactly.");

    g_autoptr(GArray) real = files_lines_split(bytes, length);
    guint first = best - MIN(MIN(probe, LINES_AROUND), (guint)best);
    guint last = MIN(best + MIN(quoted_lines->len - 1 - probe, LINES_AROUND), real->len - 1);
    GString *hint = g_string_new("The nearest lines follow. Copy exactly, without the numbers:");
    for (guint i = first; i <= last; i++) {
        const FilesLine *line = FILES_LINE(real, i);
        if (line->length + line->ending == 0)
            break;
        g_string_append_printf(hint, "\n%u: ", i + 1);
        files_append_shown(hint, line->text, line->length, line->length, SHOWN_CHARACTERS);
    }
    return g_string_free(hint, FALSE);
}
