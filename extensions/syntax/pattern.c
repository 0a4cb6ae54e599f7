/* A pattern is seldom a whole program, and $ is seldom legal in a name. So what is parsed is a
 * disguise of the same length, inside some code. Texts are then taken from the pattern itself. */
#include "pattern.h"

#include "base/error.h"
#include "base/text.h"
#include "syntax/parse.h"

#include <string.h>

enum { MAX_DEPTH = 200, PARSE_MILLISECONDS = 1000 };

typedef enum { AS_NAME, AS_STRING, AS_WRITTEN } Disguise;

typedef struct {
    const char *languages; /* each between spaces; NULL for all */
    const char *before, *after;
    Disguise disguise;
} Context;

/* The first in which the pattern is one sound node is used. */
static const Context contexts[] = {
    /* At the top of a file, these would misread a call or a property. */
    { " c cpp ", "int x = (\n", "\n);", AS_NAME },
    { " c cpp ", "void f() {\n", "\n;}", AS_NAME },
    { " go ", "func f() {\n", "\n}", AS_NAME },
    { " css ", "a {\n", "\n;}", AS_NAME },
    { " bash ", "", "\n", AS_WRITTEN },
    { " json toml ", "", "\n", AS_STRING },
    { NULL, "", "\n", AS_NAME },
    { " c cpp java rust ", "", "\n;", AS_NAME },
    { " cpp java javascript typescript tsx ", "class C {\n", "\n};", AS_NAME },
    { " java ", "int x =\n", "\n;", AS_NAME },
    { " javascript typescript tsx ", "x = {\n", "\n}", AS_NAME },
    { " python ", "", "\ndef f(): pass", AS_NAME },
    { " python ", "try: pass\n", "\n", AS_NAME },
    { " python ", "{", "}", AS_NAME },
    { " rust ", "fn f() { match x {\n", "\n}}", AS_NAME },
    { " rust ", "type T =\n", "\n;", AS_NAME },
    { " css ", "a { b: ", ";}", AS_NAME },
    { " json ", "{", "}", AS_STRING },
    { " json ", "{", "}", AS_NAME },
};

typedef struct {
    SyntaxPattern *pattern;
    const char *source; /* the pattern in its context */
    guint32 start, end; /* of the pattern there */
} Reader;

gsize
syntax_variable_length(const char *text, gsize *signs)
{
    for (*signs = 0; *signs < 3 && text[*signs] == '$';)
        ++*signs;
    gsize name = *signs == 0 || g_ascii_isdigit(text[*signs])
                     ? 0
                     : strspn(text + *signs, G_CSET_A_2_Z G_CSET_DIGITS "_");
    return name > 0 || *signs == 3 ? *signs + name : 0;
}

int
syntax_pattern_variable(const SyntaxPattern *pattern, const char *name, gsize length)
{
    for (guint i = 0; i < pattern->names->len; i++) {
        const char *known = pattern->names->pdata[i];
        if (strlen(known) == length && memcmp(known, name, length) == 0)
            return (int)i;
    }
    return -1;
}

gboolean
syntax_goal_is_sign(const SyntaxGoal *goal)
{
    return goal->kind == SYNTAX_GOAL_TOKEN && !goal->named;
}

GArray *
syntax_node_children(TSNode node)
{
    GArray *children = g_array_sized_new(FALSE, FALSE, sizeof node, ts_node_child_count(node));
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        g_array_append_val(children, child);
    }
    ts_tree_cursor_delete(&cursor);
    return children;
}

static void
goal_free(gpointer data)
{
    SyntaxGoal *goal = data;
    g_free(goal->text);
    g_clear_pointer(&goal->children, g_ptr_array_unref);
    g_free(goal);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SyntaxGoal, goal_free)

static void
disguise_variables(char *text, Disguise disguise)
{
    while (disguise != AS_WRITTEN && (text = strchr(text, '$')) != NULL) {
        gsize signs, length = syntax_variable_length(text, &signs);
        if (length > 0 && !g_ascii_islower(text[length])) {
            memset(text, 'z', signs);
            if (disguise == AS_STRING)
                text[0] = text[length - 1] = '"';
        }
        text += signs;
    }
}

static void
make_variable(SyntaxPattern *pattern, SyntaxGoal *goal, gsize signs)
{
    const char *name = goal->text + signs;
    goal->kind = signs == 3 ? SYNTAX_GOAL_MANY : SYNTAX_GOAL_ONE;
    goal->named = signs == 1;
    if (*name == '\0' || *name == '_')
        return;
    if (syntax_pattern_variable(pattern, name, strlen(name)) < 0)
        g_ptr_array_add(pattern->names, g_strdup(name));
    goal->variable = syntax_pattern_variable(pattern, name, strlen(name));
}

/* Some nodes have text that is in no child, as "a\n" and 10px do. */
static gboolean
has_own_text(const Reader *reader, TSNode node, const GArray *children)
{
    guint32 at = ts_node_start_byte(node);
    for (guint i = 0; i < children->len; i++) {
        TSNode child = g_array_index(children, TSNode, i);
        if (at + strspn(reader->source + at, " \t\n") < ts_node_start_byte(child))
            return TRUE;
        at = ts_node_end_byte(child);
    }
    return at + strspn(reader->source + at, " \t\n") < MIN(ts_node_end_byte(node), reader->end);
}

static gboolean
refuse(const Reader *reader, TSNode node, GError **error)
{
    if (ts_node_is_missing(node))
        return kerf_fail(error, KERF_ERROR_INVALID, "it lacks `%s`", ts_node_type(node));
    guint32 start = CLAMP(ts_node_start_byte(node), reader->start, reader->end);
    g_autofree char *rest = kerf_text_from_bytes(reader->source + start, reader->end - start);
    g_autofree char *near = kerf_text_headline(rest, 40);
    return kerf_fail(error, KERF_ERROR_INVALID, "it does not parse at `%s`", near);
}

static SyntaxGoal *
read_goal(const Reader *reader, TSNode node, guint depth, GError **error)
{
    guint32 start = ts_node_start_byte(node), end = MIN(ts_node_end_byte(node), reader->end);
    g_autoptr(SyntaxGoal) goal = g_new(SyntaxGoal, 1);
    *goal = (SyntaxGoal){ SYNTAX_GOAL_TOKEN, ts_node_symbol(node), ts_node_is_named(node), -1,
                          .text = g_strndup(reader->source + start, MAX(start, end) - start) };
    gsize signs, length = syntax_variable_length(goal->text, &signs);
    gboolean stray = g_str_equal(ts_node_type(node), "ERROR");
    /* Only $$$ may stand where no name can, as among a struct's fields. */
    if (length > 0 && goal->text[length] == '\0' && (!stray || signs == 3)) {
        make_variable(reader->pattern, goal, signs);
        return g_steal_pointer(&goal);
    }
    if (depth > MAX_DEPTH) {
        kerf_fail(error, KERF_ERROR_INVALID, "it is nested more than %d deep", MAX_DEPTH);
        return NULL;
    }
    if (stray || ts_node_is_missing(node)) {
        refuse(reader, node, error);
        return NULL;
    }
    g_autoptr(GArray) children = syntax_node_children(node);
    if (children->len == 0 || (strchr(goal->text, '$') == NULL && !ts_node_has_error(node) &&
                               has_own_text(reader, node, children)))
        return g_steal_pointer(&goal);

    goal->kind = SYNTAX_GOAL_PARENT;
    g_clear_pointer(&goal->text, g_free);
    goal->children = g_ptr_array_new_with_free_func(goal_free);
    for (guint i = 0; i < children->len; i++) {
        TSNode child = g_array_index(children, TSNode, i);
        if (ts_node_is_missing(child)
                ? g_str_equal(ts_node_type(child), ";")
                : ts_node_start_byte(child) >= reader->end && !ts_node_has_error(child))
            continue;
        SyntaxGoal *part = read_goal(reader, child, depth + 1, error);
        if (part == NULL)
            return NULL;
        g_ptr_array_add(goal->children, part);
    }
    return g_steal_pointer(&goal);
}

static SyntaxGoal *
read_root(const Reader *reader, TSNode root, GError **error)
{
    TSNode node = ts_node_descendant_for_byte_range(root, reader->start, reader->end);
    /* It may take in the end of a statement from its context, but no more. */
    gsize limit = reader->end + strspn(reader->source + reader->end, "\n;");
    gboolean alone = !ts_node_eq(node, root) && ts_node_start_byte(node) == reader->start &&
                     ts_node_end_byte(node) <= limit;
    if (alone)
        return read_goal(reader, node, 0, error);
    g_autoptr(SyntaxGoal) whole =
        ts_node_has_error(root) ? read_goal(reader, root, 0, error) : NULL;
    if (whole != NULL || !ts_node_has_error(root))
        kerf_fail(error, KERF_ERROR_INVALID, "it is several statements or parts, not one");
    return NULL;
}

static gboolean
read_in(SyntaxPattern *pattern, const char *text, const Context *context, GError **error)
{
    g_autofree char *source = g_strconcat(context->before, text, context->after, NULL);
    g_autofree char *disguised = g_strdup(source);
    disguise_variables(disguised, context->disguise);
    KerfSyntaxBudget budget = kerf_syntax_budget(PARSE_MILLISECONDS, NULL);
    g_autoptr(TSTree) tree = kerf_syntax_parse(kerf_grammar_language(pattern->grammar, NULL),
                                               disguised, strlen(disguised), &budget, NULL);
    if (tree == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID, "it is too deeply nested or slow to parse");
        return FALSE;
    }
    guint32 start = strlen(context->before);
    g_ptr_array_set_size(pattern->names, 0);
    pattern->root = read_root(&(Reader){ pattern, source, start, start + strlen(text) },
                              ts_tree_root_node(tree), error);
    return pattern->root != NULL;
}

static gboolean
read_pattern(SyntaxPattern *pattern, const char *text, GError **error)
{
    const char *language = kerf_grammar_name(pattern->grammar);
    g_autofree char *word = g_strconcat(" ", language, " ", NULL);
    g_autoptr(GError) fault = NULL;
    for (const Context *each = contexts; each < contexts + G_N_ELEMENTS(contexts); each++) {
        gboolean general = each->languages == NULL;
        if ((general || strstr(each->languages, word) != NULL) &&
            read_in(pattern, text, each, general ? &fault : NULL))
            return TRUE;
    }
    kerf_fail(error, KERF_ERROR_INVALID,
              "The pattern is not valid %s: %s. Write one whole expression, statement or "
              "definition, with variables in capitals, such as $X or $$$ARGS.",
              language, fault->message);
    return FALSE;
}

/* A sign with a space, # or @ may be spelled otherwise in a file, and so may a line's end. */
static void
add_needed(GPtrArray *needed, const SyntaxGoal *goal)
{
    if (goal->kind == SYNTAX_GOAL_TOKEN && *goal->text != '\0' &&
        strpbrk(goal->text, goal->named ? "\n" : "\n #@") == NULL &&
        !g_ptr_array_find_with_equal_func(needed, goal->text, g_str_equal, NULL))
        g_ptr_array_add(needed, goal->text);
    gboolean after_many = FALSE;
    for (guint i = 0; goal->kind == SYNTAX_GOAL_PARENT && i < goal->children->len; i++) {
        const SyntaxGoal *child = goal->children->pdata[i];
        after_many = child->kind == SYNTAX_GOAL_MANY || (after_many && syntax_goal_is_sign(child));
        if (!after_many)
            add_needed(needed, child);
    }
}

static int
longest_first(gconstpointer a, gconstpointer b)
{
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

static gboolean
compile(SyntaxPattern *pattern, const char *written, GError **error)
{
    if (strlen(written) > SYNTAX_MAX_PATTERN_BYTES)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The pattern is over %d bytes. Shorten it.",
                         SYNTAX_MAX_PATTERN_BYTES);
    g_autoptr(GString) text = g_string_new(written);
    g_string_replace(text, "\r\n", "\n", 0);
    if (*g_strstrip(text->str) == '\0')
        return kerf_fail(error, KERF_ERROR_INVALID, "The pattern is empty.");
    if (!read_pattern(pattern, text->str, error))
        return FALSE;
    if (pattern->root->kind == SYNTAX_GOAL_MANY)
        return kerf_fail(error, KERF_ERROR_INVALID, "$$$ needs code around it, as in f($$$ARGS).");
    if (pattern->names->len > SYNTAX_MAX_VARIABLES)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE,
                         "The pattern has over %d variables. Use $_ for some.",
                         SYNTAX_MAX_VARIABLES);
    add_needed(pattern->needed, pattern->root);
    g_ptr_array_sort(pattern->needed, longest_first);
    g_ptr_array_add(pattern->needed, NULL);
    return TRUE;
}

SyntaxPattern *
syntax_pattern_new(KerfGrammar *grammar, const char *text, GError **error)
{
    g_autoptr(SyntaxPattern) pattern = g_new(SyntaxPattern, 1);
    *pattern =
        (SyntaxPattern){ grammar, NULL, g_ptr_array_new_with_free_func(g_free), g_ptr_array_new() };
    return compile(pattern, text, error) ? g_steal_pointer(&pattern) : NULL;
}

void
syntax_pattern_free(SyntaxPattern *pattern)
{
    g_clear_pointer(&pattern->root, goal_free);
    g_ptr_array_unref(pattern->names);
    g_ptr_array_unref(pattern->needed);
    g_free(pattern);
}
