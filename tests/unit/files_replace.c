/* Seeded random edits, against oracles that are too simple to be wrong. */
#include "lines.h"
#include "replace.h"
#include "rewrite.h"

#include <string.h>

enum { ROUNDS = 3000, SEED = 20 };

static char *
random_text(GRand *rand, const char *const *pieces, int least, int most)
{
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(rand, least, most + 1); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(rand, 0, g_strv_length((GStrv)pieces))]);
    return g_string_free(text, FALSE);
}

static GString *
replaced(const char *text, const char *old, const char *new)
{
    GString *result = g_string_new(text);
    g_string_replace(result, old, new, 0);
    return result;
}

static const char *const plain[] = { "a", "b", " ", "\t", "\n", "é", NULL };

static void
test_replace_all_is_string_replacement_in_either_ending(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
    guint checked = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_text(rand, plain, 5, 60);
        g_autofree char *old = random_text(rand, plain, 1, 3);
        g_autofree char *new = random_text(rand, plain, 0, 5);
        if (strstr(text, old) == NULL || strchr(text, '\n') == NULL || strcmp(old, new) == 0)
            continue;
        const char *ending = round % 2 ? "\r\n" : "\n";
        g_autoptr(GString) file = replaced(text, "\n", ending);
        g_autoptr(GString) wanted = replaced(text, old, new);
        g_string_replace(wanted, "\n", ending, 0);

        FilesReplaced result;
        g_assert_true(files_replace(file, &(FilesEdit){ old, new, TRUE, 0 }, &result, NULL));
        g_assert_cmpstr(file->str, ==, wanted->str);
        checked++;
    }
    g_assert_cmpuint(checked, >, ROUNDS / 4);
}

static void
test_a_single_edit_needs_exactly_one_hit(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_text(rand, (const char *[]){ "a", "b", NULL }, 1, 20);
        g_autofree char *old = random_text(rand, (const char *[]){ "a", "b", NULL }, 1, 5);
        const char *first = strstr(text, old);
        gboolean once = first != NULL && strstr(first + 1, old) == NULL;
        g_autoptr(GString) wanted = once ? replaced(text, old, "X") : g_string_new(text);

        g_autoptr(GString) file = g_string_new(text);
        FilesReplaced result;
        g_assert_cmpint(files_replace(file, &(FilesEdit){ old, "X", FALSE, 0 }, &result, NULL), ==,
                        once);
        g_assert_cmpstr(file->str, ==, wanted->str);
    }
}

static void
test_any_edit_leaves_the_bytes_around_it(void)
{
    static const char *const odd[] = { "a",  " ", "\t",   "\n",    "\r\n", "\r",     "“",
                                       "\"", "—", "\xE9", "\\xE9", "\\n",  "\u00A0", NULL };
    g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
    guint loose = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *middle = random_text(rand, odd, 0, 30);
        g_autofree char *old = random_text(rand, odd, 1, 3);
        g_autofree char *new = random_text(rand, odd, 0, 4);
        g_autofree char *text = g_strconcat("\xEF\xBB\xBF<\xFF>", middle, "<\xFE>", NULL);
        g_autoptr(GString) file = g_string_new(text);
        FilesReplaced result;
        if (!files_replace(file, &(FilesEdit){ old, new, round % 2, round % 3 }, &result, NULL)) {
            g_assert_cmpstr(file->str, ==, text);
            continue;
        }
        loose += result.liberty != NULL;
        g_assert_true(g_str_has_prefix(file->str, "\xEF\xBB\xBF<\xFF>"));
        g_assert_true(g_str_has_suffix(file->str, "<\xFE>"));
    }
    g_assert_cmpuint(loose, >, 50);
}

static void
test_writing_back_what_was_shown_changes_nothing(void)
{
    static const char *const pieces[] = { "a", "b", "\n", "\r\n", "\xE9", NULL };
    g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_text(rand, pieces, 0, 30);
        g_autoptr(GString) shown = replaced(text, "\r\n", "\n");
        g_string_replace(shown, "\xE9", "\\xE9", 0);
        g_autoptr(GString) file = g_string_prepend(g_string_new(text), round % 2 ? "\uFEFF" : "");
        g_autoptr(GString) written = files_rewrite_whole(file, shown->str);
        g_assert_cmpstr(written->str, ==, file->str);
    }
}

static gboolean
note_record(const char *bytes, gsize length, gsize full_length, gpointer notes)
{
    g_string_append_printf(notes, "%.*s/%zu ", (int)length, bytes, full_length);
    return TRUE;
}

static void
test_records_do_not_depend_on_how_a_stream_is_cut(void)
{
    const char *stream = "ab\n\nlong line\nend";
    for (gsize step = 1; step <= strlen(stream); step++) {
        g_autoptr(GString) notes = g_string_new(NULL);
        g_auto(FilesSplitter) splitter = { '\n', 4, note_record, notes, NULL, 0 };
        for (gsize at = 0; at < strlen(stream); at += step)
            files_splitter_feed(&splitter, stream + at, MIN(step, strlen(stream) - at));
        files_splitter_finish(&splitter);
        g_assert_cmpstr(notes->str, ==, "ab/2 /0 long/9 end/3 ");
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/replace/all", test_replace_all_is_string_replacement_in_either_ending);
    g_test_add_func("/replace/one", test_a_single_edit_needs_exactly_one_hit);
    g_test_add_func("/replace/around", test_any_edit_leaves_the_bytes_around_it);
    g_test_add_func("/rewrite/whole", test_writing_back_what_was_shown_changes_nothing);
    g_test_add_func("/lines/stream", test_records_do_not_depend_on_how_a_stream_is_cut);
    return g_test_run();
}
