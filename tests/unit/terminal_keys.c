#include "terminal/actions.h"
#include "terminal/widgets/hints.h"

#include <locale.h>
#include <string.h>

static void
test_usual_spellings_are_one_key(void)
{
    static const char *const groups[][8] = {
        { "Ctrl+E", "ctrl-e", "C-e", "^E", "<C-e>", " CONTROL + e ", "ctrl e" },
        { "Alt+Enter", "M-RET", "option+return", "<A-CR>" },
        { "Ctrl+Alt+PgUp", "alt+ctrl+page up", "C-M-PageUp" },
        { "Shift+Tab", "backtab", "S-tab" },
        { "Ctrl++", "ctrl-plus", "C-+" },
        { "Y", "shift+y" },
        { "F12", "f12" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(groups); i++) {
        for (const char *const *spelling = groups[i]; *spelling != NULL; spelling++) {
            g_autofree char *name = kerf_key_name(kerf_key_parse(*spelling));
            g_assert_cmpstr(name, ==, groups[i][0]);
        }
    }
    const char *const wrong[] = { "", "Ctrl", "Ctrl+", "Ctrl+foo", "F0", "F13", "Shift+1", "\033" };
    for (gsize i = 0; i < G_N_ELEMENTS(wrong); i++)
        g_assert_cmpuint(kerf_key_parse(wrong[i]), ==, KERF_KEY_NONE);
}

static char *
random_spelling(GRand *random)
{
    static const char *const pieces[] = { "ctrl", "Alt+", "C-", "shift", "+",  "-",    " ", "^",
                                          "<",    ">",    "e",  "É",     "F1", "\xFF", "up" };
    GString *text = g_string_new(NULL);
    for (int n = g_rand_int_range(random, 1, 5); n > 0; n--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, FALSE);
}

static void
test_a_keys_name_reads_back_as_that_key(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 5000; round++) {
        g_autofree char *text = random_spelling(random);
        KerfKey key = kerf_key_parse(text);
        g_autofree char *name = kerf_key_name(key);
        g_assert_cmpuint(kerf_key_parse(name), ==, key);
    }
}

/* So each action has a name of its own, and keys that a user could have written. */
static void
test_the_defaults_written_out_draw_no_warning(void)
{
    g_strfreev(kerf_actions_bind(NULL));
    g_autoptr(cJSON) bindings = cJSON_CreateObject();
    for (KerfAction action = KERF_ACTION_NONE + 1; action < KERF_N_ACTIONS; action++) {
        const KerfActionInfo *info = kerf_action_info(action);
        g_auto(GStrv) keys = g_strsplit(info->keys, " ", -1);
        g_assert_null(kerf_json_get(bindings, info->name));
        kerf_json_set(bindings, info->name,
                      cJSON_CreateStringArray((const char *const *)keys, (int)g_strv_length(keys)));
    }
    g_auto(GStrv) warnings = kerf_actions_bind(bindings);
    g_assert_cmpstr(warnings[0], ==, NULL);
}

static void
test_every_key_shown_does_what_is_shown(void)
{
    static const char *const keys[] = { "F5", "F6", "Ctrl+K", "Enter", "Esc", "y", "nonsense" };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 30; round++) {
        g_autoptr(cJSON) bindings = cJSON_CreateObject();
        for (int n = 0; n < 8; n++)
            kerf_json_set(bindings,
                          kerf_action_info(g_rand_int_range(random, 1, KERF_N_ACTIONS))->name,
                          kerf_json_string(keys[g_rand_int_range(random, 0, G_N_ELEMENTS(keys))]));
        g_strfreev(kerf_actions_bind(bindings));
        for (KerfAction action = KERF_ACTION_NONE + 1; action < KERF_N_ACTIONS; action++) {
            const KerfActionInfo *info = kerf_action_info(action);
            g_auto(GStrv) shown = g_strsplit(info->keys, " ", -1);
            for (GStrv name = shown; *name != NULL; name++)
                g_assert_cmpint(kerf_action_for(info->scope, kerf_key_parse(*name)), ==, action);
        }
    }
}

static void
test_hints_are_dropped_whole(void)
{
    g_autoptr(KerfLine) hints = kerf_line_new();
    kerf_hint_add_text(hints, "Esc", "close");
    kerf_hint_add_text(hints, "↑↓", "scroll");
    kerf_hint_add_text(hints, "q", "quit");
    for (int width = 9; width < 35; width++) {
        g_autoptr(KerfLine) fitted = kerf_hints_fit(hints, width);
        g_assert_cmpint(fitted->width, ==, width < 21 ? 9 : width < 30 ? 21 : 30);
    }
    g_autoptr(KerfLine) cut = kerf_hints_fit(hints, 5);
    g_assert_cmpstr(cut->text->str, ==, "Esc …");
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_assert_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    g_test_add_func("/keys/spellings", test_usual_spellings_are_one_key);
    g_test_add_func("/keys/random", test_a_keys_name_reads_back_as_that_key);
    g_test_add_func("/actions/defaults", test_the_defaults_written_out_draw_no_warning);
    g_test_add_func("/actions/random", test_every_key_shown_does_what_is_shown);
    g_test_add_func("/hints/fit", test_hints_are_dropped_whole);
    return g_test_run();
}
