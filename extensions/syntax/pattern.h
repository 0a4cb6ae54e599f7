/* pattern.h: code with variables in it, parsed into a tree of goals. Once made it is only read. */
#pragma once

#include "syntax/grammar.h"

enum { SYNTAX_MAX_VARIABLES = 32, SYNTAX_MAX_PATTERN_BYTES = 10000 };

typedef enum {
    SYNTAX_GOAL_TOKEN,  /* a node of this symbol, and if it is named, of this text */
    SYNTAX_GOAL_PARENT, /* a node of this symbol, whose children meet goals */
    SYNTAX_GOAL_ONE,    /* $X, or $$X if it need not be named */
    SYNTAX_GOAL_MANY,   /* $$$X */
} SyntaxGoalKind;

typedef struct {
    SyntaxGoalKind kind;
    TSSymbol symbol;
    gboolean named;      /* in tree-sitter's sense: not a keyword or a sign */
    int variable;        /* an index into the pattern's names, or -1 if it captures nothing */
    char *text;          /* of a token */
    GPtrArray *children; /* of a parent */
} SyntaxGoal;

typedef struct {
    KerfGrammar *grammar;
    SyntaxGoal *root;
    GPtrArray *names;  /* of its variables, without $ */
    GPtrArray *needed; /* texts that every match holds, longest first; ends with NULL */
} SyntaxPattern;

SyntaxPattern *syntax_pattern_new(KerfGrammar *grammar, const char *text, GError **error);
void syntax_pattern_free(SyntaxPattern *pattern);

/* The index of that name, or -1. */
int syntax_pattern_variable(const SyntaxPattern *pattern, const char *name, gsize length);

/* The length of the variable at the start of `text`, or 0. `signs` is set to its number of $. */
gsize syntax_variable_length(const char *text, gsize *signs);

/* Whether it is a keyword or a sign. Those that follow $$$X are not looked for. */
gboolean syntax_goal_is_sign(const SyntaxGoal *goal);

/* An array of TSNode. */
GArray *syntax_node_children(TSNode node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SyntaxPattern, syntax_pattern_free)
