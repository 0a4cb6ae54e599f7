/* Settings that are saved at the same time, and the ranking of names. */
#include "base/fuzzy.h"
#include "base/settings.h"

#include <glib/gstdio.h>

enum { ROUNDS = 30 };

static gpointer
count_up(gpointer name)
{
    for (int round = 1; round <= ROUNDS; round++) {
        g_autofree char *text = g_strdup_printf("%d", round);
        g_assert_true(kerf_settings_save(name, text, NULL));
        g_autoptr(KerfSettings) settings = kerf_settings_load(NULL, NULL);
        g_assert_cmpint(kerf_json_get_int(kerf_settings_values(settings), name, 0), ==, round);
    }
    return NULL;
}

static void
test_two_writers_lose_nothing(void)
{
    g_autofree char *home = g_dir_make_tmp("kerf-settings-XXXXXX", NULL);
    g_setenv("KERF_HOME", home, TRUE);
    GThread *other = g_thread_new("other", count_up, "max_output");
    count_up("context_window");
    g_thread_join(other);
    g_autofree char *file = g_build_filename(home, "settings.json", NULL);
    g_assert_true(g_remove(file) == 0 && g_remove(home) == 0);
}

static void
test_fuzzy_ranking(void)
{
    const char *const cases[][3] = {
        { "main", "src/main.c", "domain/index.c" },
        { "main", "main.c", "src/deep/main.c" },
        { "fb", "foo_bar.c", "offbeat.c" },
        { "SRC gate", "src/permission/gate.c", "src/agent/navigate.c" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_cmpint(kerf_fuzzy_score(cases[i][0], cases[i][2]), >, 0);
        g_assert_cmpint(kerf_fuzzy_score(cases[i][0], cases[i][1]), >,
                        kerf_fuzzy_score(cases[i][0], cases[i][2]));
    }
    g_assert_cmpint(kerf_fuzzy_score("ba", "ab"), ==, 0);
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/settings/two-writers", test_two_writers_lose_nothing);
    g_test_add_func("/fuzzy/ranking", test_fuzzy_ranking);
    return g_test_run();
}
