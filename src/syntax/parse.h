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

/* `text` may be any bytes. Bad syntax is no failure: it gives ERROR nodes. */
TSTree *kerf_syntax_parse(const TSLanguage *language, const char *text, guint32 length,
                          const KerfSyntaxBudget *budget, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TSTree, ts_tree_delete)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TSQueryCursor, ts_query_cursor_delete)
