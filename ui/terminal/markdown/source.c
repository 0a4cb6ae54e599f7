#include "terminal/markdown/source.h"

#include <string.h>

/* The length of the code span or the run of backticks at `at`. */
static gsize
code_length(const char *at)
{
    gsize marks = strspn(at, "`");
    for (const char *end = at + marks; (end = strchr(end, '`')) != NULL; end += strspn(end, "`"))
        if (strspn(end, "`") == marks)
            return end + marks - at;
    return marks;
}

/* The length of the formula at `at`, or 0. Prices and shell variables are not formulas. */
static gsize
formula_length(const char *at)
{
    static const char *const pairs[][2] = {
        { "$$", "$$" }, { "\\(", "\\)" }, { "\\[", "\\]" }, { "$", "$" }
    };
    for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
        gsize marks = strlen(pairs[i][0]);
        if (strncmp(at, pairs[i][0], marks) != 0)
            continue;
        const char *inside = at + marks, *end = strstr(inside, pairs[i][1]);
        if (end == NULL || inside + strcspn(inside, "\\^_=*") >= end ||
            inside + strcspn(inside, "`\n") < end)
            return 0;
        if (marks == 1 && (*inside == ' ' || end[-1] == ' ' || g_ascii_isalnum(end[1])))
            return 0;
        return end + marks - at;
    }
    return 0;
}

static void
add_escaped(GString *out, const char *text, gsize length)
{
    for (gsize i = 0; i < length; i++) {
        if (strchr("\\*_[]<&~", text[i]) != NULL && !g_str_has_prefix(text + i, "\\|"))
            g_string_append_c(out, '\\');
        g_string_append_c(out, text[i]);
    }
}

/* The length of a <br> at `at`, which is how a table's cell gets a second line, or 0. */
static gsize
break_length(const char *at)
{
    if (g_ascii_strncasecmp(at, "<br", 3) != 0)
        return 0;
    gsize length = 3 + strspn(at + 3, " /");
    return at[length] == '>' ? length + 1 : 0;
}

/* The length of what is at `at` if it looks like emphasis but is code: __init__, 2*3, a glob. */
static gsize
literal_length(const char *at, char before)
{
    if (*at == '*')
        return (before == '/' && at[1] == '.') ||
               (g_ascii_isalnum(before) && g_ascii_isalnum(at[1]));
    if (strncmp(at, "__", 2) != 0)
        return 0;
    gsize length = 2 + strspn(at + 2, G_CSET_a_2_z G_CSET_A_2_Z);
    return length > 2 && strncmp(at + length, "__", 2) == 0 ? length + 2 : 0;
}

static gboolean
defines_link(const char *line)
{
    return *line == '[' && g_str_has_prefix(line + strcspn(line, "]\n"), "]:");
}

static GString *
protect(const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at != '\0';) {
        gsize length = strcspn(at, "`$\\<[*_");
        if (length > 0) {
            g_string_append_len(out, at, length);
        } else if ((length = formula_length(at)) > 0 ||
                   (length = literal_length(at, at > text ? at[-1] : '\n')) > 0) {
            add_escaped(out, at, length);
        } else if ((length = break_length(at)) > 0) {
            g_string_append(out, "&#10;");
        } else {
            if ((at == text || at[-1] == '\n') && defines_link(at))
                g_string_append_c(out, '\\');
            length = *at == '`' ? code_length(at) : *at == '\\' && at[1] != '\0' ? 2 : 1;
            g_string_append_len(out, at, length);
        }
        at += length;
    }
    return out;
}

static void
add_lines(GString *out, const char *text, const KerfBlock *block, guint most)
{
    KerfSlice rest = { text + block->start, block->end - block->start };
    for (; rest.length > 0 && most > 0; most--) {
        KerfSlice line = kerf_blocks_dedent(kerf_blocks_take_line(&rest), block->inset);
        g_string_append_len(out, line.text, line.length);
    }
    g_string_append(out, g_str_has_suffix(out->str, "\n") ? "" : "\n");
}

/* md4c wants three dashes under each heading, where GitHub and the models make do with one. */
static void
widen_table_rule(GString *table)
{
    gsize start = strcspn(table->str, "\n") + 1, length = strcspn(table->str + start, "\n");
    g_autoptr(GString) rule = g_string_new_len(table->str + start, length);
    g_string_replace(rule, "-", "---", 0);
    g_string_insert(g_string_erase(table, start, length), start, rule->str);
}

GString *
kerf_markdown_source(const char *text, const KerfBlocks *blocks, guint index)
{
    const KerfBlock *block = kerf_blocks_at(blocks, index);
    g_autoptr(GString) plain = g_string_new(NULL);
    if (block->kind == KERF_BLOCK_TABLE && block->head != index)
        add_lines(plain, text, kerf_blocks_at(blocks, block->head), 2);
    add_lines(plain, text, block, G_MAXUINT);
    if (block->kind == KERF_BLOCK_TABLE)
        widen_table_rule(plain);
    /* In code, the backslashes that protect would be shown. */
    gboolean code = strstr(plain->str, "```") != NULL || strstr(plain->str, "~~~") != NULL ||
                    g_str_has_prefix(plain->str, "    ") || *plain->str == '\t';
    return code ? g_steal_pointer(&plain) : protect(plain->str);
}
