/* roles.h: says what each stretch of a text is: a keyword, a string and so on. */
#pragma once

#include "syntax/grammar.h"
#include "syntax/runs.h"

/* Bytes past this many are plain. */
#define KERF_SYNTAX_MAX_LENGTH ((gsize)1024 * 1024)

/* An array of KerfSyntaxRun. From where the text proves too hard or slow to parse, it is plain.
 * NULL if the grammar is broken, or once `cancelled` is set, as in parse.h. */
GArray *kerf_syntax_roles(KerfGrammar *grammar, const char *text, gsize length,
                          const gint *cancelled, GError **error);
