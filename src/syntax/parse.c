#include "syntax/parse.h"

#include "base/error.h"

#include <time.h>

enum { SLICE_MICROSECONDS = 5000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TSParser, ts_parser_delete)

static gint64
thread_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

KerfSyntaxBudget
kerf_syntax_budget(guint milliseconds, const gint *cancelled)
{
    return (KerfSyntaxBudget){ thread_time() + milliseconds * G_TIME_SPAN_MILLISECOND, cancelled };
}

gboolean
kerf_syntax_budget_check(const KerfSyntaxBudget *budget, GError **error)
{
    if (budget->cancelled != NULL && g_atomic_int_get(budget->cancelled))
        return kerf_fail(error, KERF_ERROR_CANCELLED, "Parsing was cancelled.");
    if (thread_time() >= budget->deadline)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The text takes too long to parse.");
    return TRUE;
}

TSTree *
kerf_syntax_parse(const TSLanguage *language, const char *text, guint32 length,
                  const KerfSyntaxBudget *budget, GError **error)
{
    g_autoptr(TSParser) parser = ts_parser_new();
    ts_parser_set_language(parser, language);
    /* A parser that has timed out goes on from where it stopped. */
    ts_parser_set_timeout_micros(parser, SLICE_MICROSECONDS);
    TSTree *tree = NULL;
    while (tree == NULL && kerf_syntax_budget_check(budget, error))
        tree = ts_parser_parse_string(parser, NULL, text, length);
    return tree;
}
