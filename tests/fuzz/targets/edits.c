/* edits.c: one edit. The input is its options, the old text, the new text and the file. A failure
 * changes nothing, and a success only what was matched. */
#include "base/text.h"
#include "files/fold.h"
#include "files/replace.h"
#include "files/rewrite.h"
#include "fuzz.h"

#include <string.h>

static guint
count_newlines(const char *bytes, gsize length)
{
    guint count = 0;
    for (gsize i = 0; i < length; i++)
        count += bytes[i] == '\n';
    return count;
}

static void
check_fold(const GString *file, FilesFoldLevel level)
{
    g_autoptr(FilesFold) fold = files_fold_new(file->str, file->len, level);
    g_assert_cmpuint(count_newlines(fold->text->str, fold->text->len), ==,
                     count_newlines(file->str, file->len));
    for (gsize i = 0; i < fold->text->len; i++)
        g_assert_cmpuint(files_fold_origin(fold, i), <, files_fold_origin(fold, i + 1));
    g_assert_cmpuint(files_fold_origin(fold, fold->text->len), ==, file->len);
}

/* Where the line of that number, from 1, starts. */
static gsize
line_start(const GString *file, guint number)
{
    gsize at = 0;
    for (; at < file->len && number > 1; at++)
        number -= file->str[at] == '\n';
    return at;
}

static void
check_other_lines(const GString *before, const GString *after, const FilesEdit *edit,
                  const FilesReplaced *replaced)
{
    gsize head = line_start(before, replaced->line);
    g_assert_cmpmem(before->str, head, after->str, MIN(head, after->len));
    g_autoptr(GString) old = g_string_new(edit->old);
    if (g_strcmp0(replaced->liberty, "surplus backslashes") == 0)
        g_string_replace(old, "\\n", "\n", 0);
    guint last = replaced->line + count_newlines(old->str, old->len);
    gsize tail = replaced->count == 1 ? before->len - line_start(before, last + 1) : 0;
    g_assert_cmpuint(head + tail, <=, after->len);
    g_assert_cmpmem(before->str + before->len - tail, tail, after->str + after->len - tail, tail);
}

/* With no CR and no BOM about, an exact match is replaced as GLib would. */
static void
check_exact(const GString *before, const GString *after, const FilesEdit *edit)
{
    g_autofree char *all = g_strconcat(before->str, edit->old, edit->new, NULL);
    if (strchr(all, '\r') != NULL || strstr(all, "\uFEFF") != NULL ||
        (edit->near_line > 0 && !edit->all))
        return;
    GString *expected = g_string_new(before->str);
    g_string_replace(expected, edit->old, edit->new, 0);
    fuzz_assert_same(expected, g_string_new(after->str));
}

/* Writing back what the model was shown changes nothing. */
static void
check_rewrite(const GString *file, const char *content)
{
    g_string_free(files_rewrite_whole(file, content), TRUE);
    g_autoptr(FilesFold) shown = files_fold_new(file->str, file->len, FILES_FOLD_ENDINGS);
    if (g_utf8_validate_len(file->str, file->len, NULL) && !files_is_binary(file->str, file->len) &&
        strstr(shown->text->str, "\r\n") == NULL)
        fuzz_assert_same(g_string_new(file->str), files_rewrite_whole(file, shown->text->str));
}

void
fuzz_one(FuzzInput input)
{
    FilesEdit edit = { .all = fuzz_take_choice(&input, 2) };
    edit.near_line = fuzz_take_choice(&input, 40);
    g_autofree char *old = fuzz_take_text(&input);
    g_autofree char *new = fuzz_take_text(&input);
    edit.old = old;
    edit.new = new;
    g_autoptr(GString) before = g_string_new_len(input.bytes, input.length);
    g_autoptr(GString) after = g_string_new_len(input.bytes, input.length);
    check_fold(before, FILES_FOLD_ENDINGS + edit.near_line % 3);
    check_rewrite(before, new);

    FilesReplaced replaced;
    g_autoptr(GError) error = NULL;
    gboolean done = files_replace(after, &edit, &replaced, &error);
    g_assert_true(done == (error == NULL) && done != g_string_equal(before, after));
    if (!done) {
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return;
    }
    check_other_lines(before, after, &edit, &replaced);
    if (!g_utf8_validate_len(before->str, before->len, NULL))
        return;
    g_assert_true(g_utf8_validate_len(after->str, after->len, NULL));
    if (replaced.liberty == NULL)
        check_exact(before, after, &edit);
}
