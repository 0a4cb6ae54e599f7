/* match.h: finds a pattern in a syntax tree. docs/syntax.md gives the rules. */
#pragma once

#include "pattern.h"
#include "syntax/parse.h"

typedef struct {
    guint32 start, end;
    gboolean ends_in_comment;
} SyntaxSpan;

typedef struct {
    const char *text; /* that the tree and the spans are of */
    TSNode root, node;
    SyntaxSpan covered; /* the node, less any first and last parts that the pattern leaves out */
    SyntaxSpan captures[SYNTAX_MAX_VARIABLES];
    /* The first code after the start of `covered` that the pattern lacks; else it starts at the
     * largest offset. */
    SyntaxSpan unmatched;
} SyntaxMatch;

/* `match` is borrowed. */
typedef void (*SyntaxMatchFunc)(const SyntaxMatch *match, gpointer data);

/* Visits the matches that start before `limit`, in order, each before those inside it. Fails if
 * that takes too long. */
gboolean syntax_match_all(const SyntaxPattern *pattern, const TSTree *tree, const char *text,
                          guint32 limit, const KerfSyntaxBudget *budget, SyntaxMatchFunc visit,
                          gpointer data, GError **error);

/* Whether the blank at `offset` is part of a string, and so more than layout. */
gboolean syntax_match_is_literal(const SyntaxMatch *match, guint32 offset);
