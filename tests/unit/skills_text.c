/* Seeded random skills, arguments and lists. */
#include "listing.h"

#include <string.h>

enum { ROUNDS = 1500, SEED = 7 };

static char *
random_text(GRand *rand, const char *const *pieces, int most)
{
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(rand, 0, most + 1); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(rand, 0, g_strv_length((GStrv)pieces))]);
    return g_string_free(text, FALSE);
}

static void
test_a_bom_and_crlf_change_nothing(void)
{
    static const char *const pieces[] = { "\n---\n", "\nname: ", "\ndescription: ",
                                          ">-\n  ",  "A b",      ": ",
                                          "[",       "]",        "\"",
                                          "é",       "\xff",     "\033",
                                          "\n",      NULL };
    g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
    int parsed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *rest = random_text(rand, pieces, 20);
        g_autofree char *plain = g_strconcat("---\n", rest, NULL);
        g_autoptr(GString) saved = g_string_append(g_string_new("\uFEFF"), plain);
        g_string_replace(saved, "\n", "\r\n", 0);
        g_autoptr(Skill) one = skill_parse(plain, "folder", FALSE, NULL);
        g_autoptr(Skill) other = skill_parse(saved->str, "folder", FALSE, NULL);
        g_assert_true((one == NULL) == (other == NULL));
        if (one == NULL || other == NULL)
            continue;
        parsed++;
        g_assert_cmpstr(one->name, ==, other->name);
        g_assert_cmpstr(one->description, ==, other->description);
        g_assert_cmpstr(one->body, ==, other->body);
        g_assert_null(strpbrk(one->name, "/. \n\033"));
        g_assert_null(strpbrk(one->description, "\n\033"));
        g_assert_true(g_utf8_validate(one->description, -1, NULL));
    }
    g_assert_cmpint(parsed, >, ROUNDS / 5);
}

static void
test_arguments_stay_text(void)
{
    static const char *const pieces[] = { "$1", "$ARGUMENTS", "$", " ", "'", "#", "\\", "é", NULL };
    g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
    g_autoptr(Skill) prompt = skill_parse("$2|$1|$3|$ARGUMENTS|$10$", "p", TRUE, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *first = random_text(rand, pieces, 6);
        g_autofree char *second = random_text(rand, pieces, 6);
        g_autofree char *arguments = g_strdup_printf("\"%s\"  \"%s\"", first, second);
        g_autofree char *expected = g_strdup_printf("%s|%s||%s|$10$", second, first, arguments);
        g_autofree char *actual = skill_expand(prompt, arguments, NULL);
        g_assert_cmpstr(actual, ==, expected);
    }
}

static void
test_a_list_keeps_to_its_budget_and_accounts_for_all(void)
{
    static const char *const pieces[] = { "word ", "長い", NULL };
    g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
    g_autoptr(GPtrArray) skills = g_ptr_array_new_with_free_func((GDestroyNotify)skill_free);
    for (int count = 1; count <= 200; count++) {
        g_autofree char *words = random_text(rand, pieces, 300);
        g_autofree char *body = g_strconcat("Does ", words, NULL);
        g_autofree char *name = g_strdup_printf("skill-%03d", count);
        g_ptr_array_add(skills, skill_parse(body, name, FALSE, NULL));
        gsize budget = g_rand_int_range(rand, 100, 6000);
        g_autofree char *list = listing_within(skills, budget);
        g_assert_cmpuint(strlen(list), <=, budget);
        g_assert_true(g_utf8_validate(list, -1, NULL));
        g_auto(GStrv) parts = g_strsplit(list, "skill-", -1);
        int missing = count - (int)(g_strv_length(parts) - 1);
        g_autofree char *more = g_strdup_printf(" and %d more", missing);
        g_assert_true(missing == 0 || strstr(list, more) != NULL);
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/skills/saved", test_a_bom_and_crlf_change_nothing);
    g_test_add_func("/skills/arguments", test_arguments_stay_text);
    g_test_add_func("/skills/budget", test_a_list_keeps_to_its_budget_and_accounts_for_all);
    return g_test_run();
}
