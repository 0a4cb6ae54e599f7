/* search.c: the tool that finds code by its shape. */
#include "base/text.h"
#include "scan.h"

enum { DEFAULT_RESULTS = 50, CAPTURE_CHARACTERS = 80 };

static const KerfParam params[] = {
    { "pattern", KERF_PARAM_STRING, KERF_REQUIRED,
      "One expression, statement or definition, such as f($X, $$$REST). $X is one node, $$$X is "
      "any number, and $_ and $$$ capture nothing",
      NULL },
    { "language", KERF_PARAM_STRING, KERF_REQUIRED, "Such as python, c, typescript or tsx", NULL },
    { "path", KERF_PARAM_STRING, KERF_OPTIONAL, "A folder or a file", NULL },
    { "max_results", KERF_PARAM_INT, KERF_OPTIONAL, "50 by default",
      "{\"minimum\":1,\"maximum\":10000}" },
};

typedef struct {
    const SyntaxPattern *pattern;
    gint64 limit;
} Search;

static void
on_match(SyntaxScanned *file, const SyntaxMatch *match, gconstpointer data)
{
    const Search *search = data;
    if (++file->count > search->limit)
        return;
    cJSON *captures = cJSON_CreateObject();
    for (guint i = 0; i < search->pattern->names->len; i++) {
        SyntaxSpan span = match->captures[i];
        kerf_json_set(captures, search->pattern->names->pdata[i],
                      syntax_scan_quote(match->text + span.start, span.end - span.start));
    }
    SyntaxSpan whole = { ts_node_start_byte(match->node), ts_node_end_byte(match->node), FALSE };
    kerf_json_set(syntax_scan_add(file, match, whole), "captures", captures);
}

static void
append_row(GString *out, const cJSON *match)
{
    g_autoptr(GString) text = g_string_new(kerf_json_get_string(match, "text", ""));
    g_string_replace(text, "\n", "\n  | ", 0);
    g_string_append_printf(out, " %s", text->str);
    KERF_JSON_FOREACH(capture, kerf_json_get(match, "captures")) {
        g_autofree char *line = kerf_text_headline(capture->valuestring, CAPTURE_CHARACTERS);
        g_string_append_printf(out, "\n  $%s = %s", capture->string, line);
    }
}

static char *
search_run(KerfCall *call, GError **error)
{
    g_autoptr(SyntaxScan) scan = syntax_scan_new(call, error);
    if (scan == NULL)
        return NULL;
    Search search = { scan->pattern, kerf_call_get_int(call, "max_results", DEFAULT_RESULTS) };
    if (!syntax_scan_run(scan, call, &(SyntaxVisitor){ on_match, NULL, &search }, error))
        return NULL;
    return syntax_scan_report(scan, call, "", search.limit, append_row);
}

const KerfTool syntax_tool_search = {
    .name = "ast_search",
    .summary = "Find code by its syntax, with an ast-grep pattern.",
    .effect = KERF_EFFECT_READ,
    .on_demand = TRUE,
    .subject = "pattern",
    .params = params,
    .n_params = G_N_ELEMENTS(params),
    .run = search_run,
};
