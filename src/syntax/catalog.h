/* catalog.h: finds grammars, the user's before the bundled ones. The folders are listed once, on
 * first use. Every call is thread-safe, and may load a grammar: keep them off the UI thread. */
#pragma once

#include "syntax/grammar.h"

/* The grammar for a text, of those that have a working query of `kind`; NULL if there is none.
 * `hint` is a fence's info string or a file's path. `text` is read only for a #! line.
 * A NULL `kind` asks only for a parser, and so compiles no query. */
KerfGrammar *kerf_syntax_find(const char *hint, const char *text, gsize length, const char *kind);

/* The same by a file's name alone. */
KerfGrammar *kerf_syntax_find_by_path(const char *path, const char *kind);

/* A bundled language by its name, such as "bash". Never the user's, since code that walks a tree
 * depends on the pinned version's nodes. */
const TSLanguage *kerf_syntax_language(const char *name, GError **error);

/* A sentence for each grammar that has so far been found unfit to highlight. Loads none. */
GStrv kerf_syntax_known_faults(void);

/* Loads every grammar, and returns lines that say which work and what is wrong with the rest.
 * `sound` is set to whether nothing is wrong. */
char *kerf_syntax_report(gboolean *sound);
