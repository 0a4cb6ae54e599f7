/* Positions and framing, on random input. */
#include "frame.h"
#include "text.h"

#include <string.h>

enum { ROUNDS = 300, PIECES = 30, SEED = 8 };

static GString *
random_text(GRand *chance)
{
    static const char *const pieces[] = { "a", " ", "é", "🎉", "語", "\n", "\r\n" };
    GString *text = g_string_new(g_rand_boolean(chance) ? "\xEF\xBB\xBF" : "");
    for (int count = g_rand_int_range(chance, 0, PIECES); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(chance, 0, G_N_ELEMENTS(pieces))]);
    return text;
}

static void
check_offset(const LspText *text, gsize offset)
{
    g_autofree char *before = g_strndup(text->body, offset);
    const char *newline = strrchr(before, '\n'), *line = newline != NULL ? newline + 1 : before;
    glong units;
    g_free(g_utf8_to_utf16(line, -1, NULL, &units, NULL));
    g_autoptr(cJSON) position = lsp_text_position(text, offset);
    g_assert_cmpint(kerf_json_get_int(position, "character", -1), ==,
                    units + (newline == NULL && text->counts_bom));
    g_assert_cmpuint(lsp_text_offset(text, position), ==, offset);
    gint64 character = lsp_text_character(text, position);
    g_assert_cmpint(character, ==, g_utf8_strlen(line, -1) + 1);
    g_assert_cmpuint(lsp_text_offset_at(text, lsp_line_of(position), character), ==, offset);
}

static void
test_positions(void)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(LspText) text = lsp_text_new(random_text(chance), g_rand_boolean(chance));
        const char *at = text->body;
        for (; *at != '\0'; at = *at == '\r' ? at + 2 : g_utf8_next_char(at))
            check_offset(text, at - text->body);
        check_offset(text, at - text->body);
    }
}

static void
collect(const char *body, gsize length, gpointer data)
{
    g_string_append_c(g_string_append_len(data, body, (gssize)length), '|');
}

static void
test_framing(void)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(SEED);
    g_autoptr(GString) stream = g_string_new("a banner\n\n"), sent = g_string_new(NULL);
    g_autoptr(GString) pending = g_string_new(NULL), got = g_string_new(NULL);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) body = g_string_append_c(random_text(chance), '}');
        g_string_append_printf(stream, "content-length: %zu\r\n%s\r\n%s", body->len,
                               g_rand_boolean(chance) ? "Content-Type: x\r\n" : "", body->str);
        collect(body->str, body->len, sent);
    }
    LspFramer framer = { pending, .take = collect, .data = got };
    for (gsize at = 0, step; at < stream->len; at += step) {
        step = g_rand_int_range(chance, 1, PIECES);
        g_assert_true(lsp_framer_feed(&framer, stream->str + at, MIN(step, stream->len - at)));
    }
    g_assert_cmpstr(got->str, ==, sent->str);
    const char *huge = "Content-Length: 99999999999\r\n";
    g_assert_false(lsp_framer_feed(&framer, huge, strlen(huge)));
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lsp/positions", test_positions);
    g_test_add_func("/lsp/framing", test_framing);
    return g_test_run();
}
