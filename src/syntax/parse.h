/* parse.h: parsing that can be cancelled, and that gives up on input that takes too long. */
#pragma once

#include <glib.h>
#include <tree_sitter/api.h>

/* Counts the processor time of the thread that made it, so a busy machine does not use it up. */
typedef struct {
    gint64 deadline;
    const gint *cancelled;
} KerfSyntaxBudget;

/* Any thread may set `*cancelled`, atomically. It may be NULL. */
KerfSyntaxBudget kerf_syntax_budget(guint milliseconds, const gint *cancelled);

/* Fails with KERF_ERROR_CANCELLED, or KERF_ERROR_TOO_LARGE once the time is spent. */
gboolean kerf_syntax_budget_check(const KerfSyntaxBudget *budget, GError **error);

/* How much of `text` one parse takes: 50,000 words, signs and lines, or about 150 KB of code. */
gsize kerf_syntax_parsable_length(const char *text, gsize length);

/* `text` may be any bytes. Bad syntax is no failure: it gives ERROR nodes. KERF_ERROR_TOO_LARGE is
 * also for more than the parsable length, and for nesting that would stall a query. */
TSTree *kerf_syntax_parse(const TSLanguage *language, const char *text, gsize length,
                          const KerfSyntaxBudget *budget, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TSTree, ts_tree_delete)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TSQueryCursor, ts_query_cursor_delete)
