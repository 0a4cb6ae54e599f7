#include "base/sse.h"

#include <string.h>

static void
collect(const char *name, const char *data, gsize length, gpointer events)
{
    g_assert_cmpuint(strlen(data), ==, length);
    g_string_append_printf(events, "%s<%s>", name, data);
}

static void
test_reads_fields(void)
{
    static const char *const cases[][2] = {
        { "data: a\n\n", "message<a>" },
        { "data:a\r\rdata:  b\r\n\r\n", "message<a>message< b>" },
        { "data: a\ndata\ndata: b\n\n", "message<a\n\nb>" },
        { "event: error\ndata: a\n\ndata: b\n\n", "error<a>message<b>" },
        { "event: ping\n\ndata: a\n\n", "message<a>" },
        { ": data: no\nid: 1\nretry: 5\ndatabase: no\n\n\n", "" },
        { "\xEF\xBB\xBF"
          "data: a\n\n",
          "message<a>" },
        { "data: a\n\ndata: last", "message<a>message<last>" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) events = g_string_new(NULL);
        g_autoptr(KerfSse) sse = kerf_sse_new(100, collect, events);
        g_assert_true(kerf_sse_feed(sse, cases[i][0], strlen(cases[i][0])));
        kerf_sse_finish(sse);
        g_assert_cmpstr(events->str, ==, cases[i][1]);
    }
}

static void
test_reads_lines_split_at_any_byte(void)
{
    static const char stream[] = "{\"a\":\"é\"}\r\n\ndata: b\n{}";
    for (gsize cut = 0; cut < sizeof stream; cut++) {
        g_autoptr(GString) events = g_string_new(NULL);
        g_autoptr(KerfSse) sse = kerf_sse_new(100, collect, events);
        kerf_sse_take_lines(sse);
        g_assert_true(kerf_sse_feed(sse, stream, cut));
        g_assert_true(kerf_sse_feed(sse, stream + cut, strlen(stream + cut)));
        kerf_sse_finish(sse);
        g_assert_cmpstr(events->str, ==, "message<{\"a\":\"é\"}>message<data: b>message<{}>");
    }
}

static void
add_event(GRand *random, const char *line_end, GString *stream, GString *expected)
{
    static const char *const words[] = { "a", " ", ":", "data:", "é", "😀", "{\"k\":1}" };
    gboolean is_named = g_rand_boolean(random);
    if (is_named)
        g_string_append_printf(stream, "event: named%s", line_end);
    g_string_append(expected, is_named ? "named<" : "message<");
    for (int lines = g_rand_int_range(random, 1, 4); lines > 0; lines--) {
        if (g_rand_boolean(random))
            g_string_append_printf(stream, ": ping%s", line_end);
        g_string_append(stream, "data: ");
        for (int count = g_rand_int_range(random, 0, 5); count > 0; count--) {
            const char *word = words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))];
            g_string_append(stream, word);
            g_string_append(expected, word);
        }
        g_string_append(stream, line_end);
        g_string_append_c(expected, lines > 1 ? '\n' : '>');
    }
    g_string_append(stream, line_end);
}

static void
test_splits_change_nothing(void)
{
    static const char *const line_ends[] = { "\n", "\r\n", "\r" };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) stream = g_string_new(g_rand_boolean(random) ? "\xEF\xBB\xBF" : "");
        g_autoptr(GString) expected = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 1, 6); count > 0; count--)
            add_event(random, line_ends[round % 3], stream, expected);

        g_autoptr(GString) events = g_string_new(NULL);
        g_autoptr(KerfSse) sse = kerf_sse_new(1000, collect, events);
        for (gsize at = 0, length = 0; at < stream->len; at += length) {
            length = g_rand_int_range(random, 0, round % 20 + 2);
            length = MIN(length, stream->len - at);
            /* A copy of the exact size, so that a read past its end is caught. */
            g_autofree char *piece = g_memdup2(stream->str + at, MAX(length, 1));
            g_assert_true(kerf_sse_feed(sse, piece, length));
        }
        g_assert_cmpstr(events->str, ==, expected->str);
    }
}

static int
count_accepted(const char *piece)
{
    g_autoptr(GString) events = g_string_new(NULL);
    g_autoptr(KerfSse) sse = kerf_sse_new(20, collect, events);
    int count = 0;
    while (count < 100 && kerf_sse_feed(sse, piece, strlen(piece)))
        count++;
    return count;
}

static void
test_bounds_an_event_but_not_the_stream(void)
{
    g_assert_cmpint(count_accepted("x"), ==, 20);
    g_assert_cmpint(count_accepted("data: abcd\n"), ==, 3);
    g_assert_cmpint(count_accepted("data: abcd\n\n"), ==, 100);
    g_assert_cmpint(count_accepted(": ping\n"), ==, 100);
}

static void
ignore_event(const char *name G_GNUC_UNUSED, const char *data G_GNUC_UNUSED,
             gsize length G_GNUC_UNUSED, gpointer user_data G_GNUC_UNUSED)
{
}

static void
test_keeps_what_resuming_needs(void)
{
    g_autoptr(KerfSse) sse = kerf_sse_new(100, ignore_event, NULL);
    g_assert_cmpint(kerf_sse_retry_ms(sse, 7), ==, 7);
    const char *text = "id: a\nretry: 500\n\nretry: soon\ndata: x\n\nid: b\ndata: cut";
    kerf_sse_feed(sse, text, strlen(text));
    g_assert_cmpstr(kerf_sse_last_id(sse), ==, "a");
    g_assert_cmpint(kerf_sse_retry_ms(sse, 7), ==, 500);
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sse/reads-fields", test_reads_fields);
    g_test_add_func("/sse/reads-lines-split-at-any-byte", test_reads_lines_split_at_any_byte);
    g_test_add_func("/sse/splits-change-nothing", test_splits_change_nothing);
    g_test_add_func("/sse/bounds-an-event-but-not-the-stream",
                    test_bounds_an_event_but_not_the_stream);
    g_test_add_func("/sse/keeps-what-resuming-needs", test_keeps_what_resuming_needs);
    return g_test_run();
}
