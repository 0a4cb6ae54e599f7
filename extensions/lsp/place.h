/* place.h: the file, and the place in it, that a tool's arguments name. */
#pragma once

#include "documents.h"

#define LSP_FROM_ONE "{\"minimum\":1}"
#define LSP_PLACE_PARAMS                                                                           \
    { "path", KERF_PARAM_STRING, KERF_REQUIRED, NULL, NULL },                                      \
        { "line", KERF_PARAM_INT, KERF_OPTIONAL, "From 1", LSP_FROM_ONE },                         \
        { "character", KERF_PARAM_INT, KERF_OPTIONAL, "From 1", LSP_FROM_ONE },                    \
    {                                                                                              \
        "query", KERF_PARAM_STRING, KERF_OPTIONAL,                                                 \
            "A symbol's name, in place of character or of both", "{\"minLength\":1}"               \
    }
#define LSP_TOOL(table)                                                                            \
    .on_demand = TRUE, .subject = "path", .params = (table), .n_params = G_N_ELEMENTS(table)

typedef struct {
    LspUse use;
    LspDocument *document;
    gsize offset;
} LspPlace;

void lsp_place_clear(LspPlace *place);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LspPlace, lsp_place_clear)

/* Opens `path` in its server. KERF_ERROR_NOT_FOUND means that there is no server. */
gboolean lsp_place_open(LspPlace *place, KerfCall *call, GError **error);

/* The same, and finds the offset. */
gboolean lsp_place_find(LspPlace *place, KerfCall *call, GError **error);

/* {textDocument, position} */
cJSON *lsp_place_params(const LspPlace *place);

/* Opens the files that hold `word`, and lets the server take them in. One that has no project file
 * knows no others, and one that has may still be reading them. */
gboolean lsp_use_survey(LspUse *use, const char *word, gboolean whole, GError **error);

/* The same for the name at the place. */
gboolean lsp_place_survey(LspPlace *place, GError **error);

/* Where the name of a DocumentSymbol or a SymbolInformation is, or its declaration starts. */
const cJSON *lsp_symbol_start(const cJSON *symbol);
