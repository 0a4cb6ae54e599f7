/* overview_rank.h: ranks symbols by how the other files use them. Does no I/O. */
#pragma once

#include "symbols_index.h"

typedef struct {
    const SyntaxIndexed *file;
    const SyntaxSymbol *symbol;
    double score;
} SyntaxRanked;

/* SyntaxRanked symbols of `files`, best first. Each of `focus` is a file, a folder or a symbol's
 * name; those that are none of these are added to `unknown`. */
GArray *syntax_rank(const GPtrArray *files, char **focus, GPtrArray *unknown);
