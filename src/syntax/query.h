/* query.h: a tree-sitter query with its predicates, which tree-sitter leaves to its host.
 * Once made it is only read, so any number of threads may use it. */
#pragma once

#include <glib.h>
#include <tree_sitter/api.h>

typedef struct KerfSyntaxQuery KerfSyntaxQuery;

/* The query in the NULL-terminated `paths`, joined. An error names the file and line. */
KerfSyntaxQuery *kerf_syntax_query_load(const TSLanguage *language, const char *const *paths,
                                        GError **error);
void kerf_syntax_query_free(KerfSyntaxQuery *query);

const TSQuery *kerf_syntax_query_compiled(const KerfSyntaxQuery *query);

/* Whether `match`, found in `text`, passes its #eq?, #match? and #any-of? tests and their #not-
 * forms. A pattern with any other test never passes. */
gboolean kerf_syntax_query_accepts(const KerfSyntaxQuery *query, const TSQueryMatch *match,
                                   const char *text);

/* What `(#set! priority N)` gave the pattern, or 100. */
guint kerf_syntax_query_priority(const KerfSyntaxQuery *query, guint pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfSyntaxQuery, kerf_syntax_query_free)
