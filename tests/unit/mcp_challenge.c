#include "oauth_challenge.h"

static const char *
pick(GRand *rand, const char *const *choices)
{
    return choices[g_rand_int_range(rand, 0, (gint32)g_strv_length((char **)choices))];
}

static char *
random_text(GRand *rand, const char *const *pieces)
{
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(rand, 0, 12); count > 0; count--)
        g_string_append(text, pick(rand, pieces));
    return g_string_free(text, FALSE);
}

static const char *const pieces[] = {
    "Bearer", "scope", "=", "\"", "\\", ",", " ", "\t", "é", NULL
};

static void
test_values_come_back_among_other_challenges(void)
{
    static const char *const others[] = { "", "Basic realm=\"Bearer scope=no\", ",
                                          "Negotiate YWJj==, ", "DPoP scope=no,", NULL };
    static const char *const schemes[] = { "Bearer ", "bearer  ", "BEARER realm=x, ", NULL };
    static const char *const names[] = { "scope=", "Scope = ", NULL };
    g_autoptr(GRand) rand = g_rand_new_with_seed(7);
    for (int round = 0; round < 2000; round++) {
        g_autofree char *value = random_text(rand, pieces);
        g_autoptr(GString) quoted = g_string_new(value);
        g_string_replace(quoted, "\\", "\\\\", 0);
        g_string_replace(quoted, "\"", "\\\"", 0);
        const char *before = pick(rand, others), *scheme = pick(rand, schemes),
                   *name = pick(rand, names);
        g_autofree char *header = g_strconcat(before, scheme, name, "\"", quoted->str,
                                              "\", error=bare,", pick(rand, others), NULL);
        g_autoptr(cJSON) challenge = mcp_challenge_parse(header);
        g_assert_cmpstr(kerf_json_get_string(challenge, "scope", NULL), ==, value);
        g_assert_cmpstr(kerf_json_get_string(challenge, "error", NULL), ==, "bare");
    }
}

static void
test_only_bearer_has_parameters(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(8);
    for (int round = 0; round < 5000; round++) {
        g_autofree char *header = random_text(rand, pieces);
        g_autoptr(cJSON) challenge = mcp_challenge_parse(header);
        g_assert_true(challenge->child == NULL || strstr(header, "Bearer") != NULL);
    }
}

static void
test_scopes_are_whole_words(void)
{
    g_autofree char *joined = mcp_scopes_join(" read  write", "write read:all read ");
    g_assert_cmpstr(joined, ==, "read write read:all");
    g_assert_true(mcp_scopes_cover("read write", "write  read"));
    g_assert_false(mcp_scopes_cover("read:all", "read"));
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/challenge/values", test_values_come_back_among_other_challenges);
    g_test_add_func("/challenge/noise", test_only_bearer_has_parameters);
    g_test_add_func("/challenge/scopes", test_scopes_are_whole_words);
    return g_test_run();
}
