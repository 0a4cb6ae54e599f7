/* Answers for a language server that is not installed. They go by names, and know no types. */
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "errors.h"
#include "lines.h"
#include "overview.h"
#include "sources.h"
#include "symbols_index.h"

#include <string.h>

enum { MAX_HOVERS = 5, MAX_COMMENT_LINES = 15, MAX_LINE = 200 };
enum { MAX_LINES = SYNTAX_MAX_LINES - 2 }; /* the caller adds why no server answered */

typedef struct {
    const SyntaxIndexed *file;
    const SyntaxSymbol *symbol;
    int remoteness;
} Hit;

static const char *
text_argument(const cJSON *arguments, const char *name)
{
    const char *text = kerf_json_get_string(arguments, name, "");
    return *text != '\0' ? text : NULL;
}

static void
diagnose_one(const SyntaxSource *source, guint index, G_GNUC_UNUSED const gint *cancelled,
             gpointer results)
{
    g_autoptr(GString) text = syntax_source_read(source, NULL);
    if (text != NULL)
        ((GArray **)results)[index] = syntax_errors_added(source->path, "", text->str);
}

static gboolean
diagnose(KerfCall *call, const cJSON *arguments, GString *out, GError **error)
{
    const char *path = kerf_json_get_string(arguments, "path", "*");
    g_autoptr(GPtrArray) sources =
        syntax_sources_list(call, g_str_equal(path, "*") ? "." : path, &(SyntaxFilter){ 0 }, error);
    if (sources == NULL)
        return FALSE;
    g_autofree GArray **results = g_new0(GArray *, sources->len);
    gboolean finished = syntax_sources_each(call, sources, diagnose_one, results, error);
    guint checked = 0;
    for (guint i = 0; i < sources->len; i++) {
        g_autoptr(GArray) faults = results[i];
        checked += faults != NULL;
        for (guint f = 0; faults != NULL && f < faults->len; f++) {
            const SyntaxFault *fault = &g_array_index(faults, SyntaxFault, f);
            syntax_append_line(out, "%s:%u: syntax error: %s",
                               ((SyntaxSource *)sources->pdata[i])->path, fault->line,
                               fault->message);
        }
    }
    g_autofree char *files = kerf_text_count(checked, "file", "files");
    if (checked == 0)
        syntax_append_line(out, "The syntax of %s cannot be checked.", path);
    else if (out->len == 0)
        syntax_append_line(out, "No syntax errors in %s. Types and names were not checked.", files);
    return finished;
}

static GStrv
read_lines(KerfCall *call, const char *path, GError **error)
{
    g_autoptr(GString) file = syntax_read_unasked(call, path, error);
    if (file == NULL)
        return NULL;
    gsize bom = kerf_text_bom_length(file->str, file->len);
    g_autofree char *text = g_utf8_make_valid(file->str + bom, file->len - bom);
    return g_strsplit(text, "\n", -1);
}

/* The name that `arguments` give, or point at or just after. */
static char *
wanted_name(KerfCall *call, const cJSON *arguments, GError **error)
{
    const char *path = text_argument(arguments, "path"), *query = text_argument(arguments, "query");
    gint64 line = kerf_json_get_int(arguments, "line", 0);
    gint64 character = kerf_json_get_int(arguments, "character", 0);
    if (query != NULL)
        return g_strstrip(g_strdup(query));
    if (path == NULL || line < 1 || character < 1) {
        kerf_fail(error, KERF_ERROR_INVALID, "Give query, or path, line and character.");
        return NULL;
    }
    g_auto(GStrv) lines = read_lines(call, path, error);
    if (lines == NULL)
        return NULL;
    const char *text = line <= g_strv_length(lines) ? lines[line - 1] : "";
    const char *start = text + kerf_text_prefix_length(text, strlen(text), character - 1),
               *end = start;
    gboolean in_line = character - 1 <= g_utf8_strlen(text, -1);
    while (start > text && syntax_is_word(start[-1]))
        start--;
    while (syntax_is_word(*end))
        end++;
    if (in_line && end > start)
        return g_strndup(start, end - start);
    kerf_fail(error, KERF_ERROR_NOT_FOUND,
              "There is no name at %s:%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT ".", path, line,
              character);
    return NULL;
}

static int
compare_hits(gconstpointer a, gconstpointer b)
{
    return ((const Hit *)a)->remoteness - ((const Hit *)b)->remoteness;
}

/* Those in `home`, which may be NULL, come first. Then those in its language, and bodies. */
static GArray *
find(const GPtrArray *files, const SyntaxIndexed *home, const char *name, gboolean partly)
{
    GArray *hits = g_array_new(FALSE, FALSE, sizeof(Hit));
    for (guint f = 0; f < files->len; f++) {
        const SyntaxIndexed *file = files->pdata[f];
        int distance = home == NULL || file == home                     ? 0
                       : file->outline->family == home->outline->family ? 1
                                                                        : 4;
        for (guint s = 0; s < file->outline->n_symbols; s++) {
            const SyntaxSymbol *symbol = &file->outline->symbols[s];
            gboolean exact = syntax_symbol_is_named(file->outline, symbol, name);
            Hit hit = { file, symbol,
                        distance + 2 * syntax_symbol_is(symbol, "prototype implementation") +
                            8 * !exact };
            if (exact || (partly && strcasestr(SYNTAX_NAME(file->outline, symbol), name) != NULL))
                g_array_append_val(hits, hit);
        }
    }
    g_array_sort(hits, compare_hits);
    return hits;
}

static gboolean
starts_comment(const char *line)
{
    return g_regex_match_simple("^\\s*(//|/?\\*|#(\\s|$))", line, 0, 0);
}

/* The comment above a definition, or else the docstring below it. */
static void
append_comment(KerfCall *call, GString *out, const Hit *hit)
{
    g_auto(GStrv) lines = read_lines(call, hit->file->path, NULL);
    guint count = lines != NULL ? g_strv_length(lines) : 0, own = hit->symbol->line - 1;
    if (own >= count)
        return;
    /* A return type or an annotation may come between. */
    guint end =
        own > 0 && g_regex_match_simple("^\\s*(@|#\\[|\\w[\\w *]*\\r?$)", lines[own - 1], 0, 0)
            ? own - 1
            : own;
    guint start = end;
    while (start > 0 && starts_comment(lines[start - 1]))
        start--;
    if (start == end && !syntax_symbol_is(hit->symbol, "variable constant")) {
        start = own + 1;
        while (start < MIN(count, own + MAX_COMMENT_LINES) &&
               !g_regex_match_simple("(^|[:;{}])\\s*$", lines[start - 1], 0, 0))
            start++;
        if (start >= count || !g_regex_match_simple("^\\s*r?\"\"\"", lines[start], 0, 0))
            return;
        const char *rest = strstr(lines[start], "\"\"\"") + 3;
        for (end = start + 1; end < count && strstr(rest, "\"\"\"") == NULL; end++)
            rest = lines[end];
    }
    for (guint i = start; i < MIN(end, start + MAX_COMMENT_LINES); i++) {
        g_autofree char *line = kerf_text_headline(g_strstrip(lines[i]), MAX_LINE);
        syntax_append_line(out, "  %s", line);
    }
}

static gboolean
look_up(KerfCall *call, const char *tool, const cJSON *arguments, GString *out, GError **error)
{
    g_autofree char *name = wanted_name(call, arguments, error);
    g_autoptr(GPtrArray) files =
        name != NULL ? syntax_index(call, ".", &(SyntaxIndexCounts){ 0 }, error) : NULL;
    if (files == NULL)
        return FALSE;
    g_autoptr(cJSON) stat =
        kerf_call_request(call, "fs.stat", kerf_json_pick(arguments, "path", NULL), NULL);
    const SyntaxIndexed *home = NULL;
    for (guint i = 0; i < files->len; i++) {
        if (g_str_equal(((SyntaxIndexed *)files->pdata[i])->path,
                        kerf_json_get_string(stat, "path", "")))
            home = files->pdata[i];
    }
    g_autoptr(GArray) hits = find(files, home, name, g_str_equal(tool, "lsp_symbols"));
    for (guint i = 0; i < hits->len; i++) {
        const Hit *hit = &g_array_index(hits, Hit, i);
        syntax_append_line(out, "%s:%u: %s", hit->file->path, hit->symbol->line,
                           SYNTAX_SIGNATURE(hit->file->outline, hit->symbol));
        if (i < MAX_HOVERS && g_str_equal(tool, "lsp_hover"))
            append_comment(call, out, hit);
    }
    if (hits->len == 0)
        syntax_append_line(out,
                           "No definition of %s was found. Local variables, fields and libraries "
                           "are not known: try grep.",
                           name);
    return TRUE;
}

static gboolean
outline_file(KerfCall *call, const char *path, GString *out, GError **error)
{
    g_autoptr(GPtrArray) files = syntax_index(call, path, &(SyntaxIndexCounts){ 0 }, error);
    for (guint f = 0; files != NULL && f < files->len; f++) {
        const SyntaxIndexed *file = files->pdata[f];
        for (guint s = 0; s < file->outline->n_symbols; s++) {
            const SyntaxSymbol *symbol = &file->outline->symbols[s];
            if (s == 0)
                syntax_append_line(out, "%s", file->path);
            syntax_append_symbol(out, file->outline, symbol);
        }
    }
    if (files != NULL && out->len == 0)
        syntax_append_line(out, "No symbols were found in %s.", path);
    return files != NULL;
}

static void
cut_to_fit(GString *out)
{
    guint count = syntax_count_lines(out);
    if (count <= MAX_LINES)
        return;
    const char *end = out->str;
    for (guint i = 0; i < MAX_LINES - 1; i++)
        end = strchr(end, '\n') + 1;
    g_string_truncate(out, end - out->str);
    syntax_append_line(out, "%u more lines were left out.", count - (MAX_LINES - 1));
}

char *
syntax_standin(KerfCall *call, G_GNUC_UNUSED GError **error)
{
    const char *tool = kerf_json_get_string(kerf_call_get(call, "data"), "tool", "");
    const cJSON *arguments = kerf_json_get(kerf_call_get(call, "data"), "arguments");
    const char *path = text_argument(arguments, "path");
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GError) fault = NULL;
    if (g_str_equal(tool, "lsp_diagnostics"))
        diagnose(call, arguments, out, &fault);
    else if (g_str_equal(tool, "lsp_symbols") && path != NULL &&
             text_argument(arguments, "query") == NULL)
        outline_file(call, path, out, &fault);
    else if (g_strv_contains((const char *[]){ "lsp_hover", "lsp_definition", "lsp_symbols", NULL },
                             tool))
        look_up(call, tool, arguments, out, &fault);
    else
        return NULL;

    /* The model must hear of it, and a hook's error goes only to the user. */
    if (fault != NULL)
        syntax_append_line(g_string_truncate(out, 0), "%s", fault->message);
    cut_to_fit(out);
    kerf_call_answer(call, "appendText", kerf_json_string(g_strchomp(out->str)));
    return NULL;
}
