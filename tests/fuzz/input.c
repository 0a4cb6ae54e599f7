/* input.c: takes an input apart. */
#include "fuzz.h"

#include <string.h>

static void
drop(FuzzInput *input, gsize length)
{
    input->bytes += length;
    input->length -= length;
}

guint
fuzz_take_choice(FuzzInput *input, guint count)
{
    if (input->length == 0)
        return 0;
    guchar byte = *input->bytes - '0';
    drop(input, 1);
    return byte % count;
}

FuzzInput
fuzz_take_field(FuzzInput *input)
{
    const char *end = memmem(input->bytes, input->length, "%%", 2);
    FuzzInput field = { input->bytes, end != NULL ? (gsize)(end - input->bytes) : input->length };
    drop(input, field.length + (end != NULL ? 2 : 0));
    return field;
}

char *
fuzz_take_text(FuzzInput *input)
{
    FuzzInput field = fuzz_take_field(input);
    g_autofree char *roomy = g_utf8_make_valid(field.bytes, field.length);
    return g_strdup(roomy);
}

FuzzPieces
fuzz_pieces(FuzzInput input, gboolean split)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(input.bytes, input.length);
    return (FuzzPieces){ .rest = input, .state = split ? g_bytes_hash(bytes) | 1 : 0 };
}

gboolean
fuzz_pieces_next(FuzzPieces *pieces)
{
    pieces->length = pieces->rest.length;
    if (pieces->state != 0) {
        /* Xorshift, as a GRand takes longer to seed than most inputs take to run. */
        pieces->state ^= pieces->state << 13;
        pieces->state ^= pieces->state >> 17;
        pieces->state ^= pieces->state << 5;
        gsize longest = pieces->state & 0x100 ? 3 : 64;
        pieces->length = MIN(pieces->length, 1 + pieces->state % longest);
    }
    g_free(pieces->bytes);
    pieces->bytes = g_memdup2(pieces->rest.bytes, pieces->length);
    drop(&pieces->rest, pieces->length);
    return pieces->length > 0;
}

void
fuzz_pieces_clear(FuzzPieces *pieces)
{
    g_clear_pointer(&pieces->bytes, g_free);
}
