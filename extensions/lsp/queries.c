/* queries.c: the tools that ask about a place. */
#include "listing.h"
#include "place.h"
#include "tools.h"

#include <string.h>

enum { COMPLETIONS = 20 };

/* A text, a MarkedString, a MarkupContent, or an array of them. */
static void
add_contents(LspListing *listing, const cJSON *contents)
{
    KERF_JSON_FOREACH(part, cJSON_IsArray(contents) ? contents : NULL)
        add_contents(listing, part);
    g_autofree char *text =
        g_strdup(cJSON_IsString(contents) ? contents->valuestring
                                          : kerf_json_get_string(contents, "value", ""));
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        lsp_listing_add(listing, "%s", g_strchomp(*line));
}

static char *
hover(KerfCall *call, GError **error)
{
    g_auto(LspPlace) place = { 0 };
    g_autoptr(cJSON) result =
        lsp_place_find(&place, call, error)
            ? lsp_use_request(&place.use, "textDocument/hover", lsp_place_params(&place), error)
            : NULL;
    g_auto(LspListing) listing = LSP_LISTING(LSP_MOST_LINES);
    add_contents(&listing, kerf_json_get(result, "contents"));
    return result != NULL ? lsp_listing_finish(&listing, "Nothing is known of that place.") : NULL;
}

static char *
run_hover(KerfCall *call, GError **error)
{
    return lsp_or_stand_in(call, "lsp_hover", hover(call, error), error);
}

static char *
list_locations(LspPlace *place, const char *method, cJSON *params, GError **error)
{
    g_autoptr(cJSON) result = lsp_use_request(&place->use, method, params, error);
    g_auto(LspListing) listing = LSP_LISTING(LSP_MOST_LINES);
    if (cJSON_IsObject(result))
        lsp_listing_add_location(&listing, &place->use, result, NULL);
    KERF_JSON_FOREACH(location, cJSON_IsArray(result) ? result : NULL)
        lsp_listing_add_location(&listing, &place->use, location, NULL);
    return result != NULL ? lsp_listing_finish(&listing, "None found.") : NULL;
}

static char *
run_definition(KerfCall *call, GError **error)
{
    g_auto(LspPlace) place = { 0 };
    return lsp_place_find(&place, call, error)
               ? list_locations(&place, "textDocument/definition", lsp_place_params(&place), error)
               : lsp_or_stand_in(call, "lsp_definition", NULL, error);
}

static char *
run_references(KerfCall *call, GError **error)
{
    g_auto(LspPlace) place = { 0 };
    if (!lsp_place_find(&place, call, error) || !lsp_place_survey(&place, error))
        return NULL;
    cJSON *params = lsp_place_params(&place);
    cJSON *declaration = kerf_json_bool(kerf_call_get_bool(call, "includeDeclaration", TRUE));
    kerf_json_set(params, "context", kerf_json_object("includeDeclaration", declaration, NULL));
    return list_locations(&place, "textDocument/references", params, error);
}

/* At the end of a name, moves the place past the dot that follows, or that is supposed to. */
static void
move_past_dot(LspPlace *place)
{
    const LspText *text = place->document->text;
    gsize end;
    g_autofree char *word = lsp_text_word(text, place->offset, &end);
    if (*word == '\0' || (end != place->offset && kerf_call_get(place->use.call, "query") == NULL))
        return;
    place->offset = end + 1;
    if (text->body[end] == '.')
        return;
    g_autoptr(LspText) dotted =
        lsp_text_new(g_string_insert_c(g_string_new(text->body), (gssize)end, '.'), FALSE);
    lsp_document_suppose(&place->use, place->document, dotted);
}

static const char *
rank_of(gconstpointer element)
{
    const cJSON *item = *(const cJSON *const *)element;
    return kerf_json_get_string(item, "sortText", kerf_json_get_string(item, "label", ""));
}

static int
by_rank(gconstpointer a, gconstpointer b)
{
    return strcmp(rank_of(a), rank_of(b));
}

static char *
run_completions(KerfCall *call, GError **error)
{
    g_auto(LspPlace) place = { 0 };
    if (!lsp_place_find(&place, call, error))
        return NULL;
    if (g_str_equal(kerf_call_get_string(call, "trigger", "auto"), "auto"))
        move_past_dot(&place);
    g_autoptr(cJSON) result =
        lsp_use_request(&place.use, "textDocument/completion", lsp_place_params(&place), error);
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    KERF_JSON_FOREACH(item, cJSON_IsArray(result) ? result : kerf_json_get(result, "items"))
        g_ptr_array_add(items, item);
    g_ptr_array_sort(items, by_rank);
    g_auto(LspListing) listing =
        LSP_LISTING((int)kerf_call_get_int(call, "limit", COMPLETIONS) + 1);
    for (guint i = 0; i < items->len; i++) {
        const char *label = kerf_json_get_string(items->pdata[i], "label", "");
        const char *detail = kerf_json_get_string(items->pdata[i], "detail", "");
        lsp_listing_add(&listing, "%s%s%s", label + strspn(label, " "), *detail ? ": " : "",
                        detail);
    }
    return result != NULL ? lsp_listing_finish(&listing, "None found.") : NULL;
}

static const KerfParam place_params[] = { LSP_PLACE_PARAMS };

static const KerfParam references_params[] = {
    LSP_PLACE_PARAMS,
    { "includeDeclaration", KERF_PARAM_BOOL, KERF_OPTIONAL, "Default true", NULL },
};

static const KerfParam completions_params[] = {
    LSP_PLACE_PARAMS,
    { "limit", KERF_PARAM_INT, KERF_OPTIONAL, "Default 20", "{\"minimum\":1,\"maximum\":199}" },
    { "trigger", KERF_PARAM_STRING, KERF_OPTIONAL,
      "auto (default) supposes a dot at the end of a name, to list its members",
      "{\"enum\":[\"auto\",\"none\"]}" },
};

const KerfTool lsp_tool_hover = {
    "lsp_hover",      "Show a symbol's type and documentation.",
    KERF_EFFECT_READ, LSP_TOOL(place_params),
    .run = run_hover,
};

const KerfTool lsp_tool_definition = {
    "lsp_definition",      "Find where a symbol is defined.",
    KERF_EFFECT_READ,      LSP_TOOL(place_params),
    .run = run_definition,
};

const KerfTool lsp_tool_references = {
    "lsp_references",      "Find every use of a symbol.",
    KERF_EFFECT_READ,      LSP_TOOL(references_params),
    .run = run_references,
};

const KerfTool lsp_tool_completions = {
    "lsp_completions",      "List what could be written at a place, such as a value's members.",
    KERF_EFFECT_READ,       LSP_TOOL(completions_params),
    .run = run_completions,
};
