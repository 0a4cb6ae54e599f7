/* keys.c: what a terminal sends, and the same bytes as a key's name. However they are split the
 * input is the same, and a name that kerf prints is read as the key that it names. */
#include "fuzz.h"
#include "terminal/backdrop.h"
#include "terminal/decoder.h"

static void
on_input(const KerfInput *input, gpointer log)
{
    g_string_append_printf(log, "%d %x %d,%d;", input->type, input->key, input->x, input->y);
    if (input->type == KERF_INPUT_PASTE) {
        g_assert_true(g_utf8_validate(input->text, -1, NULL) && strchr(input->text, '\r') == NULL);
        g_string_append(log, input->text);
    } else if (input->type == KERF_INPUT_KEY) {
        g_assert_cmpuint(input->key & KERF_KEY_MASK, !=, KERF_KEY_NONE);
        g_autofree char *name = kerf_key_name(input->key);
        g_assert_true(g_utf8_validate(name, -1, NULL));
    }
}

static void
on_reply(const char *bytes, gsize length, gpointer log)
{
    g_string_append_len(log, bytes, length);
    g_autofree char *exact = g_memdup2(bytes, length);
    kerf_backdrop_take_reply(exact, length, NULL);
}

static GString *
decode(FuzzInput input, gboolean split)
{
    GString *log = g_string_new(NULL);
    g_autoptr(KerfDecoder) decoder = kerf_decoder_new(on_input, log);
    kerf_decoder_set_reply_func(decoder, on_reply);
    g_auto(FuzzPieces) pieces = fuzz_pieces(input, split);
    while (fuzz_pieces_next(&pieces))
        kerf_decoder_feed(decoder, pieces.bytes, pieces.length);
    kerf_decoder_flush(decoder);
    g_assert_cmpint(kerf_decoder_patience(decoder), ==, -1);
    return log;
}

void
fuzz_one(FuzzInput input)
{
    fuzz_assert_same(decode(input, FALSE), decode(input, TRUE));

    g_autofree char *text = g_strndup(input.bytes, input.length);
    KerfKey key = kerf_key_parse(text);
    if (key == KERF_KEY_NONE)
        return;
    g_autofree char *name = kerf_key_name(key);
    fuzz_assert_printable(name, "");
    g_assert_cmphex(kerf_key_parse(name), ==, key);
}
