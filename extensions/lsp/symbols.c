/* symbols.c: the tool that outlines a file, or finds symbols by name. */
#include "base/error.h"
#include "hub.h"
#include "listing.h"
#include "place.h"
#include "tools.h"

static const char *const kinds[] = {
    "symbol",   "file",   "module",      "namespace", "package",   "class",          "method",
    "property", "field",  "constructor", "enum",      "interface", "function",       "variable",
    "constant", "string", "number",      "boolean",   "array",     "object",         "key",
    "null",     "member", "struct",      "event",     "operator",  "type parameter",
};

static char *
title_of(const cJSON *symbol)
{
    guint64 kind = kerf_json_get_int(symbol, "kind", 0);
    return g_strdup_printf("%s %s", kinds[kind < G_N_ELEMENTS(kinds) ? kind : 0],
                           kerf_json_get_string(symbol, "name", ""));
}

static int
by_line(gconstpointer a, gconstpointer b)
{
    return (int)(lsp_line_of(lsp_symbol_start(*(const cJSON *const *)a)) -
                 lsp_line_of(lsp_symbol_start(*(const cJSON *const *)b)));
}

static void
add_outline(LspListing *listing, const LspText *text, const cJSON *symbols, int depth)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    KERF_JSON_FOREACH(symbol, symbols)
        g_ptr_array_add(sorted, symbol);
    g_ptr_array_sort(sorted, by_line);
    for (guint i = 0; i < sorted->len; i++) {
        const cJSON *symbol = sorted->pdata[i], *start = lsp_symbol_start(symbol);
        g_autofree char *title = title_of(symbol), *source = lsp_text_excerpt(text, start);
        lsp_listing_add(listing, "%*s%d:%d: %s | %s", 2 * depth, "", (int)lsp_line_of(start),
                        (int)lsp_text_character(text, start), title, source);
        /* A function's own variables would crowd out the rest. */
        if (!g_str_has_prefix(title, "function ") && !g_str_has_prefix(title, "method "))
            add_outline(listing, text, kerf_json_get(symbol, "children"), depth + 1);
    }
}

static gboolean
outline(KerfCall *call, LspListing *listing, GError **error)
{
    g_auto(LspPlace) place = { 0 };
    if (!lsp_place_open(&place, call, error))
        return FALSE;
    g_autoptr(cJSON) symbols =
        lsp_use_request(&place.use, "textDocument/documentSymbol",
                        lsp_document_params(&place.use, place.document), error);
    add_outline(listing, place.document->text, symbols, 0);
    return symbols != NULL;
}

static gboolean
search_with(LspUse *use, const char *query, LspListing *listing, GError **error)
{
    if (!lsp_documents_sync(use, error) || !lsp_use_survey(use, query, FALSE, error))
        return FALSE;
    g_autoptr(cJSON) symbols = lsp_use_request(
        use, "workspace/symbol", kerf_json_object("query", kerf_json_string(query), NULL), error);
    KERF_JSON_FOREACH(symbol, symbols) {
        g_autofree char *title = title_of(symbol);
        lsp_listing_add_location(listing, use, kerf_json_get(symbol, "location"), title);
    }
    return symbols != NULL;
}

/* Asks the servers whose files hold the name. It is enough that one answers. */
static gboolean
search(KerfCall *call, const char *query, LspListing *listing, GError **error)
{
    g_autoptr(GPtrArray) servers = lsp_hub_servers(call);
    g_autoptr(GError) fault = NULL;
    gboolean answered = FALSE;
    for (guint i = 0; i < servers->len; i++) {
        g_auto(LspUse) use = { 0 };
        if (!lsp_use_begin(&use, call, servers->pdata[i], 0, error))
            return FALSE;
        g_auto(GStrv) paths = lsp_files_list(&use, query, FALSE);
        if (paths != NULL && *paths != NULL && lsp_hub_for_file(call, *paths) == use.server)
            answered |= search_with(&use, query, listing, fault == NULL ? &fault : NULL);
    }
    if (fault != NULL && answered)
        lsp_listing_add(listing, "%s", fault->message);
    if (fault == NULL && !answered)
        kerf_fail(&fault, KERF_ERROR_NOT_FOUND, "No file that has a language server holds %s.",
                  query);
    return answered || kerf_fail(error, fault->code, "%s", fault->message);
}

static char *
run_symbols(KerfCall *call, GError **error)
{
    const char *query = kerf_call_get_string(call, "query", NULL);
    g_auto(LspListing) listing = LSP_LISTING(LSP_MOST_LINES);
    gboolean listed = query != NULL ? search(call, query, &listing, error)
                      : kerf_call_get(call, "path")
                          ? outline(call, &listing, error)
                          : kerf_fail(error, KERF_ERROR_INVALID, "Give path or query.");
    return listed ? lsp_listing_finish(&listing, "None found.")
                  : lsp_or_stand_in(call, "lsp_symbols", NULL, error);
}

static const KerfParam params[] = {
    { "path", KERF_PARAM_STRING, KERF_OPTIONAL, "A file to outline", NULL },
    { "query", KERF_PARAM_STRING, KERF_OPTIONAL, "Or part of a name, to find in the workspace",
      "{\"minLength\":1}" },
};

const KerfTool lsp_tool_symbols = {
    "lsp_symbols",      "Outline a file, or find symbols by name.",
    KERF_EFFECT_READ,   LSP_TOOL(params),
    .run = run_symbols,
};
