#include "syntax/query.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

enum { QUERY_MB = 1 };

enum { DEFAULT_PRIORITY = 100, MAX_PRIORITY = 1000 };

/* A capture's text must match `regex` or, without one, equal one of the arguments. */
typedef struct {
    guint32 capture;
    gboolean negated;
    GRegex *regex;
    const TSQueryPredicateStep *arguments;
    guint n_arguments;
} Test;

typedef struct {
    guint first_test, n_tests;
    guint priority;
    gboolean unsupported;
} Pattern;

struct KerfSyntaxQuery {
    TSQuery *compiled;
    Pattern *patterns;
    GArray *tests;
};

typedef struct {
    const char *bytes;
    guint32 length;
} Slice;

static Slice
string_of(const KerfSyntaxQuery *query, TSQueryPredicateStep step)
{
    Slice slice = { "", 0 };
    if (step.type == TSQueryPredicateStepTypeString)
        slice.bytes = ts_query_string_value_for_id(query->compiled, step.value_id, &slice.length);
    return slice;
}

static void
clear_test(gpointer test)
{
    g_clear_pointer(&((Test *)test)->regex, g_regex_unref);
}

/* `steps` are a predicate's name and its arguments. */
static gboolean
add_predicate(KerfSyntaxQuery *query, Pattern *pattern, const TSQueryPredicateStep *steps,
              guint n_steps, GError **error)
{
    const char *name = string_of(query, steps[0]).bytes;
    if (g_str_equal(name, "set!") && n_steps == 3 &&
        g_str_equal(string_of(query, steps[1]).bytes, "priority")) {
        guint64 priority = g_ascii_strtoull(string_of(query, steps[2]).bytes, NULL, 10);
        pattern->priority = MIN(priority, MAX_PRIORITY);
    }
    if (!g_str_has_suffix(name, "?"))
        return TRUE;

    gboolean negated = g_str_has_prefix(name, "not-");
    const char *kind = negated ? name + strlen("not-") : name;
    if (!g_strv_contains((const char *[]){ "eq?", "any-of?", "match?", NULL }, kind)) {
        pattern->unsupported = TRUE;
        return TRUE;
    }
    if (n_steps < 3 || steps[1].type != TSQueryPredicateStepTypeCapture)
        return kerf_fail(error, KERF_ERROR_INVALID, "#%s needs a capture and a value.", name);

    Test test = { steps[1].value_id, negated, NULL, steps + 2, n_steps - 2 };
    if (g_str_equal(kind, "match?")) {
        /* Raw, since source files need not be valid UTF-8. */
        test.regex = g_regex_new(string_of(query, steps[2]).bytes, G_REGEX_RAW, 0, error);
        if (test.regex == NULL)
            return FALSE;
    }
    g_array_append_val(query->tests, test);
    pattern->n_tests++;
    return TRUE;
}

static gboolean
add_pattern(KerfSyntaxQuery *query, guint index, GError **error)
{
    Pattern *pattern = &query->patterns[index];
    *pattern = (Pattern){ .first_test = query->tests->len, .priority = DEFAULT_PRIORITY };
    guint32 n_steps;
    const TSQueryPredicateStep *steps =
        ts_query_predicates_for_pattern(query->compiled, index, &n_steps);
    for (guint start = 0, end = 0; end < n_steps; end++) {
        if (steps[end].type != TSQueryPredicateStepTypeDone)
            continue;
        if (!add_predicate(query, pattern, steps + start, end - start, error))
            return FALSE;
        start = end + 1;
    }
    return TRUE;
}

static const char *
describe(TSQueryError fault)
{
    switch (fault) {
    case TSQueryErrorNodeType:
        return "The grammar has no such node.";
    case TSQueryErrorField:
        return "The grammar has no such field.";
    case TSQueryErrorCapture:
        return "The pattern has no such capture.";
    case TSQueryErrorStructure:
        return "The grammar cannot produce this pattern.";
    default:
        return "This is not a valid query.";
    }
}

/* `offset` is in `source`, in which each of `paths` begins at its entry in `starts`. */
static void
prefix_place(GError **error, const char *const *paths, const gsize *starts, const char *source,
             gsize offset)
{
    guint file = 0, line = 1;
    while (paths[file + 1] != NULL && starts[file + 1] <= offset)
        file++;
    for (gsize at = starts[file]; at < offset; at++)
        line += source[at] == '\n';
    g_prefix_error(error, "%s:%u: ", paths[file], line);
}

static gboolean
compile(KerfSyntaxQuery *query, const TSLanguage *language, const GString *source,
        guint32 *fault_offset, GError **error)
{
    TSQueryError fault;
    query->compiled = ts_query_new(language, source->str, source->len, fault_offset, &fault);
    if (query->compiled == NULL)
        return kerf_fail(error, KERF_ERROR_INVALID, "%s", describe(fault));

    guint n_patterns = ts_query_pattern_count(query->compiled);
    query->patterns = g_new(Pattern, n_patterns);
    for (guint i = 0; i < n_patterns; i++) {
        *fault_offset = ts_query_start_byte_for_pattern(query->compiled, i);
        if (!add_pattern(query, i, error))
            return FALSE;
    }
    return TRUE;
}

KerfSyntaxQuery *
kerf_syntax_query_load(const TSLanguage *language, const char *const *paths, GError **error)
{
    g_return_val_if_fail(paths[0] != NULL, NULL);
    g_autoptr(GString) source = g_string_new(NULL);
    g_autofree gsize *starts = g_new0(gsize, g_strv_length((char **)paths));
    for (guint i = 0; paths[i] != NULL; i++) {
        gsize length;
        g_autofree char *text = kerf_file_read(paths[i], QUERY_MB, &length, error);
        if (text == NULL)
            return NULL;
        if (strlen(text) < length) {
            kerf_fail(error, KERF_ERROR_INVALID, "%s is not UTF-8 text.", paths[i]);
            return NULL;
        }
        /* Only \n ends a comment, so a lone \r would make one swallow the file. */
        for (char *end = text; (end = strchr(end, '\r')) != NULL;)
            *end = end[1] == '\n' ? ' ' : '\n';
        starts[i] = source->len;
        g_string_append_printf(source, "%s\n", text + kerf_text_bom_length(text, length));
    }

    g_autoptr(KerfSyntaxQuery) query = g_new0(KerfSyntaxQuery, 1);
    query->tests = g_array_new(FALSE, FALSE, sizeof(Test));
    g_array_set_clear_func(query->tests, clear_test);
    guint32 fault_offset = 0;
    if (compile(query, language, source, &fault_offset, error))
        return g_steal_pointer(&query);
    prefix_place(error, paths, starts, source->str, MIN(fault_offset, source->len - 1));
    return NULL;
}

void
kerf_syntax_query_free(KerfSyntaxQuery *query)
{
    if (query == NULL)
        return;
    g_clear_pointer(&query->compiled, ts_query_delete);
    g_array_unref(query->tests);
    g_free(query->patterns);
    g_free(query);
}

const TSQuery *
kerf_syntax_query_compiled(const KerfSyntaxQuery *query)
{
    return query->compiled;
}

static Slice
text_of(TSNode node, const char *text)
{
    guint32 start = ts_node_start_byte(node);
    return (Slice){ text + start, ts_node_end_byte(node) - start };
}

static Slice
value_of(const KerfSyntaxQuery *query, TSQueryPredicateStep argument, const TSQueryMatch *match,
         const char *text)
{
    for (guint i = 0; i < match->capture_count; i++) {
        if (argument.type == TSQueryPredicateStepTypeCapture &&
            argument.value_id == match->captures[i].index)
            return text_of(match->captures[i].node, text);
    }
    return string_of(query, argument);
}

static gboolean
holds(const KerfSyntaxQuery *query, const Test *test, Slice subject, const TSQueryMatch *match,
      const char *text)
{
    if (test->regex != NULL)
        return g_regex_match_full(test->regex, subject.bytes, subject.length, 0, 0, NULL, NULL);
    for (guint i = 0; i < test->n_arguments; i++) {
        Slice value = value_of(query, test->arguments[i], match, text);
        if (value.length == subject.length && memcmp(value.bytes, subject.bytes, value.length) == 0)
            return TRUE;
    }
    return FALSE;
}

gboolean
kerf_syntax_query_accepts(const KerfSyntaxQuery *query, const TSQueryMatch *match, const char *text)
{
    const Pattern *pattern = &query->patterns[match->pattern_index];
    for (guint t = 0; t < pattern->n_tests; t++) {
        const Test *test = &g_array_index(query->tests, Test, pattern->first_test + t);
        for (guint c = 0; c < match->capture_count; c++) {
            const TSQueryCapture *capture = &match->captures[c];
            if (capture->index == test->capture &&
                holds(query, test, text_of(capture->node, text), match, text) == test->negated)
                return FALSE;
        }
    }
    return !pattern->unsupported;
}

guint
kerf_syntax_query_priority(const KerfSyntaxQuery *query, guint pattern)
{
    return query->patterns[pattern].priority;
}
