#include "syntax/parse.h"

#include "base/error.h"

#include <time.h>

enum {
    CHUNK_BYTES = 512,

    /* tree-sitter 0.20 frees a wrong pointer once a node has 65,536 children, as the ERROR node of
     * a long, unclosed table can. That may happen inside the parser, so it must be prevented. */
    MAX_TOKENS = 50000,

    /* A query's time grows with the square of depth, and of signs in a row under one node, and it
     * cannot be stopped between two matches. */
    MAX_NESTING = 2000,
    SMALL_NODE_BYTES = 512,
};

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

gsize
kerf_syntax_parsable_length(const char *text, gsize length)
{
    guint tokens = 0;
    gboolean in_word = FALSE;
    for (gsize i = 0; i < length; i++) {
        gboolean letter = g_ascii_isalnum(text[i]);
        if (text[i] != ' ' && text[i] != '\t' && !(letter && in_word) && ++tokens > MAX_TOKENS)
            return i;
        in_word = letter;
    }
    return length;
}

static gboolean
is_too_nested(const TSTree *tree)
{
    TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
    guint depth = 0, signs = 0;
    do {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        signs = ts_node_is_named(node) ? 0 : signs + 1;
        if (ts_node_end_byte(node) - ts_node_start_byte(node) > SMALL_NODE_BYTES &&
            ts_tree_cursor_goto_first_child(&cursor)) {
            depth++;
            continue;
        }
        while (depth > 0 && !ts_tree_cursor_goto_next_sibling(&cursor))
            depth -= ts_tree_cursor_goto_parent(&cursor);
    } while (depth > 0 && MAX(depth, signs) <= MAX_NESTING);
    ts_tree_cursor_delete(&cursor);
    return depth > 0;
}

typedef struct {
    const char *text;
    gsize length;
    const KerfSyntaxBudget *budget;
    GError *error;
} Input;

/* Ends the text early once the budget is spent. The parser's own timeout cannot be used: in
 * tree-sitter 0.20 it crashes if it falls at the end of a comment of Rust. */
static const char *
read_chunk(void *data, uint32_t offset, G_GNUC_UNUSED TSPoint point, uint32_t *length)
{
    Input *input = data;
    /* This read is still served, as the parser may be in the middle of a character. */
    if (input->error == NULL && !kerf_syntax_budget_check(input->budget, &input->error))
        input->length = MIN(input->length, offset + CHUNK_BYTES);
    *length = offset < input->length ? MIN(input->length - offset, CHUNK_BYTES) : 0;
    return *length > 0 ? input->text + offset : "";
}

TSTree *
kerf_syntax_parse(const TSLanguage *language, const char *text, gsize length,
                  const KerfSyntaxBudget *budget, GError **error)
{
    if (length > G_MAXINT32 || kerf_syntax_parsable_length(text, length) < length) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "The text is too long to parse at once.");
        return NULL;
    }
    g_autoptr(TSParser) parser = ts_parser_new();
    ts_parser_set_language(parser, language);
    Input input = { text, length, budget, NULL };
    g_autoptr(TSTree) tree =
        ts_parser_parse(parser, NULL, (TSInput){ &input, read_chunk, TSInputEncodingUTF8 });
    if (input.error != NULL) {
        g_propagate_error(error, input.error);
        return NULL;
    }
    if (tree == NULL || !is_too_nested(tree))
        return g_steal_pointer(&tree);
    kerf_fail(error, KERF_ERROR_TOO_LARGE, "The text is nested more than %d deep.", MAX_NESTING);
    return NULL;
}
