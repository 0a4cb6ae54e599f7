/* runs.h: a text's roles, as an array of runs. Inline, since the terminal reads runs without
 * linking the library. */
#pragma once

#include <glib.h>
#include <string.h>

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

/* How many runs start at or before `offset`. */
static inline guint
kerf_runs_through(const GArray *runs, gsize offset)
{
    guint low = 0, high = runs->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(runs, KerfSyntaxRun, middle).start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The role of the last of the first `count` runs. */
static inline KerfSyntaxRole
kerf_runs_role(const GArray *runs, guint count)
{
    return count > 0 ? g_array_index(runs, KerfSyntaxRun, count - 1).role : KERF_SYNTAX_PLAIN;
}

/* Gives `role` to all from `start` on, in place of any runs there. */
static inline void
kerf_runs_set_rest(GArray *runs, guint32 start, KerfSyntaxRole role)
{
    while (runs->len > 0 && g_array_index(runs, KerfSyntaxRun, runs->len - 1).start >= start)
        g_array_set_size(runs, runs->len - 1);
    if (role != kerf_runs_role(runs, runs->len))
        g_array_append_vals(runs, &(KerfSyntaxRun){ start, role }, 1);
}

/* A good place from `first` to `last` to start parsing without what came before: the earliest of
 * the least indented lines, leaving out those in a string or comment. Failing that, `first`. */
static inline gsize
kerf_runs_find_seam(const GArray *runs, const char *text, gsize first, gsize last)
{
    gsize best = first, least = G_MAXSIZE;
    for (const char *end = text + first; (end = memchr(end, '\n', text + last - end)) != NULL;) {
        gsize line = ++end - text, at = line;
        while (at < last && (text[at] == ' ' || text[at] == '\t'))
            at++;
        if (at < last && at - line < least && strchr("\r\n)]}", text[at]) == NULL &&
            kerf_runs_role(runs, kerf_runs_through(runs, line - 1)) == KERF_SYNTAX_PLAIN) {
            least = at - line;
            best = line;
        }
    }
    return best;
}
