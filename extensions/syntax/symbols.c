#include "symbols.h"

#include "base/text.h"
#include "syntax/parse.h"

#include <string.h>

enum { BUDGET_MS = 5000, MAX_NAME = 200, MAX_SIGNATURE = 160, MAX_VALUE = 70, MAX_SCAN = 1000 };

/* A definition as the query found it, or without a kind a scope that has no name. */
typedef struct {
    const char *kind;
    TSNode node, name;
    guint pattern;
} Found;

/* One that the next may lie in. */
typedef struct {
    guint32 end, parent;
    guint16 depth, local;
} Open;

typedef struct {
    SyntaxOutline *outline;
    GArray *symbols, *uses;
    GString *strings;
    const char *text; /* the piece being read */
    guint first_line;
} Reader;

static guint32
hash(guint32 sum, const char *bytes, gsize length)
{
    for (gsize i = 0; i < length; i++)
        sum = (sum ^ (guchar)bytes[i]) * 16777619U; /* FNV-1a */
    return sum * 16777619U;
}

guint32
syntax_use_key(const SyntaxOutline *outline, const char *owner, const char *name)
{
    return hash(hash(outline->family, owner, strlen(owner)), name, strlen(name));
}

static int
compare_keys(const void *a, const void *b)
{
    guint32 left = *(const guint32 *)a, right = *(const guint32 *)b;
    return (left > right) - (left < right);
}

gboolean
syntax_outline_uses(const SyntaxOutline *outline, guint32 key)
{
    return outline->n_uses > 0 &&
           bsearch(&key, outline->uses, outline->n_uses, sizeof key, compare_keys) != NULL;
}

gboolean
syntax_symbol_is(const SyntaxSymbol *symbol, const char *kinds)
{
    return strstr(kinds, symbol->kind) != NULL;
}

gboolean
syntax_symbol_is_named(const SyntaxOutline *outline, const SyntaxSymbol *symbol, const char *wanted)
{
    const char *name = SYNTAX_NAME(outline, symbol);
    if (symbol->depth == 0 || g_str_equal(name, wanted))
        return g_str_equal(name, wanted);
    const char *parent = SYNTAX_NAME(outline, &outline->symbols[symbol->parent]);
    if (!g_str_has_prefix(wanted, parent))
        return FALSE;
    const char *rest = wanted + strlen(parent);
    return strspn(rest, ".:") > 0 && g_str_equal(rest + strspn(rest, ".:"), name);
}

static void
add_use(Reader *reader, const char *owner, gsize owner_length, guint32 start, guint32 end)
{
    guint32 key =
        hash(hash(reader->outline->family, owner, owner_length), reader->text + start, end - start);
    g_array_append_val(reader->uses, key);
}

static void
add_reference(Reader *reader, TSNode name)
{
    const char *text = reader->text;
    guint32 start = ts_node_start_byte(name), end = ts_node_end_byte(name), dot = start;
    if (start >= 2 &&
        (memcmp(text + start - 2, "::", 2) == 0 || memcmp(text + start - 2, "->", 2) == 0))
        dot -= 2;
    else if (start >= 2 && text[start - 1] == '.' && text[start - 2] != '.')
        dot--;
    guint32 owner = dot;
    while (dot < start && owner > 0 && syntax_is_word(text[owner - 1]))
        owner--;
    if (dot < start)
        add_use(reader, SYNTAX_MEMBER, 1, start, end);
    if (dot == start || owner < dot)
        add_use(reader, text + owner, dot - owner, start, end);
}

static void
add_import(Reader *reader, TSNode import)
{
    guint32 limit = ts_node_end_byte(import);
    for (guint32 start = ts_node_start_byte(import), end; start < limit; start = end + 1) {
        for (end = start;
             end < limit && (syntax_is_word(reader->text[end]) || reader->text[end] == '-');)
            end++;
        if (end > start)
            add_use(reader, SYNTAX_IMPORTED, 1, start, end);
    }
}

/* Returns where it is. */
static guint32
add_string(Reader *reader, const char *bytes, gsize length, gsize max_characters)
{
    guint32 offset = reader->strings->len;
    g_autofree char *valid = kerf_text_from_bytes(bytes, length);
    g_autofree char *line = kerf_text_headline(valid, max_characters);
    g_string_append_len(reader->strings, line, strlen(line) + 1);
    return offset;
}

/* Appends on one line, with single spaces. */
static void
append_joined(GString *out, const char *start, const char *end)
{
    for (const char *at = start; at < end; at++) {
        if (!g_ascii_isspace(*at))
            g_string_append_c(out, *at);
        else if (out->len > 0 && strchr(" ([", out->str[out->len - 1]) == NULL)
            g_string_append_c(out, ' ');
    }
}

/* From the words before the definition, such as `export`, to its body or the end of its line. */
static guint32
add_signature(Reader *reader, const Found *found, gsize max_characters)
{
    const char *text = reader->text, *name = text + ts_node_start_byte(found->name);
    const char *start = MIN(name, text + ts_node_start_byte(found->node));
    while (start > text && name - start < MAX_SCAN &&
           (syntax_is_word(start[-1]) || strchr(" *&:<>", start[-1]) != NULL))
        start--;
    TSNode body = ts_node_child_by_field_name(found->node, "body", strlen("body"));
    const char *limit =
        text + (ts_node_is_null(body) ? ts_node_end_byte(found->node) : ts_node_start_byte(body));
    const char *end = name;
    for (int open = 0; end < limit && end - name < MAX_SCAN; end++) {
        if (open <= 0 && (*end == '{' || *end == '\n'))
            break;
        open += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
    }

    g_autoptr(GString) line = g_string_new(NULL);
    start = name - start > MAX_SCAN && memchr(start, '{', MAX_SCAN) == NULL ? name : start;
    const char *brace = memchr(start, '{', name - start); /* as in typedef struct { } Name */
    if (brace != NULL) {
        append_joined(line, start, brace);
        g_string_append(line, "{…} ");
    }
    append_joined(line, brace != NULL ? name : start, end);
    while (line->len > 0 && strchr(" ;:=\\", line->str[line->len - 1]) != NULL)
        g_string_truncate(line, line->len - 1);
    return add_string(reader, line->str, line->len, max_characters);
}

/* Returns what it is to those inside it. */
static Open
add_symbol(Reader *reader, const Found *found, Open around)
{
    Open inside = { ts_node_end_byte(found->node), around.parent, around.depth, TRUE };
    if (found->kind == NULL)
        return inside;
    SyntaxSymbol symbol = { .kind = found->kind,
                            .parent = around.parent,
                            .depth = around.depth,
                            .local = around.local,
                            .line = reader->first_line + ts_node_start_point(found->name).row };
    gboolean is_value = syntax_symbol_is(&symbol, "variable constant");
    if (around.local && (is_value || syntax_symbol_is(&symbol, "prototype")))
        return inside;
    if (around.depth > 0 && syntax_symbol_is(&symbol, "function prototype") &&
        syntax_symbol_is(&g_array_index(reader->symbols, SyntaxSymbol, around.parent),
                         "class struct interface implementation"))
        symbol.kind = g_intern_static_string("method");

    guint32 start = ts_node_start_byte(found->name);
    symbol.name =
        add_string(reader, reader->text + start, ts_node_end_byte(found->name) - start, MAX_NAME);
    symbol.signature = add_signature(reader, found, is_value ? MAX_VALUE : MAX_SIGNATURE);
    g_array_append_val(reader->symbols, symbol);
    return (Open){ inside.end, reader->symbols->len - 1, around.depth + 1,
                   around.local || is_value || syntax_symbol_is(&symbol, "function method") };
}

/* Outer before inner. Of several patterns for one name, the first. */
static int
compare_found(gconstpointer a, gconstpointer b)
{
    const Found *left = a, *right = b;
    int order = (int)ts_node_start_byte(left->node) - (int)ts_node_start_byte(right->node);
    order =
        order != 0 ? order : (int)ts_node_end_byte(right->node) - (int)ts_node_end_byte(left->node);
    order = order != 0 ? order
                       : (int)ts_node_start_byte(left->name) - (int)ts_node_start_byte(right->name);
    return order != 0 ? order : (int)left->pattern - (int)right->pattern;
}

static void
add_symbols(Reader *reader, GArray *all)
{
    g_array_sort(all, compare_found);
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Open));
    g_array_append_vals(stack, &(Open){ .end = G_MAXUINT32 }, 1);
    const Found *last = NULL;
    for (guint i = 0; i < all->len; i++) {
        const Found *found = &g_array_index(all, Found, i);
        if (last != NULL && ts_node_eq(last->name, found->name))
            continue;
        /* In `int a = 1, b = 2` one node defines both, and neither is inside the other. */
        gboolean beside = last != NULL && ts_node_eq(last->node, found->node);
        g_array_set_size(stack, stack->len - beside);
        while (g_array_index(stack, Open, stack->len - 1).end <= ts_node_start_byte(found->node))
            g_array_set_size(stack, stack->len - 1);
        Open inside = add_symbol(reader, found, g_array_index(stack, Open, stack->len - 1));
        g_array_append_val(stack, inside);
        last = found;
    }
}

static void
read_match(Reader *reader, const TSQuery *query, const TSQueryMatch *match, GArray *all)
{
    Found found = { .pattern = match->pattern_index };
    for (guint i = 0; i < match->capture_count; i++) {
        guint32 length;
        const char *capture =
            ts_query_capture_name_for_id(query, match->captures[i].index, &length);
        TSNode node = match->captures[i].node;
        if (g_str_equal(capture, "name")) {
            found.name = node;
        } else if (g_str_has_prefix(capture, "definition.")) {
            found.kind = g_intern_string(capture + strlen("definition."));
            found.node = node;
        } else if (g_str_equal(capture, "reference.import")) {
            add_import(reader, node);
        } else if (g_str_equal(capture, "local.scope") && match->capture_count == 1) {
            found.name = found.node = node;
        }
    }
    if (ts_node_is_null(found.name) || ts_node_is_missing(found.name))
        return;
    if (ts_node_is_null(found.node))
        add_reference(reader, found.name);
    else
        g_array_append_val(all, found);
}

static void
read_piece(Reader *reader, const KerfSyntaxQuery *tags, const TSTree *tree)
{
    const TSQuery *query = kerf_syntax_query_compiled(tags);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Found));
    g_autoptr(TSQueryCursor) cursor = ts_query_cursor_new();
    ts_query_cursor_exec(cursor, query, ts_tree_root_node(tree));
    for (TSQueryMatch match; ts_query_cursor_next_match(cursor, &match);) {
        if (kerf_syntax_query_accepts(tags, &match, reader->text))
            read_match(reader, query, &match, all);
    }
    add_symbols(reader, all);
}

gboolean
syntax_is_seam(const char *text, gsize at)
{
    gsize ending = at >= 2 && text[at - 2] == '\r' ? 2 : 1;
    return text[at - 1] == '\n' && at > ending && text[at - ending - 1] == '\n' &&
           (g_ascii_isalpha(text[at]) || strchr("_@#/", text[at]) != NULL);
}

/* A long text is parsed in pieces, which end between two statements if they can. */
static gsize
piece_length(const char *text, gsize length)
{
    gsize most = kerf_syntax_parsable_length(text, length);
    if (most == length)
        return length;
    for (gsize at = most; at > most / 8; at--) {
        if (syntax_is_seam(text, at))
            return at;
    }
    const char *newline = memrchr(text + most / 2, '\n', most / 2);
    return newline != NULL ? (gsize)(newline + 1 - text) : most;
}

static guint32
family_of(const KerfGrammar *grammar)
{
    const char *name = kerf_grammar_name(grammar);
    if (g_str_equal(name, "typescript") || g_str_equal(name, "tsx"))
        name = "javascript";
    return g_str_hash(g_str_equal(name, "cpp") ? "c" : name);
}

static guint
sort_unique(GArray *keys)
{
    g_array_sort(keys, compare_keys);
    guint count = 0;
    for (guint32 i = 0, *key = (guint32 *)keys->data; i < keys->len; i++) {
        if (count == 0 || key[i] != key[count - 1])
            key[count++] = key[i];
    }
    return count;
}

SyntaxOutline *
syntax_outline_new(KerfGrammar *grammar, const char *text, gsize length)
{
    const KerfSyntaxQuery *tags =
        grammar != NULL ? kerf_grammar_query(grammar, "tags", NULL) : NULL;
    if (tags == NULL)
        return NULL;
    SyntaxOutline *outline = g_atomic_rc_box_new0(SyntaxOutline);
    outline->family = family_of(grammar);
    g_autoptr(GArray) symbols = g_array_new(FALSE, FALSE, sizeof(SyntaxSymbol));
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GString) strings = g_string_new(NULL);
    Reader reader = {
        outline, symbols, uses, strings, text + kerf_text_bom_length(text, length), 1
    };

    KerfSyntaxBudget budget = kerf_syntax_budget(BUDGET_MS, NULL);
    while (reader.text < text + length) {
        gsize piece = piece_length(reader.text, text + length - reader.text);
        g_autoptr(TSTree) tree = kerf_syntax_parse(kerf_grammar_language(grammar, NULL),
                                                   reader.text, piece, &budget, NULL);
        if (tree != NULL)
            read_piece(&reader, tags, tree);
        for (; piece > 0; piece--)
            reader.first_line += *reader.text++ == '\n';
    }

    /* Copies have no room to spare, which counts over thousands of files. */
    outline->n_symbols = symbols->len;
    outline->symbols = g_memdup2(symbols->data, symbols->len * sizeof(SyntaxSymbol));
    outline->n_uses = sort_unique(uses);
    outline->uses = g_memdup2(uses->data, outline->n_uses * sizeof(guint32));
    outline->strings = g_memdup2(strings->str, strings->len);
    return outline;
}

static void
clear_outline(gpointer data)
{
    SyntaxOutline *outline = data;
    g_free(outline->symbols);
    g_free(outline->uses);
    g_free(outline->strings);
}

void
syntax_outline_unref(gpointer outline)
{
    g_atomic_rc_box_release_full(outline, clear_outline);
}
