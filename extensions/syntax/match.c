#include "match.h"

#include "base/error.h"

#include <string.h>

enum { MAX_STEPS_AT_A_NODE = 1000000, STEPS_BETWEEN_CHECKS = 4096 };

typedef enum { DIFFERS, FITS, PASSED_OVER } Fit;

typedef struct {
    SyntaxMatch match;
    guint32 bound;                      /* a bit for each variable that has its capture */
    TSNode nodes[SYNTAX_MAX_VARIABLES]; /* those that $X captured */
    guint64 steps, last_step;
    const KerfSyntaxBudget *budget;
    GError *error; /* once it is set, nothing fits */
} Matcher;

/* The children of a goal and of a node. */
typedef struct {
    const SyntaxGoal *const *goals;
    const TSNode *nodes;
    guint goal_count, node_count;
} Row;

static Fit fit(Matcher *matcher, const SyntaxGoal *goal, TSNode node);
static gboolean fit_row(Matcher *matcher, const Row *row, guint goal, guint node);

gboolean
syntax_match_is_literal(const SyntaxMatch *match, guint32 offset)
{
    TSNode node = ts_node_descendant_for_byte_range(match->root, offset, offset + 1);
    const char *type = ts_node_type(node);
    if (ts_node_is_extra(node) || !ts_node_is_named(node) ||
        g_str_equal(type, "concatenated_string"))
        return FALSE;
    return ts_node_child_count(node) == 0 || strstr(type, "string") != NULL ||
           strstr(type, "heredoc") != NULL;
}

static gboolean
is_word(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_';
}

/* Moves past any layout, and returns whether that parted two words. */
static gboolean
skip_layout(const SyntaxMatch *match, SyntaxSpan *span)
{
    const char *text = match->text;
    guint32 start = span->start;
    if (start == span->end || !g_ascii_isspace(text[start]) ||
        syntax_match_is_literal(match, start))
        return FALSE;
    while (span->start < span->end && g_ascii_isspace(text[span->start]))
        span->start++;
    return start > 0 && is_word(text[start - 1]) && is_word(text[span->start]);
}

static gboolean
is_same_code(const SyntaxMatch *match, SyntaxSpan a, SyntaxSpan b)
{
    const char *text = match->text;
    if (a.end - a.start == b.end - b.start &&
        memcmp(text + a.start, text + b.start, a.end - a.start) == 0)
        return TRUE;
    for (; skip_layout(match, &a) == skip_layout(match, &b); a.start++, b.start++) {
        if (a.start == a.end || b.start == b.end || text[a.start] != text[b.start])
            return a.start == a.end && b.start == b.end;
    }
    return FALSE;
}

/* A carriage return in the file makes no difference. */
static gboolean
has_text(const Matcher *matcher, TSNode node, const char *wanted)
{
    const char *text = matcher->match.text;
    for (guint32 at = ts_node_start_byte(node), end = ts_node_end_byte(node); at < end; at++) {
        if (*wanted != '\0' && text[at] == *wanted)
            wanted++;
        else if (text[at] != '\r')
            return FALSE;
    }
    return *wanted == '\0';
}

static SyntaxSpan
span_of(TSNode first, TSNode last)
{
    return (SyntaxSpan){ ts_node_start_byte(first), ts_node_end_byte(last),
                         ts_node_is_extra(last) };
}

static void
cover(Matcher *matcher, SyntaxSpan span)
{
    matcher->match.covered.start = MIN(matcher->match.covered.start, span.start);
    matcher->match.covered.end = span.end;
}

/* Notes the first code after the match's start that no goal took. Separators are only layout. */
static void
pass_over(Matcher *matcher, TSNode node)
{
    SyntaxMatch *match = &matcher->match;
    SyntaxSpan span = span_of(node, node);
    if (span.start >= match->covered.start && span.start < match->unmatched.start &&
        (!ts_node_is_extra(node) || ts_node_has_error(node)) &&
        span.start + strspn(match->text + span.start, ",;\r\n") < span.end)
        match->unmatched = span;
}

static gboolean
capture(Matcher *matcher, const SyntaxGoal *goal, SyntaxSpan span)
{
    if (goal->variable < 0)
        return TRUE;
    SyntaxSpan *known = &matcher->match.captures[goal->variable];
    if (matcher->bound & 1U << goal->variable)
        return is_same_code(&matcher->match, *known, span);
    matcher->bound |= 1U << goal->variable;
    *known = span;
    return TRUE;
}

/* The same text is other code if it is another kind of node, unless it is a plain word. */
static gboolean
capture_one(Matcher *matcher, const SyntaxGoal *goal, TSNode node)
{
    if (goal->variable < 0)
        return TRUE;
    TSNode *known = &matcher->nodes[goal->variable];
    if (!(matcher->bound & 1U << goal->variable))
        *known = node;
    else if (!ts_node_is_null(*known) && ts_node_symbol(*known) != ts_node_symbol(node) &&
             ts_node_named_child_count(*known) > 0 && ts_node_named_child_count(node) > 0)
        return FALSE;
    return capture(matcher, goal, span_of(node, node));
}

/* Captures the nodes from `first` to before `end`, less up to `signs` signs at their end and any
 * comments that follow those. */
static gboolean
capture_many(Matcher *matcher, const SyntaxGoal *goal, const TSNode *first, const TSNode *end,
             guint signs)
{
    for (const TSNode *at = end; signs > 0 && at > first; at--) {
        if (!ts_node_is_named(at[-1])) {
            end = at - 1;
            signs--;
        } else if (!ts_node_is_extra(at[-1]) || ts_node_has_error(at[-1])) {
            break;
        }
    }
    return capture(matcher, goal, end > first ? span_of(*first, end[-1]) : (SyntaxSpan){ 0 });
}

static gboolean
take_step(Matcher *matcher)
{
    if (matcher->error != NULL)
        return FALSE;
    if (++matcher->steps > matcher->last_step)
        return kerf_fail(&matcher->error, KERF_ERROR_TOO_LARGE,
                         "The pattern can be tried in too many ways. Use fewer $$$.");
    return matcher->steps % STEPS_BETWEEN_CHECKS != 0 ||
           kerf_syntax_budget_check(matcher->budget, &matcher->error);
}

/* $$$X takes as few nodes as lets the rest of the row fit. */
static gboolean
fit_many(Matcher *matcher, const Row *row, guint goal, guint node)
{
    const SyntaxGoal *many = row->goals[goal];
    const TSNode *first = row->nodes + node, *end = row->nodes + row->node_count;
    guint next = goal + 1;
    while (next < row->goal_count && syntax_goal_is_sign(row->goals[next]))
        next++;
    guint signs = next - goal - 1;
    cover(matcher, span_of(*first, end[-1]));
    if (next == row->goal_count)
        return capture_many(matcher, many, first, end, signs);
    if (row->goals[next]->kind == SYNTAX_GOAL_MANY)
        return capture_many(matcher, many, first, first + 1, signs) &&
               fit_row(matcher, row, next, node + 1);

    guint32 bound = matcher->bound;
    SyntaxSpan unmatched = matcher->match.unmatched;
    for (; node < row->node_count && matcher->error == NULL; node++) {
        if (fit(matcher, row->goals[next], row->nodes[node]) == FITS &&
            capture_many(matcher, many, first, row->nodes + node, signs) &&
            fit_row(matcher, row, next + 1, node + 1))
            return TRUE;
        matcher->bound = bound;
        matcher->match.unmatched = unmatched;
    }
    return FALSE;
}

/* Nodes may be left over once the goals are met. */
static gboolean
fit_row(Matcher *matcher, const Row *row, guint goal, guint node)
{
    for (; goal < row->goal_count && node < row->node_count; node++) {
        if (row->goals[goal]->kind == SYNTAX_GOAL_MANY)
            return fit_many(matcher, row, goal, node);
        Fit result = fit(matcher, row->goals[goal], row->nodes[node]);
        if (result == DIFFERS)
            return FALSE;
        if (result == FITS)
            goal++;
        else
            pass_over(matcher, row->nodes[node]);
    }
    for (; node < row->node_count; node++)
        pass_over(matcher, row->nodes[node]);
    return goal == row->goal_count;
}

static Fit
fit(Matcher *matcher, const SyntaxGoal *goal, TSNode node)
{
    if (!take_step(matcher))
        return DIFFERS;
    gboolean same_symbol = ts_node_symbol(node) == goal->symbol;
    if (goal->kind == SYNTAX_GOAL_PARENT) {
        if (!same_symbol)
            return DIFFERS;
        g_autoptr(GArray) children = syntax_node_children(node);
        Row row = { (gconstpointer)goal->children->pdata, (gconstpointer)children->data,
                    goal->children->len, children->len };
        return fit_row(matcher, &row, 0, 0) ? FITS : DIFFERS;
    }
    if (goal->kind == SYNTAX_GOAL_TOKEN) {
        if (!same_symbol || (goal->named && !has_text(matcher, node, goal->text)))
            return ts_node_is_extra(node) || !ts_node_is_named(node) ? PASSED_OVER : DIFFERS;
    } else if (ts_node_is_extra(node)) {
        return PASSED_OVER;
    } else if ((goal->named && !ts_node_is_named(node)) || !capture_one(matcher, goal, node)) {
        return DIFFERS;
    }
    cover(matcher, span_of(node, node));
    return FITS;
}

static gboolean
fit_root(Matcher *matcher, const SyntaxGoal *goal, TSNode node)
{
    matcher->bound = 0;
    matcher->last_step = matcher->steps + MAX_STEPS_AT_A_NODE;
    matcher->match.node = node;
    matcher->match.covered.start = matcher->match.unmatched.start = G_MAXUINT32;
    return fit(matcher, goal, node) == FITS;
}

/* Where `word` next comes from `start` on. Every place is one for a NULL word. */
static guint32
find_word(const char *text, guint32 start, guint32 end, const char *word)
{
    const char *found = word ? memmem(text + start, end - start, word, strlen(word)) : text + start;
    return found != NULL ? (guint32)(found - text) : G_MAXUINT32;
}

gboolean
syntax_match_all(const SyntaxPattern *pattern, const TSTree *tree, const char *text, guint32 limit,
                 const KerfSyntaxBudget *budget, SyntaxMatchFunc visit, gpointer data,
                 GError **error)
{
    TSNode root = ts_tree_root_node(tree);
    Matcher matcher = { .match = { .text = text, .root = root }, .budget = budget };
    const char *word = pattern->needed->pdata[0];
    guint32 end = ts_node_end_byte(root), next_word = find_word(text, 0, end, word);
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    for (gboolean more = TRUE; more && next_word != G_MAXUINT32 && matcher.error == NULL;) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        guint32 start = ts_node_start_byte(node);
        if (start >= limit)
            break;
        if (next_word < start)
            next_word = find_word(text, start, end, word);
        /* Neither a node without the word nor any inside it can match. */
        if (next_word < ts_node_end_byte(node)) {
            if (fit_root(&matcher, pattern->root, node))
                visit(&matcher.match, data);
            if (ts_tree_cursor_goto_first_child(&cursor))
                continue;
        }
        while (more && !ts_tree_cursor_goto_next_sibling(&cursor))
            more = ts_tree_cursor_goto_parent(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
    if (matcher.error == NULL)
        return TRUE;
    g_propagate_error(error, matcher.error);
    return FALSE;
}
