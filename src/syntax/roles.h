/* roles.h: says what each stretch of a text is: a keyword, a string and so on. */
#pragma once

#include "syntax/grammar.h"

/* Bytes past this many are plain. */
#define KERF_SYNTAX_MAX_LENGTH ((gsize)1024 * 1024)

/* Of two captures of the same bytes, the later role here wins. The order of patterns cannot decide
 * that: some grammars put the general one first, and others last. */
typedef enum {
    KERF_SYNTAX_PLAIN,
    KERF_SYNTAX_OPERATOR,
    KERF_SYNTAX_STRING,
    KERF_SYNTAX_PROPERTY,
    KERF_SYNTAX_FUNCTION,
    KERF_SYNTAX_TYPE,
    KERF_SYNTAX_CONSTANT,
    KERF_SYNTAX_KEYWORD,
    KERF_SYNTAX_COMMENT,
} KerfSyntaxRole;

/* Lasts until the next run starts. Text before the first is plain, and the last is plain. */
typedef struct {
    guint32 start;
    KerfSyntaxRole role;
} KerfSyntaxRun;

/* An array of KerfSyntaxRun, in order. `cancelled` and the errors are those of parse.h. */
GArray *kerf_syntax_roles(KerfGrammar *grammar, const char *text, gsize length,
                          const gint *cancelled, GError **error);
