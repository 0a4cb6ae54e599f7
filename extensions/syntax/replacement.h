/* replacement.h: the text that takes a match's place, with its captures filled in. */
#pragma once

#include "match.h"

typedef struct SyntaxReplacement SyntaxReplacement;

/* Fails if `text` has a variable that `pattern` does not capture. */
SyntaxReplacement *syntax_replacement_new(const SyntaxPattern *pattern, const char *text,
                                          GError **error);
void syntax_replacement_free(SyntaxReplacement *replacement);

/* `out` holds the new file up to the match, and `file` is the old one. */
void syntax_replacement_append(const SyntaxReplacement *replacement, const SyntaxMatch *match,
                               const GString *file, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SyntaxReplacement, syntax_replacement_free)
