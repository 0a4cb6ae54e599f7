/* Seeded random text for the patch parser, with the sanitizers watching. */
#include "hunks.h"

enum { ROUNDS = 20000, SEED = 21 };

static const char *const openings[] = {
    "--- a/f\n+++ b/f\n@@ -1 +1 @@\n",
    "*** Update File: f\n",
    "diff --git a/f b/f\n",
    "",
};

static const char *const pieces[] = {
    "@@\n",
    "@@ -2,1 +2,9 @@\n",
    "@@ -99999999999999999999\n",
    "@@ one\n",
    "@@ \t\n",
    "@@",
    " one\n",
    "-one\n",
    "-two\n",
    "-\tthree\n",
    "-  three\n",
    " \n",
    "\n",
    "+new\n",
    "+\r\n",
    "+",
    "-",
    "\r",
    "\\ No newline at end of file\n",
    "*** End of File\n",
    "*** End Patch\n",
    "*** Add File: g\n",
    "*** Move to:",
    "--- ",
    "+++ ",
    "--- /dev/null\n",
    "\"",
    "\\",
    "```\n",
    "diff --git ",
    "rename from ",
    "rename to x\n",
    "new mode 100755\n",
    "\uFEFF",
};

static void
check_section(const FilesSection *section, guint *applied)
{
    g_assert_true(section->from != NULL || section->to != NULL);
    g_autoptr(GString) file = g_string_new("first\none\r\ntwo\n\n\tthree\none\nlast");
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) after = files_hunks_apply(file, section->hunks, &error);
    g_assert_true((after == NULL) != (error == NULL));
    if (after == NULL)
        return;
    g_assert_nonnull(g_strstr_len(after->str, -1, "first\n"));
    g_assert_nonnull(g_strstr_len(after->str, -1, "last"));
    *applied += !g_string_equal(after, file);
}

static void
test_any_text_fails_clearly_or_keeps_unnamed_lines(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
    guint applied = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) text = g_string_new(openings[round % G_N_ELEMENTS(openings)]);
        for (int count = g_rand_int_range(rand, 0, 9); count > 0; count--)
            g_string_append(text, pieces[g_rand_int_range(rand, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *exact = g_strdup(text->str); /* so that reading past its end is caught */
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) sections = files_patch_parse(exact, &error);
        g_assert_true((sections == NULL) != (error == NULL));
        for (guint i = 0; sections != NULL && i < sections->len; i++)
            check_section(sections->pdata[i], &applied);
    }
    g_assert_cmpuint(applied, >, 200);
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/patch/any-text", test_any_text_fails_clearly_or_keeps_unnamed_lines);
    return g_test_run();
}
