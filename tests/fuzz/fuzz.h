/* fuzz.h: what the fuzz targets share. */
#pragma once

#include "base/json.h"

/* What is left of one input. It does not end with NUL. */
typedef struct {
    const char *bytes;
    gsize length;
} FuzzInput;

/* Each file in targets/ defines this, and aborts if one of its properties is broken. It may make
 * files only in the current folder. */
void fuzz_one(FuzzInput input);

/* Takes one byte as a number below `count`. "0" is 0, and so on up through ASCII. */
guint fuzz_take_choice(FuzzInput *input, guint count);

/* Takes all up to the next "%%", or to the end. */
FuzzInput fuzz_take_field(FuzzInput *input);

/* Takes a field as valid UTF-8, as it would come out of JSON. */
char *fuzz_take_text(FuzzInput *input);

/* Cuts an input into pieces, always the same ones for the same bytes. */
typedef struct {
    FuzzInput rest;
    guint32 state; /* 0 leaves it whole */
    char *bytes;   /* The piece. It is a copy, so that a read past its end is caught. */
    gsize length;
} FuzzPieces;

FuzzPieces fuzz_pieces(FuzzInput input, gboolean split);
gboolean fuzz_pieces_next(FuzzPieces *pieces);
void fuzz_pieces_clear(FuzzPieces *pieces);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FuzzPieces, fuzz_pieces_clear)

/* Valid UTF-8, with no control character but those in `allowed`. */
void fuzz_assert_printable(const char *text, const char *allowed);

/* Its printed form is valid UTF-8, and can be read back. */
void fuzz_assert_json(const cJSON *value);

/* The two outcomes, which it takes, are the same. */
void fuzz_assert_same(GString *first, GString *second);

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const guint8 *data, gsize size);
