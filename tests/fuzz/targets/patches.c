/* patches.c: a patch, and a file to apply it to. The file gains and loses exactly the lines that
 * the hunks say, and a patch that was saved with CRLF and a BOM does the same. */
#include "base/text.h"
#include "files/hunks.h"
#include "fuzz.h"

#include <string.h>

static gint64
count_marks(const GPtrArray *hunks, char mark)
{
    gint64 count = 0;
    for (guint i = 0; i < hunks->len; i++) {
        const GArray *lines = ((const FilesHunk *)hunks->pdata[i])->lines;
        for (guint j = 0; j < lines->len; j++)
            count += g_array_index(lines, FilesHunkLine, j).mark == mark;
    }
    return count;
}

static GArray *
lines_of(const GString *file)
{
    gsize bom = kerf_text_bom_length(file->str, file->len);
    GArray *lines = files_lines_split(file->str + bom, file->len - bom);
    /* What follows the last ending is a line only if it has text. */
    return g_array_set_size(lines, lines->len - (FILES_LINE(lines, lines->len - 1)->length == 0));
}

static void
check_lines(const GString *file, const GString *patched, const GPtrArray *hunks)
{
    g_autoptr(GArray) before = lines_of(file);
    g_autoptr(GArray) after = lines_of(patched);
    gint64 removed = count_marks(hunks, '-'), added = count_marks(hunks, '+');
    /* A last line with neither text nor ending cannot be seen. */
    g_assert_cmpint(ABS(before->len + added - removed - after->len), <=, 1);

    gint64 lost = 0;
    for (guint i = 0; i < before->len; i++) {
        const FilesLine *line = FILES_LINE(before, i);
        lost += memmem(patched->str, patched->len, line->text, line->length) == NULL;
    }
    g_assert_cmpint(lost, <=, removed);
    if (removed + added == 0)
        g_assert_cmpint(ABS((gint64)patched->len - (gint64)file->len), <=, 2);
}

static GString *
outcome(const char *patch, const GString *file)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) sections = files_patch_parse(patch, &error);
    g_assert_true((sections == NULL) != (error == NULL));
    GString *log = g_string_new(error != NULL ? error->message : NULL);
    for (guint i = 0; sections != NULL && i < sections->len; i++) {
        const FilesSection *section = sections->pdata[i];
        g_assert_true(section->from != NULL || section->to != NULL);
        g_string_append_printf(log, "%s to %s, %o: ", section->from ?: "", section->to ?: "",
                               section->mode);
        g_clear_error(&error);
        g_autoptr(GString) patched = files_hunks_apply(file, section->hunks, &error);
        g_assert_true((patched == NULL) != (error == NULL));
        if (patched == NULL) {
            g_assert_true(g_utf8_validate(error->message, -1, NULL));
            g_string_append(log, error->message);
        } else {
            check_lines(file, patched, section->hunks);
            g_string_append_len(log, patched->str, patched->len);
        }
    }
    return log;
}

void
fuzz_one(FuzzInput input)
{
    g_autofree char *patch = fuzz_take_text(&input);
    g_autoptr(GString) file = g_string_new_len(input.bytes, input.length);
    g_autoptr(GString) plain = outcome(patch, file);
    if (strchr(patch, '\r') != NULL || g_str_has_prefix(patch, "\uFEFF"))
        return;
    g_autoptr(GString) foreign = g_string_prepend(g_string_new(patch), "\uFEFF");
    g_string_replace(foreign, "\n", "\r\n", 0);
    fuzz_assert_same(g_steal_pointer(&plain), outcome(foreign->str, file));
}
