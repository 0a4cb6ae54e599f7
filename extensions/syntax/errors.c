#include "errors.h"

#include "base/text.h"
#include "brackets.h"
#include "symbols.h"
#include "syntax/catalog.h"
#include "syntax/parse.h"

#include <string.h>

enum { BUDGET_MS = 500, MAX_FAULTS = 200, MAX_QUOTE = 30 };

/* Only dialects that their grammar is known to read are checked: not zsh, JSON5 or Vue. */
typedef struct {
    const char *grammar;
    const char *endings;
    gboolean has_macros;
    const char *unreadable; /* in the lines of an error: valid code that the grammar lacks */
    const char *foreign;    /* anywhere in the text: it is a template, or in another dialect */
} Dialect;

#define TEMPLATE "(?<!\\$)\\{\\{|\\{%|<%"
#define NEW_SCRIPT "\\b(using|accessor) \\w|\\b(with|assert) \\{|\\bimport (defer|source) "
#define NEW_TYPES                                                                                  \
    NEW_SCRIPT "|\\bexport type \\*|[<,] ?(in|out) \\w|\\bimport\\(|\\babstract( override|\\??:)"  \
               "|\\bglobal \\{|\\bunique\\b|>`"
#define JSX_TEXT "|&\\w*[^;&\\w]"

static const Dialect dialects[] = {
    { "c", ".c.", TRUE, NULL, NULL },
    { "cpp", ".h.cpp.cc.cxx.hpp.hh.hxx.", TRUE, NULL, NULL },
    { "go", ".go.", FALSE, "\\bnew\\(|\\w\\[.*\\] = |^func \\(.*\\) \\w+\\[", NULL },
    { "java", ".java.", FALSE, "\\bimport module\\b|\\bcase .*\\(|@\\w+ ?\\.\\.\\.", NULL },
    { "javascript", ".js.mjs.cjs.jsx.", FALSE, NEW_SCRIPT JSX_TEXT, "@flow\\b" },
    { "json", ".json.", FALSE, "\\d[eE]\\+", "(?m)^\\s*(/[/*]|\\{[{%]|<%)" },
    { "python", ".py.pyi.", FALSE,
      "\\b[rR]?[tT][rR]?[\"']|\\b(def|class|type) \\w+\\[.*=|^\\s*lazy |[[,] ?\\*[\\w(]", NULL },
    { "ruby", ".rb.rake.gemspec.", FALSE, NULL, NULL },
    { "rust", ".rs.", FALSE,
      "\\b(unsafe extern|safe (fn|static)|macro |macro_rules|(try|str)!|raw\\b|async "
      "[|m]|use<)|[~$]",
      NULL },
    { "toml", ".toml.", FALSE, "= \\{\\s*$", TEMPLATE },
    { "tsx", ".tsx.", FALSE, NEW_TYPES JSX_TEXT, NULL },
    { "typescript", ".ts.mts.cts.", FALSE, NEW_TYPES, "^<\\?xml" },
    { "yaml", ".yaml.yml.", FALSE, NULL, TEMPLATE },
};

/* The readers of these allow a comma before a closing bracket. */
#define LENIENT_JSON "(?i)(^|/)([tj]sconfig[^/]*|\\.[^/]*|\\.(vscode|devcontainer|zed)/.*)\\.json$"

typedef struct {
    const Dialect *dialect;
    const char *text;
    GArray *faults;
    GArray *ancestors; /* of the node being judged. ts_node_parent misplaces one without width */
} Check;

static gboolean
holds(const char *pattern, const char *text)
{
    return pattern != NULL &&
           g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static const Dialect *
find_dialect(const char *path)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *lower = g_ascii_strdown(dot != NULL ? dot : "/", -1);
    g_autofree char *ending = g_strconcat(lower, ".", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(dialects); i++) {
        if (strstr(dialects[i].endings, ending) != NULL)
            return g_str_equal(lower, ".json") && holds(LENIENT_JSON, path) ? NULL : &dialects[i];
    }
    return NULL;
}

/* Takes `message`. */
static void
add_fault(GArray *faults, guint line, char *message)
{
    if (faults->len > 0 && g_array_index(faults, SyntaxFault, faults->len - 1).line == line)
        g_free(message);
    else
        g_array_append_vals(faults, &(SyntaxFault){ line, message }, 1);
}

static void
clear_fault(gpointer fault)
{
    g_free(((SyntaxFault *)fault)->message);
}

/* The whole lines that a node is in. */
static char *
lines_of(const Check *check, TSNode node)
{
    const char *start = check->text + ts_node_start_byte(node) - ts_node_start_point(node).column;
    return g_strndup(start, strchrnul(check->text + ts_node_end_byte(node), '\n') - start);
}

/* A statement of C that ends its line without a semicolon, and is not a macro's. */
static gboolean
lacks_semicolon(const Check *check, TSNode missing)
{
    guint depth = check->ancestors->len;
    const TSNode *above = (const TSNode *)check->ancestors->data;
    if (depth < 2 || !g_str_equal(ts_node_type(missing), ";") ||
        !g_str_equal(ts_node_type(above[depth - 2]), "compound_statement"))
        return FALSE;
    TSNode statement = above[depth - 1];
    guint32 start = ts_node_start_byte(statement), end = ts_node_end_byte(missing);
    g_autofree char *code = g_strndup(check->text + start, end - start);
    const char *rest = check->text + end + strspn(check->text + end, " \t\r");
    const char *next = rest + strspn(rest, " \t\r\n");
    if (*rest != '\n' || *next == '#' || !(syntax_is_word(*next) || *next == '}'))
        return FALSE;
    guint indent = next - (const char *)memrchr(rest, '\n', next - rest) - 1;
    return indent <= ts_node_start_point(statement).column &&
           !holds("\\A\\w*[A-Z]{2}|\\A\\w+\\z|\\A_|[A-Z]{2}\\w*\\z", code);
}

/* An ERROR holds what could not be finished, so its last open bracket is the likely cause. */
static void
add_error(Check *check, TSNode error)
{
    static const char pairs[] = "()[]{}";
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(TSNode));
    TSTreeCursor cursor = ts_tree_cursor_new(error);
    TSNode blamed = error;
    for (gboolean more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        const char *type = ts_node_type(child);
        const char *pair = strlen(type) == 1 ? strchr(pairs, *type) : NULL;
        if (pair != NULL && (pair - pairs) % 2 == 0)
            g_array_append_val(open, child);
        else if (pair != NULL && open->len > 0)
            g_array_set_size(open, open->len - 1);
        /* Whole statements before the trouble may have been swept in. */
        if (ts_node_eq(blamed, error) && !ts_node_is_named(child))
            blamed = child;
    }
    ts_tree_cursor_delete(&cursor);

    if (open->len > 0) {
        TSNode last = g_array_index(open, TSNode, open->len - 1);
        add_fault(check->faults, ts_node_start_point(last).row + 1,
                  g_strdup_printf("missing '%c'", strchr(pairs, *ts_node_type(last))[1]));
        return;
    }
    const char *start = check->text + ts_node_start_byte(blamed);
    g_autofree char *code =
        kerf_text_from_bytes(start, MIN(strcspn(start, "\r\n"), 4 * MAX_QUOTE + 4));
    g_autofree char *quote = kerf_text_headline(code, MAX_QUOTE);
    add_fault(check->faults, ts_node_start_point(blamed).row + 1,
              g_strdup_printf("cannot parse '%s'", quote));
}

static void
judge(Check *check, TSNode node)
{
    g_autofree char *lines = lines_of(check, node);
    if (check->dialect->has_macros ? !(ts_node_is_missing(node) && lacks_semicolon(check, node))
                                   : holds(check->dialect->unreadable, lines))
        return;
    if (g_str_equal(ts_node_type(node), "ERROR"))
        add_error(check, node);
    else
        add_fault(check->faults, ts_node_start_point(node).row + 1,
                  g_strdup_printf(ts_node_is_named(node) ? "missing %s" : "missing '%s'",
                                  ts_node_type(node)));
}

static void
walk(Check *check, const TSTree *tree)
{
    TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
    guint judged = 0;
    for (gboolean more = TRUE; more && judged < MAX_FAULTS;) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        if (ts_node_is_missing(node) || g_str_equal(ts_node_type(node), "ERROR")) {
            judge(check, node);
            judged++;
        } else if (ts_node_has_error(node) && ts_tree_cursor_goto_first_child(&cursor)) {
            g_array_append_val(check->ancestors, node);
            continue;
        }
        while (more && !ts_tree_cursor_goto_next_sibling(&cursor)) {
            more = ts_tree_cursor_goto_parent(&cursor);
            g_array_set_size(check->ancestors, check->ancestors->len - more);
        }
    }
    ts_tree_cursor_delete(&cursor);
}

static GArray *
find_faults(const Dialect *dialect, const char *text)
{
    g_autoptr(GArray) faults = g_array_new(FALSE, FALSE, sizeof(SyntaxFault));
    g_array_set_clear_func(faults, clear_fault);
    guint line;
    char *unpaired = dialect->has_macros ? syntax_brackets_fault(text, &line) : NULL;
    if (unpaired != NULL) {
        add_fault(faults, line, unpaired);
        return g_steal_pointer(&faults);
    }

    /* Some grammars want the last line ended. */
    g_autofree char *ended = g_strconcat(text, "\n", NULL);
    const TSLanguage *language = kerf_syntax_language(dialect->grammar, NULL);
    KerfSyntaxBudget budget = kerf_syntax_budget(BUDGET_MS, NULL);
    g_autoptr(TSTree) tree =
        language != NULL ? kerf_syntax_parse(language, ended, strlen(ended), &budget, NULL) : NULL;
    if (tree == NULL)
        return NULL;
    g_autoptr(GArray) ancestors = g_array_new(FALSE, FALSE, sizeof(TSNode));
    walk(&(Check){ dialect, ended, faults, ancestors }, tree);
    return g_steal_pointer(&faults);
}

/* Keeps the faults in lines that `before` lacks. An old error can move or change its looks when
 * other code does. */
static void
keep_in_new_lines(GArray *faults, const char *before, const char *after)
{
    g_auto(GStrv) old = g_strsplit(before, "\n", -1);
    g_auto(GStrv) new = g_strsplit(after, "\n", -1);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = old; *line != NULL; line++)
        g_hash_table_add(known, g_strstrip(*line));
    guint count = g_strv_length(new);
    for (guint i = faults->len; i-- > 0;) {
        guint line = g_array_index(faults, SyntaxFault, i).line;
        if (line > count || g_hash_table_contains(known, g_strstrip(new[line - 1])))
            g_array_remove_index(faults, i);
    }
}

/* Unless the texts are `whole`, errors in `before` may mean that it was cut inside a string. */
static GArray *
compare(const Dialect *dialect, const char *before, const char *after, gboolean whole)
{
    g_autoptr(GArray) faults = find_faults(dialect, after);
    if (faults == NULL || faults->len == 0 || *before == '\0')
        return g_steal_pointer(&faults);
    g_autoptr(GArray) old = find_faults(dialect, before);
    if (old == NULL || old->len >= (whole ? faults->len : 1))
        g_array_set_size(faults, 0);
    else if (old->len > 0)
        keep_in_new_lines(faults, before, after);
    return g_steal_pointer(&faults);
}

/* Of a file too long to parse, only the top-level statements that changed. */
static GArray *
compare_changed(const Dialect *dialect, const char *before, const char *after)
{
    gsize old = strlen(before), new = strlen(after), head = 0, tail = 0;
    while (head < MIN(old, new) && before[head] == after[head])
        head++;
    while (head + tail < MIN(old, new) && before[old - tail - 1] == after[new - tail - 1])
        tail++;
    while (head > 0 && !(syntax_is_seam(before, head) && syntax_is_seam(after, head)))
        head--;
    while (tail > 0 && (tail >= MIN(old, new) - head || !syntax_is_seam(before, old - tail)))
        tail--;
    g_autofree char *old_part = g_strndup(before + head, old - tail - head);
    g_autofree char *new_part = g_strndup(after + head, new - tail - head);
    GArray *faults = compare(dialect, old_part, new_part, FALSE);
    guint lines = 0;
    for (gsize at = 0; at < head; at++)
        lines += after[at] == '\n';
    for (guint i = 0; faults != NULL && i < faults->len; i++)
        g_array_index(faults, SyntaxFault, i).line += lines;
    return faults;
}

GArray *
syntax_errors_added(const char *path, const char *before, const char *after)
{
    const Dialect *dialect = find_dialect(path);
    if (dialect == NULL || holds(dialect->foreign, after))
        return NULL;
    before += kerf_text_bom_length(before, strlen(before));
    after += kerf_text_bom_length(after, strlen(after));
    gsize length = strlen(after);
    return kerf_syntax_parsable_length(after, length) < length
               ? compare_changed(dialect, before, after)
               : compare(dialect, before, after, TRUE);
}
