#include "syntax/roles.h"

#include "base/error.h"
#include "syntax/parse.h"

enum {
    MAX_MILLISECONDS = 2000,
    MAX_OPEN_MATCHES = 64, /* each costs time at every node, and deep nesting opens many */
    MATCHES_PER_CHECK = 128,
    NO_ROLE = -1,
};

typedef struct {
    guint32 start, end;
    guint priority;
    KerfSyntaxRole role;
} Capture;

/* Captures by the start of their names. The first that fits counts. */
static const struct {
    const char *prefix;
    KerfSyntaxRole role;
} capture_roles[] = {
    { "string.special.key", KERF_SYNTAX_PROPERTY },
    { "string.escape", KERF_SYNTAX_CONSTANT },
    { "variable.builtin", KERF_SYNTAX_CONSTANT },
    { "variable.member", KERF_SYNTAX_PROPERTY },
    { "variable.other.member", KERF_SYNTAX_PROPERTY },
    { "punctuation.special", KERF_SYNTAX_OPERATOR },
    { "tag.attribute", KERF_SYNTAX_PROPERTY },
    { "tag.delimiter", KERF_SYNTAX_PLAIN },
    { "attribute", KERF_SYNTAX_PROPERTY },
    { "boolean", KERF_SYNTAX_CONSTANT },
    { "character", KERF_SYNTAX_STRING },
    { "comment", KERF_SYNTAX_COMMENT },
    { "conditional", KERF_SYNTAX_KEYWORD },
    { "constant", KERF_SYNTAX_CONSTANT },
    { "constructor", KERF_SYNTAX_TYPE },
    { "embedded", KERF_SYNTAX_PLAIN },
    { "escape", KERF_SYNTAX_CONSTANT },
    { "exception", KERF_SYNTAX_KEYWORD },
    { "field", KERF_SYNTAX_PROPERTY },
    { "float", KERF_SYNTAX_CONSTANT },
    { "function", KERF_SYNTAX_FUNCTION },
    { "include", KERF_SYNTAX_KEYWORD },
    { "keyword", KERF_SYNTAX_KEYWORD },
    { "label", KERF_SYNTAX_PROPERTY },
    { "method", KERF_SYNTAX_FUNCTION },
    { "module", KERF_SYNTAX_TYPE },
    { "namespace", KERF_SYNTAX_TYPE },
    { "number", KERF_SYNTAX_CONSTANT },
    { "operator", KERF_SYNTAX_OPERATOR },
    { "property", KERF_SYNTAX_PROPERTY },
    { "punctuation", KERF_SYNTAX_PLAIN },
    { "repeat", KERF_SYNTAX_KEYWORD },
    { "string", KERF_SYNTAX_STRING },
    { "tag", KERF_SYNTAX_KEYWORD },
    { "type", KERF_SYNTAX_TYPE },
    { "variable", KERF_SYNTAX_PLAIN },
};

static int
role_named(const char *name)
{
    for (guint i = 0; i < G_N_ELEMENTS(capture_roles); i++) {
        const char *prefix = capture_roles[i].prefix;
        if (name[0] == prefix[0] && g_str_has_prefix(name, prefix))
            return (int)capture_roles[i].role;
    }
    return NO_ROLE;
}

static void
add_captures(GArray *captures, const KerfSyntaxQuery *query, const TSQueryMatch *match)
{
    for (guint i = 0; i < match->capture_count; i++) {
        guint32 length;
        int role = role_named(ts_query_capture_name_for_id(kerf_syntax_query_compiled(query),
                                                           match->captures[i].index, &length));
        TSNode node = match->captures[i].node;
        Capture capture = { ts_node_start_byte(node), ts_node_end_byte(node),
                            kerf_syntax_query_priority(query, match->pattern_index), role };
        if (role != NO_ROLE && capture.start < capture.end)
            g_array_append_val(captures, capture);
    }
}

static GArray *
find_captures(const KerfSyntaxQuery *query, const TSTree *tree, const char *text,
              const KerfSyntaxBudget *budget, GError **error)
{
    g_autoptr(GArray) captures = g_array_new(FALSE, FALSE, sizeof(Capture));
    g_autoptr(TSQueryCursor) cursor = ts_query_cursor_new();
    ts_query_cursor_set_match_limit(cursor, MAX_OPEN_MATCHES);
    ts_query_cursor_exec(cursor, kerf_syntax_query_compiled(query), ts_tree_root_node(tree));
    TSQueryMatch match;
    for (guint n = 1; ts_query_cursor_next_match(cursor, &match); n++) {
        if (n % MATCHES_PER_CHECK == 0 && !kerf_syntax_budget_check(budget, error))
            return NULL;
        if (kerf_syntax_query_accepts(query, &match, text))
            add_captures(captures, query, &match);
    }
    return g_steal_pointer(&captures);
}

/* In the order of painting: outer before inner, and weak before strong. */
static int
compare_captures(gconstpointer first, gconstpointer second)
{
    const Capture *a = first, *b = second;
    if (a->start != b->start)
        return (int)a->start - (int)b->start;
    if (a->end != b->end)
        return (int)b->end - (int)a->end;
    if (a->priority != b->priority)
        return (int)a->priority - (int)b->priority;
    return (int)a->role - (int)b->role;
}

/* Ends the `open` captures that stop by `offset`, each giving way to the one around it. */
static void
close_captures(GArray *runs, GPtrArray *open, guint32 base, guint32 offset)
{
    while (open->len > 0 && ((Capture *)open->pdata[open->len - 1])->end <= offset) {
        const Capture *closed = g_ptr_array_steal_index(open, open->len - 1);
        const Capture *outer = open->len > 0 ? open->pdata[open->len - 1] : NULL;
        kerf_runs_set_rest(runs, base + closed->end,
                           outer != NULL ? outer->role : KERF_SYNTAX_PLAIN);
    }
}

/* `captures` count from `base`. */
static void
paint(GArray *runs, guint32 base, GArray *captures)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_array_sort(captures, compare_captures);
    for (guint i = 0; i < captures->len; i++) {
        Capture *capture = &g_array_index(captures, Capture, i);
        close_captures(runs, open, base, capture->start);
        kerf_runs_set_rest(runs, base + capture->start, capture->role);
        g_ptr_array_add(open, capture);
    }
    close_captures(runs, open, base, G_MAXUINT32);
}

GArray *
kerf_syntax_roles(KerfGrammar *grammar, const char *text, gsize length, const gint *cancelled,
                  GError **error)
{
    const KerfSyntaxQuery *query = kerf_grammar_query(grammar, "highlights", error);
    if (query == NULL)
        return NULL;
    const TSLanguage *language = kerf_grammar_language(grammar, NULL);
    KerfSyntaxBudget budget = kerf_syntax_budget(MAX_MILLISECONDS, cancelled);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(KerfSyntaxRun));
    g_autoptr(GError) fault = NULL;

    /* What is too much for one parse goes in pieces. They overlap, since a piece's last lines are
     * cut off from what would explain them. */
    length = MIN(length, KERF_SYNTAX_MAX_LENGTH);
    for (gsize start = 0; start < length;) {
        gsize size = kerf_syntax_parsable_length(text + start, length - start);
        g_autoptr(TSTree) tree = kerf_syntax_parse(language, text + start, size, &budget, &fault);
        g_autoptr(GArray) captures =
            tree != NULL ? find_captures(query, tree, text + start, &budget, &fault) : NULL;
        if (captures == NULL)
            break;
        kerf_runs_set_rest(runs, start, KERF_SYNTAX_PLAIN);
        paint(runs, start, captures);
        gsize end = start + size;
        start =
            end < length ? kerf_runs_find_seam(runs, text, end - size / 4, end - size / 16) : end;
    }
    if (!g_error_matches(fault, KERF_ERROR, KERF_ERROR_CANCELLED))
        return g_steal_pointer(&runs);
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}
