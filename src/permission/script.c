/* The grammar is made for editors, and reads some odd text otherwise than bash does. Such text is
 * called unparsed. tests/unit/permission_script.c compares the two. */
#include "permission/script.h"

#include "syntax/catalog.h"
#include "syntax/parse.h"

#include <string.h>

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

enum { LONGEST = 16 * 1024, BUDGET_MS = 500, MOST_SHELLS = 3, MOST_DEPTH = 100 };

typedef struct {
    KerfScript *script;
    const char *text;
    guint shells; /* that it is nested in */
} Reader;

static void read_text(KerfScript *script, const char *text, guint shells);

gboolean
kerf_word_is_unknown(const char *word)
{
    return strcmp(word, KERF_WORD_UNKNOWN) == 0;
}

const char *
kerf_word_program(const char *word)
{
    const char *slash = strrchr(word, '/');
    return slash != NULL ? slash + 1 : word;
}

gboolean
kerf_words_wrap(char *const *words)
{
    return g_strv_contains(NAMES("builtin", "busybox", "chrt", "command", "coproc", "doas", "env",
                                 "exec", "find", "flock", "ionice", "nice", "nohup", "npx",
                                 "setsid", "stdbuf", "strace", "sudo", "taskset", "time", "timeout",
                                 "watch", "xargs"),
                           kerf_word_program(words[0]));
}

static gboolean
is(TSNode node, const char *type)
{
    return strcmp(ts_node_type(node), type) == 0;
}

static char *
text_of(const Reader *reader, TSNode node)
{
    guint start = ts_node_start_byte(node);
    return g_strndup(reader->text + start, ts_node_end_byte(node) - start);
}

static gboolean
has(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0);
}

/* Plain letters, escapes and quotes, with nothing that the shell expands. */
static char *
value_of(const Reader *reader, TSNode node)
{
    static const char literal[] = "^(?!~)(?:[^\\s'\"\\\\$`*?[{|&;<>()]|\\\\[^\n]|'[^']*+'|"
                                  "\"(?:[^\"\\\\$`]|\\\\[^\n])*+\")++$";
    g_autofree char *text = text_of(reader, node);
    char *value = has(literal, text) ? g_shell_unquote(text, NULL) : NULL;
    return value != NULL ? value : g_strdup(KERF_WORD_UNKNOWN);
}

static gboolean
is_shell(const char *word)
{
    return g_strv_contains(NAMES("sh", "bash", "dash", "zsh", "ksh"), kerf_word_program(word));
}

/* `words` follow a shell's name. Without a script or -c, it runs what it is fed. */
static void
read_shell(const Reader *reader, char **words)
{
    gboolean inline_text = FALSE, any = FALSE;
    for (; *words != NULL; words++) {
        gboolean option = **words == '-';
        reader->script->unparsed |= kerf_word_is_unknown(*words) && (inline_text || !any);
        if (inline_text && !option && !kerf_word_is_unknown(*words))
            read_text(reader->script, *words, reader->shells + 1);
        inline_text |= option && (*words)[1] != '-' && strchr(*words, 'c') != NULL;
        any |= !option;
    }
    reader->script->unparsed |= !any;
}

static void
read_inner_text(const Reader *reader, char **words)
{
    gboolean wraps = kerf_words_wrap(words);
    for (char **word = words; *word != NULL && (word == words || wraps); word++) {
        if (is_shell(*word)) {
            read_shell(reader, word + 1);
            return;
        }
        if (g_strv_contains(NAMES("eval", "trap"), *word)) {
            g_autofree char *joined = g_strjoinv(" ", word + 1);
            read_text(reader->script, joined, reader->shells + 1);
            return;
        }
    }
}

static void
read_command(const Reader *reader, TSNode node)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(4, g_free, TRUE);
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        if (!is(child, "variable_assignment") && !g_str_has_suffix(ts_node_type(child), "redirect"))
            g_ptr_array_add(words, value_of(reader, child));
    }
    ts_tree_cursor_delete(&cursor);
    if (words->len == 0)
        return;
    /* The grammar takes some of bash's own words for programs. */
    reader->script->unparsed |=
        g_strv_contains(NAMES("!", "do", "then", "else", "elif", "if", "while", "until", "coproc"),
                        words->pdata[0]);
    g_ptr_array_add(reader->script->commands, g_strdupv((char **)words->pdata));
    read_inner_text(reader, (char **)words->pdata);
}

static void
read_redirection(const Reader *reader, TSNode node)
{
    guint count = ts_node_child_count(node), at = is(ts_node_child(node, 0), "file_descriptor");
    const char *sign = ts_node_type(ts_node_child(node, at));
    /* The grammar takes a command's later words for more files. */
    reader->script->unparsed |= count > at + 2;
    if (count < at + 2)
        return;
    g_autofree char *path = value_of(reader, ts_node_child(node, at + 1));
    if ((g_str_has_suffix(sign, "&") && has("^(\\d+|-)$", path)) ||
        g_strv_contains(NAMES("/dev/null", "/dev/stdout", "/dev/stderr"), path))
        return;
    KerfRedirection *redirection = g_new(KerfRedirection, 1);
    *redirection = (KerfRedirection){ g_steal_pointer(&path), strchr(sign, '>') != NULL };
    g_ptr_array_add(reader->script->redirections, redirection);
}

/* Whether bash may see a part in this node's own text that the grammar does not. */
static gboolean
hides_parts(const Reader *reader, TSNode node)
{
    static const struct {
        const char *type, *sign;
    } table[] = {
        { "word", "^(?:[^\\\\]|\\\\.)*?(?:[\\s;&|<>`'\"]|\\$\\(|\\\\\n)" },
        { "string_content", "^(?:[^\\\\]|\\\\.)*?(?:`|\\$\\()" },
        { "command_substitution", "^(?:\\$?`.*(?:\\\\|`.|#)|\\$\\(\\()" },
        { "simple_expansion", "\\s" },
        { "expansion", "`|\\$\\(|[<>]\\(" },
        { "regex", "`|\\$\\(" },
        { "extglob_pattern", "`|\\$\\(" },
        { "ansi_c_string", "\\\\[\\\\']" },
        /* Only a quoted end mark, alone on its line, keeps a body from being expanded. */
        { "heredoc_redirect",
          "^(?!\\d?<<-? ?(['\"])(\\w+)\\1[^\n]*\n(?:(?!\\s*\\2)[^\n]*\n)*\\2$)" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autofree char *text = is(node, table[i].type) ? text_of(reader, node) : NULL;
        if (text != NULL)
            return has(table[i].sign, text);
    }
    guint start = ts_node_start_byte(node);
    return is(node, "comment") && start > 0 && !g_ascii_isspace(reader->text[start - 1]);
}

/* Between two parts there is only space, and in one command no line's end. */
static gboolean
is_sound_gap(const Reader *reader, TSNode parent, guint start, guint end)
{
    if (is(parent, "string") || g_str_has_prefix(ts_node_type(parent), "heredoc"))
        return TRUE;
    gboolean one_line =
        is(parent, "command") || is(parent, "redirected_statement") || is(parent, "file_redirect");
    for (guint at = start; at < end; at++) {
        const char *byte = reader->text + at;
        if (at > start && g_str_has_prefix(byte, "\\\n"))
            at++;
        else if (!g_ascii_isspace(*byte) || (*byte == '\n' && one_line))
            return FALSE;
    }
    /* Words that touch are one word to bash. */
    return start < end || !is(parent, "command") || start == ts_node_start_byte(parent) ||
           end == ts_node_end_byte(parent);
}

static void
read_node(const Reader *reader, TSNode node, guint depth)
{
    static const char *const simple[] = {
        "program",
        "list",
        "pipeline",
        "subshell",
        "compound_statement",
        "negated_command",
        "if_statement",
        "elif_clause",
        "else_clause",
        "while_statement",
        "do_group",
        "comment",
        "redirected_statement",
        "file_redirect",
        "file_descriptor",
        "herestring_redirect",
        "heredoc_redirect",
        "heredoc_start",
        "heredoc_body",
        "heredoc_end",
        "command",
        "command_name",
        "word",
        "number",
        "string",
        "string_content",
        "raw_string",
        "concatenation",
        "simple_expansion",
        "variable_name",
        "special_variable_name",
        "command_substitution",
        "process_substitution",
        NULL,
    };
    KerfScript *script = reader->script;
    script->unparsed |= depth > MOST_DEPTH || hides_parts(reader, node);
    script->intricate |= ts_node_is_named(node) && !g_strv_contains(simple, ts_node_type(node));
    if (is(node, "command"))
        read_command(reader, node);
    else if (is(node, "file_redirect"))
        read_redirection(reader, node);

    TSTreeCursor cursor = ts_tree_cursor_new(node);
    guint end = depth == 0 ? 0 : ts_node_start_byte(node);
    for (bool more = depth <= MOST_DEPTH && ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        script->unparsed |= !is_sound_gap(reader, node, end, ts_node_start_byte(child));
        end = ts_node_end_byte(child);
        read_node(reader, child, depth + 1);
    }
    ts_tree_cursor_delete(&cursor);
}

static void
read_text(KerfScript *script, const char *text, guint shells)
{
    gsize length = strlen(text);
    /* The grammar takes more characters for spaces than bash does. */
    gboolean fit = length <= LONGEST && shells <= MOST_SHELLS && g_utf8_validate(text, -1, NULL) &&
                   !has("(?![ \t\n])[\\p{Cc}\\p{Z}\\x{FEFF}]", text);
    const TSLanguage *bash = fit ? kerf_syntax_language("bash", NULL) : NULL;
    KerfSyntaxBudget budget = kerf_syntax_budget(BUDGET_MS, NULL);
    g_autoptr(TSTree) tree =
        bash != NULL ? kerf_syntax_parse(bash, text, length, &budget, NULL) : NULL;
    script->unparsed |= tree == NULL || ts_node_has_error(ts_tree_root_node(tree));
    if (tree != NULL)
        read_node(&(Reader){ script, text, shells }, ts_tree_root_node(tree), 0);
}

static void
free_redirection(gpointer data)
{
    KerfRedirection *redirection = data;
    g_free(redirection->path);
    g_free(redirection);
}

KerfScript *
kerf_script_parse(const char *text)
{
    KerfScript *script = g_new0(KerfScript, 1);
    script->commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    script->redirections = g_ptr_array_new_with_free_func(free_redirection);
    read_text(script, text, 0);
    return script;
}

void
kerf_script_free(KerfScript *script)
{
    g_ptr_array_unref(script->commands);
    g_ptr_array_unref(script->redirections);
    g_free(script);
}
