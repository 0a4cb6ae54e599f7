#include "base/text.h"
#include "terminal/widgets/editor.h"
#include "terminal/widgets/tail.h"
#include "terminal/widgets/transcript.h"

#include <locale.h>

static const char *
random_piece(GRand *random)
{
    static const char *const pieces[] = {
        "a",    "word", "unbreakable_name", " ",    " ",  "   ",   "\n", "\t",
        "日本", "😀",    "e\u0301",          "\033", "\r", "\u202E"
    };
    return pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))];
}

static char *
joined(const GPtrArray *lines, const char *between)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s%s", i ? between : "",
                               ((KerfLine *)lines->pdata[i])->text->str);
    return g_string_free(text, FALSE);
}

static void
assert_rows(const GPtrArray *lines, const char *expected)
{
    g_autofree char *text = joined(lines, "|");
    g_assert_cmpstr(text, ==, expected);
}

static void
assert_sound(const KerfLine *line, int width)
{
    g_assert_cmpint(line->width, <=, width);
    g_assert_cmpint(line->width, ==, kerf_cells_count(line->text->str, line->text->len));
    g_autofree char *visible = kerf_text_visible(line->text->str, "");
    g_assert_cmpstr(visible, ==, line->text->str);
    if (line->text->len > 0)
        g_assert_cmpuint(g_array_index(line->spans, KerfSpan, line->spans->len - 1).end, ==,
                         line->text->len);
}

static void
test_wraps_between_words(void)
{
    g_autoptr(GPtrArray) lines = kerf_lines_new();
    g_autoptr(KerfLine) mark = kerf_line_of(KERF_STYLE_TEXT, "> ");
    kerf_lines_wrap_text(lines, KERF_STYLE_TEXT, "one two three\r\n日本語日本\nabcdefghij",
                         (KerfFlow){ .width = 9, .first = mark });
    assert_rows(lines, "> one two|  three|  日本語|  日本|  abcdefg|  hij");
}

static void
test_exact_text_names_what_cannot_be_seen(void)
{
    static const char text[] = "a\u00A0b\u200Dc\uFE0F\033\u202Eé\xff";
    g_autoptr(KerfLine) line = kerf_line_new();
    kerf_line_add_exact(line, KERF_STYLE_TEXT, text, strlen(text));
    g_assert_cmpstr(line->text->str, ==, "a<U+00A0>b<U+200D>c<U+FE0F>␛<U+202E>é\\xFF");
}

static void
test_wrapping_fits_and_loses_nothing(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(KerfLine) line = kerf_line_new();
        for (int i = g_rand_int_range(random, 0, 30); i > 0; i--)
            kerf_line_add(line, i % KERF_N_ROLES, random_piece(random));
        KerfFlow flow = { .width = g_rand_int_range(random, -1, 30), .wrap = round % 2 };
        g_autoptr(GPtrArray) rows = kerf_lines_new();
        kerf_lines_wrap(rows, line, flow);
        for (guint i = 0; i < rows->len; i++)
            assert_sound(rows->pdata[i], MAX(flow.width, 2));

        g_autofree char *all = joined(rows, "");
        g_autoptr(GString) kept = g_string_new(all);
        g_autoptr(GString) given = g_string_new(line->text->str);
        if (flow.wrap == KERF_WRAP_WORDS) {
            g_string_replace(kept, " ", "", 0);
            g_string_replace(given, " ", "", 0);
        }
        g_assert_cmpstr(kept->str, ==, given->str);

        gboolean too_wide = line->width > flow.width;
        kerf_line_clip(line, flow.width);
        assert_sound(line, MAX(flow.width, 0));
        g_assert_cmpint(g_str_has_suffix(line->text->str, "…"), ==, too_wide && flow.width > 0);
    }
}

static int layouts;

static void
count_layout(KerfItem *item)
{
    layouts++;
    for (int i = 0; i < 3; i++)
        kerf_lines_add(item->lines, KERF_STYLE_TEXT, "row");
}

static KerfItem *
add_items(KerfTranscript *transcript, int count)
{
    static const KerfItemOps ops = { .layout = count_layout };
    KerfItem *last = NULL;
    while (count-- > 0)
        last = kerf_transcript_add(transcript, kerf_item_new(&ops, sizeof(KerfItem)));
    return last;
}

static void
test_only_items_in_view_are_laid_out(void)
{
    g_autoptr(KerfTranscript) transcript = kerf_transcript_new();
    add_items(transcript, 10000);
    layouts = 0;
    kerf_transcript_fit(transcript, 80, 20);
    kerf_transcript_fit(transcript, 80, 20);
    g_assert_cmpint(layouts, ==, 5);
    kerf_transcript_act(transcript, KERF_ACTION_SCROLL_TOP);
    kerf_transcript_fit(transcript, 60, 20);
    g_assert_cmpint(layouts, ==, 12);
}

static void
test_view_holds_still_until_it_reaches_the_end(void)
{
    g_autoptr(KerfTranscript) transcript = kerf_transcript_new();
    KerfItem *watched = add_items(transcript, 50);
    kerf_transcript_fit(transcript, 80, 20);
    kerf_transcript_scroll(transcript, -2);
    add_items(transcript, 5);
    kerf_transcript_fit(transcript, 80, 20);
    g_assert_cmpint(kerf_transcript_rows_below(transcript, watched), ==, 2);

    kerf_transcript_scroll(transcript, 1000);
    KerfItem *last = add_items(transcript, 5);
    kerf_transcript_fit(transcript, 80, 20);
    g_assert_cmpint(kerf_transcript_rows_below(transcript, last), ==, 0);
}

static void
test_tail_keeps_the_last_lines(void)
{
    g_autoptr(KerfTail) tail = kerf_tail_new(3);
    const char *pieces[] = { "a\nb\r", "\n\n10%", "\r100", "%\r", "\nlast" };
    for (gsize i = 0; i < G_N_ELEMENTS(pieces); i++)
        kerf_tail_feed(tail, pieces[i]);
    g_autoptr(GPtrArray) lines = kerf_lines_new();
    g_autoptr(KerfLine) prefix = kerf_line_new();
    kerf_tail_layout(tail, lines, prefix, 80);
    assert_rows(lines, "… 1 more line   Ctrl+O expand|b|100%|last");
}

static void
press(KerfEditor *editor, KerfKey key)
{
    kerf_editor_input(editor, &(KerfInput){ .key = key });
}

static void
test_editing_keys(void)
{
    static const struct {
        const char *before;
        KerfKey keys[4];
        const char *after; /* with | at the caret */
    } cases[] = {
        { "cd a/b ", { KERF_CTRL | 'w' }, "cd |" },
        { "cd a/b", { KERF_ALT | KERF_KEY_BACKSPACE }, "cd a/|" },
        { "one\ntwo", { KERF_CTRL | 'u' }, "one\n|" },
        { "one\ntwo", { KERF_CTRL | 'u', KERF_CTRL | 'u', KERF_CTRL | 'u' }, "|" },
        { "one two", { KERF_CTRL | 'w', KERF_KEY_HOME, KERF_ALT | 'y' }, "two|one " },
        { "one two", { KERF_CTRL | 'a', KERF_ALT | 'f', KERF_CTRL | 'k' }, "one|" },
        { "ae\u0301", { KERF_KEY_BACKSPACE }, "a|" },
        { "a👩\u200D💻👍🏽", { KERF_KEY_LEFT, KERF_KEY_BACKSPACE }, "a|👍🏽" },
        { "日本語\nx\nabcd", { KERF_KEY_UP, KERF_KEY_UP }, "日本|語\nx\nabcd" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(KerfEditor) editor = kerf_editor_new();
        kerf_editor_replace(editor, 0, 0, cases[i].before);
        for (const KerfKey *key = cases[i].keys; *key != KERF_KEY_NONE; key++)
            press(editor, *key);
        press(editor, '|');
        g_assert_cmpstr(kerf_editor_text(editor), ==, cases[i].after);
    }
}

static void
test_edited_draft_wraps_like_a_fresh_one(void)
{
    static const KerfKey keys[] = { KERF_KEY_LEFT,      KERF_KEY_UP,     KERF_KEY_DOWN,
                                    KERF_KEY_BACKSPACE, KERF_KEY_DELETE, KERF_CTRL | 'w',
                                    KERF_ALT | 'b',     KERF_KEY_END };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 100; round++) {
        g_autoptr(KerfEditor) editor = kerf_editor_new();
        int width = g_rand_int_range(random, 1, 30);
        for (int i = 0; i < 150; i++) {
            if (g_rand_boolean(random))
                press(editor, keys[g_rand_int_range(random, 0, G_N_ELEMENTS(keys))]);
            else
                kerf_editor_input(
                    editor, &(KerfInput){ .type = KERF_INPUT_PASTE, .text = random_piece(random) });
            g_assert_true(g_utf8_validate(kerf_editor_text(editor), -1, NULL));
            g_autoptr(KerfEditor) fresh = kerf_editor_new();
            kerf_editor_replace(fresh, 0, 0, kerf_editor_text(editor));
            g_assert_cmpint(kerf_editor_height(editor, width, G_MAXINT), ==,
                            kerf_editor_height(fresh, width, G_MAXINT));
        }
    }
}

static void
test_every_listed_key_reaches_its_action(void)
{
    for (KerfAction action = KERF_ACTION_NONE + 1; action < KERF_N_ACTIONS; action++) {
        const KerfActionInfo *info = kerf_action_info(action);
        g_auto(GStrv) names = g_strsplit(info->keys, " ", -1);
        guint reached = 0;
        for (KerfKey modifiers = 0; modifiers < KERF_SUPER; modifiers += KERF_SHIFT)
            for (KerfKey code = ' '; code < KERF_KEY_F1 + 12;
                 code = code == '~' ? KERF_KEY_ENTER : code + 1)
                if (modifiers == 0 || !g_unichar_isupper(code))
                    reached += kerf_action_for(info->scope, code | modifiers) == action;
        g_assert_cmpuint(reached, ==, g_strv_length(names));
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_assert_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    g_test_add_func("/line/words", test_wraps_between_words);
    g_test_add_func("/line/exact", test_exact_text_names_what_cannot_be_seen);
    g_test_add_func("/line/random", test_wrapping_fits_and_loses_nothing);
    g_test_add_func("/transcript/lazy", test_only_items_in_view_are_laid_out);
    g_test_add_func("/transcript/still", test_view_holds_still_until_it_reaches_the_end);
    g_test_add_func("/tail/lines", test_tail_keeps_the_last_lines);
    g_test_add_func("/editor/keys", test_editing_keys);
    g_test_add_func("/editor/random", test_edited_draft_wraps_like_a_fresh_one);
    g_test_add_func("/actions/keys", test_every_listed_key_reaches_its_action);
    return g_test_run();
}
