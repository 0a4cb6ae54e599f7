/* grammar.h: one grammar's folder. Its parser and queries are loaded on first use, which takes up
 * to tens of milliseconds, and kept, as is a failure. Every call is thread-safe. */
#pragma once

#include "syntax/query.h"

/* Lives as long as the process, as does all that it returns. */
typedef struct KerfGrammar KerfGrammar;

/* Reads only grammar.json. If that is bad, the fault is given by kerf_grammar_language. */
KerfGrammar *kerf_grammar_open(const char *folder, gboolean bundled);

const char *kerf_grammar_name(const KerfGrammar *grammar);
gboolean kerf_grammar_is_bundled(const KerfGrammar *grammar);

/* Whether `word` is in grammar.json's `list`, in any letter case. */
gboolean kerf_grammar_lists(const KerfGrammar *grammar, const char *list, const char *word);

const TSLanguage *kerf_grammar_language(KerfGrammar *grammar, GError **error);

/* `kind` is such as "highlights" or "tags": the files that grammar.json lists so, or KIND.scm. */
const KerfSyntaxQuery *kerf_grammar_query(KerfGrammar *grammar, const char *kind, GError **error);

/* What kerf_grammar_query has failed with or is bound to, or NULL. Loads nothing. */
const GError *kerf_grammar_known_fault(KerfGrammar *grammar, const char *kind);
