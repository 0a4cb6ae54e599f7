/* symbols.h: what one file defines and which names it uses, by its grammar's tags. Does no I/O. */
#pragma once

#include "syntax/grammar.h"

typedef struct {
    const char *kind;        /* interned: what follows "definition." in the query */
    guint32 name, signature; /* in `strings` */
    guint32 line;            /* of the name, from 1 */
    guint32 parent;          /* an index, if `depth` is above 0 */
    guint16 depth;
    guint16 local; /* whether it is inside a function */
} SyntaxSymbol;

/* Immutable and counted, so threads may share it. */
typedef struct {
    guint32 family; /* the same for languages that can use each other's symbols */
    guint n_symbols, n_uses;
    SyntaxSymbol *symbols; /* in the file's order */
    guint32 *uses;         /* keys, sorted */
    char *strings;
} SyntaxOutline;

/* What cannot be parsed in time is left out. NULL if the grammar has no tags. */
SyntaxOutline *syntax_outline_new(KerfGrammar *grammar, const char *text, gsize length);
void syntax_outline_unref(gpointer outline);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SyntaxOutline, syntax_outline_unref)

#define SYNTAX_NAME(outline, symbol) ((outline)->strings + (symbol)->name)
#define SYNTAX_SIGNATURE(outline, symbol) ((outline)->strings + (symbol)->signature)

/* `kinds` are separated by spaces. */
gboolean syntax_symbol_is(const SyntaxSymbol *symbol, const char *kinds);

/* Whether `wanted` is its name, alone or after its parent's and a "." or "::". */
gboolean syntax_symbol_is_named(const SyntaxOutline *outline, const SyntaxSymbol *symbol,
                                const char *wanted);

/* A use is kept as a hash, which takes little room. `owner` is the word before the dot, or: */
#define SYNTAX_BARE ""
#define SYNTAX_MEMBER "."   /* after any dot */
#define SYNTAX_IMPORTED "/" /* a word of an import */
guint32 syntax_use_key(const SyntaxOutline *outline, const char *owner, const char *name);
gboolean syntax_outline_uses(const SyntaxOutline *outline, guint32 key);

/* Whether a byte can be part of a name. */
static inline gboolean
syntax_is_word(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (guchar)byte >= 0x80;
}

/* Whether a top-level statement probably starts at `at`, which is above 0. */
gboolean syntax_is_seam(const char *text, gsize at);
