/* pieces.h: parses a text that may be too long for one parse, a few definitions at a time. */
#pragma once

#include "syntax/parse.h"

typedef struct {
    TSTree *tree;
    gsize length;    /* how far the tree is to be used, and where the next piece starts */
    gboolean ragged; /* it ends inside a definition */
} SyntaxPiece;

/* The first piece of `text`. The caller deletes its tree. */
gboolean syntax_piece_parse(SyntaxPiece *piece, const TSLanguage *language, const char *text,
                            gsize length, const KerfSyntaxBudget *budget, GError **error);
