#include "terminal/backdrop.h"
#include "terminal/theme.h"

#include <math.h>
#include <string.h>

static const KerfDepth rich_depths[] = { KERF_DEPTH_256, KERF_DEPTH_DIRECT };

static const KerfRole tints[] = {
    KERF_STYLE_TEXT,       KERF_STYLE_BAND,         KERF_STYLE_CURSOR_ROW, KERF_STYLE_CODE_BLOCK,
    KERF_STYLE_ADDED_LINE, KERF_STYLE_REMOVED_LINE, KERF_STYLE_ADDED_WORD, KERF_STYLE_REMOVED_WORD,
};

static void
use(const char *name, KerfDepth depth)
{
    KerfTheme theme;
    g_autoptr(GError) error = NULL;
    kerf_theme_load(name, &theme, NULL, &error);
    g_assert_no_error(error);
    kerf_style_set_theme(&theme);
    kerf_style_set_depth(depth);
    kerf_style_set_backdrop(KERF_COLOUR_DEFAULT);
}

/* WCAG asks 4.5 of text. Line numbers are meant to recede, and rules are not text. */
static double
needed_contrast(KerfRole role)
{
    return role == KERF_STYLE_BORDER ? 1.5 : role == KERF_STYLE_LINE_NUMBER ? 3 : 4.5;
}

static void
test_every_role_is_readable_on_every_tint(gconstpointer name)
{
    for (gsize d = 0; d < G_N_ELEMENTS(rich_depths); d++) {
        use(name, rich_depths[d]);
        for (KerfRole role = 0; role < KERF_N_ROLES; role++) {
            for (gsize t = 0; t < G_N_ELEMENTS(tints); t++) {
                KerfLook look = kerf_style_look(role | KERF_ON(tints[t]));
                double contrast = kerf_colour_contrast(look.foreground, look.background);
                if (contrast < needed_contrast(role))
                    g_test_fail_printf("%s on %s has a contrast of %.2f at depth %d",
                                       kerf_theme_role_name(role), kerf_theme_role_name(tints[t]),
                                       contrast, rich_depths[d]);
            }
        }
    }
}

static void
assert_told_apart(KerfRole one, KerfRole other)
{
    KerfLook a = kerf_style_look(KERF_ON(one)), b = kerf_style_look(KERF_ON(other));
    g_assert_true(a.foreground != b.foreground || a.background != b.background ||
                  a.flags != b.flags);
}

static void
test_changes_show_at_every_depth(gconstpointer name)
{
    for (KerfDepth depth = KERF_DEPTH_NONE; depth <= KERF_DEPTH_DIRECT; depth++) {
        use(name, depth);
        assert_told_apart(KERF_STYLE_ADDED_WORD, KERF_STYLE_ADDED_LINE);
        assert_told_apart(KERF_STYLE_REMOVED_WORD, KERF_STYLE_REMOVED_LINE);
        if (depth != KERF_DEPTH_NONE)
            assert_told_apart(KERF_STYLE_ADDED_LINE, KERF_STYLE_REMOVED_LINE);
    }
}

static void
test_no_colour_is_beyond_the_terminal(gconstpointer name)
{
    const KerfColour ends[] = { 0, KERF_OWN_COLOURS, KERF_PALETTE_SIZE };
    for (KerfDepth depth = KERF_DEPTH_NONE; depth < KERF_DEPTH_DIRECT; depth++) {
        use(name, depth);
        for (KerfRole role = 0; role < KERF_N_ROLES; role++) {
            for (gsize t = 0; t < G_N_ELEMENTS(tints); t++) {
                KerfLook look = kerf_style_look(role | KERF_ON(tints[t]));
                g_assert_cmpint(MAX(look.foreground, look.background), <, ends[depth]);
            }
        }
    }
}

/* As an eye without its red or its green cones sees linear RGB. */
static const double dichromats[][3][3] = {
    { { 0.152, 1.053, -0.205 }, { 0.115, 0.786, 0.099 }, { -0.004, -0.048, 1.052 } },
    { { 0.367, 0.861, -0.228 }, { 0.280, 0.673, 0.047 }, { -0.012, 0.043, 0.969 } },
};

static KerfColour
seen_by(const double eye[3][3], KerfRole role)
{
    KerfColour colour = kerf_colour_to_rgb(kerf_style_look(role).foreground), seen = KERF_RGB;
    for (int row = 0; row < 3; row++) {
        double light = 0;
        for (int column = 0; column < 3; column++)
            light += eye[row][column] * pow((colour >> (16 - 8 * column) & 0xFF) / 255.0, 2.2);
        seen |= (int)lround(255 * pow(CLAMP(light, 0, 1), 1 / 2.2)) << (16 - 8 * row);
    }
    return seen;
}

static double
least_gap_between_added_and_removed(const char *name)
{
    double least = INFINITY;
    for (gsize d = 0; d < G_N_ELEMENTS(rich_depths); d++) {
        use(name, rich_depths[d]);
        for (gsize i = 0; i < G_N_ELEMENTS(dichromats); i++)
            least = MIN(least, kerf_colour_distance(seen_by(dichromats[i], KERF_STYLE_ADDED),
                                                    seen_by(dichromats[i], KERF_STYLE_REMOVED)));
    }
    return least;
}

static void
test_colourblind_themes_need_neither_red_nor_green(void)
{
    g_assert_cmpfloat(least_gap_between_added_and_removed("colourblind-dark"), >, 0.2);
    g_assert_cmpfloat(least_gap_between_added_and_removed("colourblind-light"), >, 0.2);
    g_assert_cmpfloat(least_gap_between_added_and_removed("dark"), <, 0.1);
}

static KerfColour
band_after(const char *reply)
{
    use(KERF_DEFAULT_THEME, KERF_DEPTH_DIRECT);
    kerf_backdrop_take_reply(reply, strlen(reply), NULL);
    return kerf_style_look(KERF_STYLE_BAND).background;
}

static void
test_tints_follow_the_terminals_answer(void)
{
    KerfColour on_white = band_after("\033]11;rgb:ffff/ffff/ffff\033\\");
    g_assert_false(kerf_colour_is_dark(on_white));
    g_assert_cmpint(band_after("\033]11;rgb:f/FF/fff\a"), ==, on_white);
    g_assert_cmpint(band_after("\033]11;rgba:ffff/ffff/ffff/8000\a"), ==, on_white);
    g_assert_true(kerf_colour_is_dark(band_after("\033]11;rgb:1010/1010/1010\a")));

    const char *const broken[] = { "\033]11;rgb", "\033]11;rgb:ff/ff", "\033]11;rgb://\a",
                                   "\033]11;rgb:fffff/0/0\a", "\033]10;rgb:ff/ff/ff\a" };
    for (gsize i = 0; i < G_N_ELEMENTS(broken); i++)
        g_assert_cmpint(band_after(broken[i]), ==, KERF_COLOUR_DEFAULT);
}

static void
add_for_theme(const char *name, const char *topic, GTestDataFunc test)
{
    g_autofree char *path = g_strdup_printf("/theme/%s/%s", name, topic);
    g_test_add_data_func(path, name, test);
}

int
main(int argc, char **argv)
{
    g_setenv("KERF_HOME", "/nonexistent", TRUE);
    g_test_init(&argc, &argv, NULL);
    g_auto(GStrv) names = kerf_theme_names();
    g_assert_cmpuint(g_strv_length(names), >, 5);
    for (GStrv name = names; *name != NULL; name++) {
        if (!g_str_equal(*name, KERF_DEFAULT_THEME))
            add_for_theme(*name, "contrast", test_every_role_is_readable_on_every_tint);
        add_for_theme(*name, "changes", test_changes_show_at_every_depth);
        add_for_theme(*name, "depth", test_no_colour_is_beyond_the_terminal);
    }
    g_test_add_func("/theme/colourblind", test_colourblind_themes_need_neither_red_nor_green);
    g_test_add_func("/backdrop/answers", test_tints_follow_the_terminals_answer);
    return g_test_run();
}
