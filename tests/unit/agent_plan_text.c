/* Plans as Markdown, and the front matter of a subagent's file. */
#include "agent/plan_text.h"
#include "matter/front_matter.h"

enum { SEED = 20261228, ROUNDS = 300 };

static char *
random_text(GRand *random, int most_words)
{
    static const char *const words[] = { "a",   "é",       "😀",   " ",          "\n",    "\r\n",
                                         "1. ", "## Plan", "```", "**Steps:**", "Goal:", "---",
                                         ": ",  "[",       "{",   "\"",         "- ",    ">-",
                                         "&a",  "*a",      "\t" };
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, most_words); count > 0; count--)
        g_string_append(text, words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]);
    return g_string_free(text, FALSE);
}

static cJSON *
noisy(GRand *random, const char *mark)
{
    g_autofree char *before = random_text(random, 6), *after = random_text(random, 6);
    return kerf_json_printf("%s%s%s", before, mark, after);
}

static void
test_no_field_adds_or_hides_a_step(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        int count = g_rand_int_range(random, 1, 6);
        cJSON *steps = cJSON_CreateArray(), *files = cJSON_CreateArray();
        for (int i = 0; i < count; i++)
            cJSON_AddItemToArray(steps, noisy(random, "STEP"));
        cJSON_AddItemToArray(files, noisy(random, "FILE"));
        g_autoptr(cJSON) fields = kerf_json_object(
            "goal", noisy(random, "AIM"), "steps", steps, "key_files", files, "risks",
            noisy(random, "RISK"), "verification", noisy(random, "CHECK"), NULL);
        g_autofree char *text = kerf_plan_write(fields);
        g_autoptr(cJSON) plan = kerf_plan_read(text, NULL);
        g_assert_cmpint(cJSON_GetArraySize(kerf_json_get(plan, "steps")), ==, count);
        g_assert_nonnull(strstr(kerf_json_get_string(plan, "goal", ""), "AIM"));
        KERF_JSON_FOREACH(step, kerf_json_get(plan, "steps"))
            g_assert_nonnull(strstr(step->valuestring, "STEP"));

        g_autoptr(cJSON) again = kerf_plan_read(kerf_json_get_string(plan, "text", ""), NULL);
        g_assert_true(cJSON_Compare(plan, again, TRUE));
    }
}

static void
test_a_no_break_space_hides_no_step(void)
{
    g_autoptr(cJSON) plan =
        kerf_plan_read("## Plan\n**Goal:**\u00A0Round\n1. Read\n2.\u00A0Fix\n", NULL);
    g_assert_cmpstr(kerf_json_get_string(plan, "goal", ""), ==, "Round");
    g_assert_cmpint(cJSON_GetArraySize(kerf_json_get(plan, "steps")), ==, 2);
}

static void
test_a_bad_entry_spoils_no_other(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *noise = g_strdelimit(random_text(random, 12), "\r\n", ' ');
        g_autofree char *text =
            g_strdup_printf("---\nname: n\ndescription: %s\ntools: [a, b]\n---\nbody", noise);
        const char *body;
        g_autoptr(cJSON) fields = kerf_front_matter_read(text, &body, NULL);
        g_assert_cmpstr(kerf_json_get_string(fields, "name", NULL), ==, "n");
        g_assert_cmpint(cJSON_GetArraySize(kerf_json_get(fields, "tools")), ==, 2);
        g_assert_cmpstr(body, ==, "\nbody");
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plan/no-field-adds-or-hides-a-step", test_no_field_adds_or_hides_a_step);
    g_test_add_func("/front-matter/a-bad-entry-spoils-no-other", test_a_bad_entry_spoils_no_other);
    g_test_add_func("/plan/no-break-space", test_a_no_break_space_hides_no_step);
    return g_test_run();
}
