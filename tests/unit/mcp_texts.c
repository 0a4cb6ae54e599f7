/* Properties of what the MCP client makes of foreign names, values and typed arguments. */
#include "headers.h"
#include "names.h"
#include "uses.h"

enum { ROUNDS = 300 };

static char *
random_text(GRand *rand, int most_pieces)
{
    const char *const pieces[] = { "a",  "A",         "b",  "_",  "-",
                                   ".",  " ",         "é",  "表", "\n",
                                   "\r", "=?base64?", "?=", "'",  "long-long-long-long" };
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(rand, 1, most_pieces + 1); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(rand, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, FALSE);
}

static GStrv
distinct_texts(GRand *rand, guint count, int most_pieces)
{
    GStrv texts = g_new0(char *, count + 1);
    for (guint i = 0; i < count;) {
        g_autofree char *text = random_text(rand, most_pieces);
        if (!g_strv_contains((const char *const *)texts, text))
            texts[i++] = g_steal_pointer(&text);
    }
    return texts;
}

static void
test_names_are_portable_and_lead_back(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autoptr(GRegex) portable = g_regex_new("^mcp__[A-Za-z0-9_-]{1,59}\\z", 0, 0, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        g_auto(GStrv) servers = distinct_texts(rand, 4, 3),
                      tools = distinct_texts(rand, 10, round % 2 ? 2 : 12);
        g_auto(GStrv) prefixes = mcp_names_prefixes((const char *const *)servers);
        g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (int i = 0; servers[i] != NULL; i++) {
            cJSON *items = cJSON_CreateArray();
            for (char **tool = tools; *tool != NULL; tool++)
                cJSON_AddItemToArray(items,
                                     kerf_json_object("name", kerf_json_string(*tool), NULL));
            g_autoptr(cJSON) named =
                mcp_names_assign((const char *const *)prefixes, i, items, round % 3 == 0);
            g_assert_cmpint(cJSON_GetArraySize(named), ==, g_strv_length(tools));
            KERF_JSON_FOREACH(item, named) {
                g_assert_true(g_regex_match(portable, item->string, 0, NULL));
                g_assert_true(g_hash_table_add(all, g_strdup(item->string)));
                g_assert_cmpint(mcp_names_owner((const char *const *)prefixes, item->string), ==,
                                i);
            }
        }
    }
}

static void
test_a_header_is_one_plain_line_that_decodes(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *value = random_text(rand, 4);
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        mcp_headers_add(builder, "N", value);
        g_auto(GStrv) lines = g_strv_builder_end(builder);
        g_assert_true(g_regex_match_simple("^N: [!-~]([ -~]*[!-~])?\\z", lines[0], 0, 0));
        char *sent = lines[0] + strlen("N: ");
        gsize length = strlen(sent);
        if (g_str_has_prefix(sent, "=?base64?") && g_str_has_suffix(sent, "?=")) {
            sent[length - strlen("?=")] = '\0';
            sent = (char *)g_base64_decode_inplace(sent + strlen("=?base64?"), &length);
        }
        g_assert_cmpmem(sent, length, value, strlen(value));
    }
}

static void
test_prompt_arguments_arrive_as_typed(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);
    g_autoptr(cJSON) arguments = kerf_json_parse("[{\"name\":\"x\"},{\"name\":\"y\"}]", -1, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *x = random_text(rand, 5), *y = random_text(rand, 5);
        g_autofree char *line = round % 3 == 0   ? g_strdup_printf("\"%s\" \"%s\"", x, y)
                                : round % 3 == 1 ? g_strdup_printf("y=\"%s\"  X=\"%s\"", y, x)
                                                 : g_strdup_printf("y=\"%s\" \"%s\"", y, x);
        g_autoptr(cJSON) values = mcp_prompt_arguments(arguments, line, NULL);
        g_assert_cmpstr(kerf_json_get_string(values, "x", NULL), ==, x);
        g_assert_cmpstr(kerf_json_get_string(values, "y", NULL), ==, y);
    }
    g_autoptr(cJSON) rest = mcp_prompt_arguments(arguments, "one don't  stop", NULL);
    g_assert_cmpstr(kerf_json_get_string(rest, "y", NULL), ==, "don't  stop");
    g_assert_null(mcp_prompt_arguments(arguments, "x=1 y=2 more", NULL));
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mcp/names", test_names_are_portable_and_lead_back);
    g_test_add_func("/mcp/headers", test_a_header_is_one_plain_line_that_decodes);
    g_test_add_func("/mcp/prompt-arguments", test_prompt_arguments_arrive_as_typed);
    return g_test_run();
}
