#include "place.h"

#include "base/error.h"
#include "base/text.h"
#include "diagnostics.h"
#include "hub.h"

#include <stdlib.h>

enum { MOST_SURVEYED = 40 };

void
lsp_place_clear(LspPlace *place)
{
    lsp_use_end(&place->use);
}

gboolean
lsp_place_open(LspPlace *place, KerfCall *call, GError **error)
{
    g_autoptr(cJSON) info = lsp_file_admit(call, kerf_call_get_string(call, "path", ""), error);
    if (info == NULL)
        return FALSE;
    const char *path = kerf_json_get_string(info, "path", "");
    LspServer *server = lsp_hub_for_file(call, path);
    if (server == NULL)
        return kerf_fail(error, KERF_ERROR_NOT_FOUND,
                         "No language server is set up for %s. /lsp-config names one.", path);
    return lsp_use_begin(&place->use, call, server, 0, error) &&
           lsp_documents_sync(&place->use, error) &&
           (place->document = lsp_document_open(&place->use, path, error)) != NULL;
}

const cJSON *
lsp_symbol_start(const cJSON *symbol)
{
    const cJSON *start = kerf_json_get(kerf_json_get(symbol, "selectionRange"), "start");
    return start != NULL ? start : lsp_start_of(kerf_json_get(symbol, "location"));
}

/* Those nearest the top only, so that a parameter does not rival a function. */
static void
find_declarations(const cJSON *symbols, const char *name, GPtrArray *starts)
{
    g_autoptr(GPtrArray) level = g_ptr_array_new();
    g_ptr_array_add(level, (gpointer)symbols);
    for (guint i = 0, end = 1; i < end; i++) {
        KERF_JSON_FOREACH(symbol, level->pdata[i]) {
            if (g_str_equal(kerf_json_get_string(symbol, "name", ""), name))
                g_ptr_array_add(starts, (gpointer)lsp_symbol_start(symbol));
            g_ptr_array_add(level, kerf_json_get(symbol, "children"));
        }
        if (i + 1 == end && starts->len == 0)
            end = level->len;
    }
}

/* The name's declaration in the file, or else its first use. */
static gboolean
find_name(LspPlace *place, const char *name, GError **error)
{
    const LspText *text = place->document->text;
    g_autoptr(GError) fault = NULL;
    g_autoptr(cJSON) symbols =
        lsp_use_request(&place->use, "textDocument/documentSymbol",
                        lsp_document_params(&place->use, place->document), &fault);
    if (symbols == NULL && fault->code != KERF_ERROR_INVALID)
        return kerf_fail(error, fault->code, "%s", fault->message);
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    find_declarations(symbols, name, starts);
    if (starts->len > 1)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "%s declares %s more than once, as on lines %d and %d. Give a line too.",
                         place->document->path, name, (int)lsp_line_of(starts->pdata[0]),
                         (int)lsp_line_of(starts->pdata[1]));
    gssize found =
        lsp_text_find(text, name, starts->len > 0 ? lsp_text_offset(text, starts->pdata[0]) : 0);
    place->offset = found;
    return found >= 0 ||
           kerf_fail(error, KERF_ERROR_INVALID, "%s is not in %s.", name, place->document->path);
}

gboolean
lsp_place_find(LspPlace *place, KerfCall *call, GError **error)
{
    const char *name = kerf_call_get_string(call, "query", NULL);
    gint64 line = kerf_call_get_int(call, "line", 0);
    if (name == NULL && line == 0)
        return kerf_fail(error, KERF_ERROR_INVALID, "Give line and character, or query.");
    if (!lsp_place_open(place, call, error))
        return FALSE;
    const LspText *text = place->document->text;
    if (line == 0)
        return find_name(place, name, error);
    if (line > text->lines->len)
        return kerf_fail(error, KERF_ERROR_INVALID, "%s ends before line %" G_GINT64_FORMAT ".",
                         place->document->path, line);
    gint64 character = kerf_call_get_int(call, "character", 0);
    place->offset = lsp_text_offset_at(text, line, character);
    if (name == NULL) {
        place->offset += character == 0 ? strspn(text->body + place->offset, " \t") : 0;
        return TRUE;
    }
    gsize end = lsp_text_offset_at(text, line, G_MAXINT);
    gsize from_character = lsp_text_find(text, name, place->offset);
    place->offset = from_character < end
                        ? from_character
                        : (gsize)lsp_text_find(text, name, lsp_text_offset_at(text, line, 1));
    return place->offset < end ||
           kerf_fail(error, KERF_ERROR_INVALID, "%s is not on line %d of %s.", name, (int)line,
                     place->document->path);
}

cJSON *
lsp_place_params(const LspPlace *place)
{
    cJSON *params = lsp_document_params(&place->use, place->document);
    kerf_json_set(params, "position", lsp_text_position(place->document->text, place->offset));
    return params;
}

static gboolean
is_idle(const LspServer *server, gconstpointer data G_GNUC_UNUSED)
{
    return kerf_json_first(server->busy) == NULL;
}

gboolean
lsp_use_survey(LspUse *use, const char *word, gboolean whole, GError **error)
{
    g_auto(GStrv) paths = *word != '\0' ? lsp_files_list(use, word, whole) : NULL;
    guint count = paths != NULL ? g_strv_length(paths) : 0;
    if (count > 0)
        qsort(paths, count, sizeof *paths, kerf_text_compare);
    g_autoptr(GPtrArray) documents = g_ptr_array_new();
    for (guint i = 0; i < MIN(count, MOST_SURVEYED); i++) {
        LspDocument *document = lsp_document_open(use, paths[i], NULL);
        if (document != NULL)
            g_ptr_array_add(documents, document);
    }
    for (guint i = 0; i < documents->len; i++) {
        if (!lsp_diagnostics_await(use, documents->pdata[i], error))
            return FALSE;
    }
    return lsp_use_await(use, is_idle, NULL, error);
}

gboolean
lsp_place_survey(LspPlace *place, GError **error)
{
    g_autoptr(LspText) text = lsp_text_ref(place->document->text);
    g_autofree char *word = lsp_text_word(text, place->offset, &(gsize){ 0 });
    /* The survey reads the file again, and the offset is of this text alone. */
    return lsp_use_survey(&place->use, word, TRUE, error) &&
           (place->document->text == text ||
            kerf_fail(error, KERF_ERROR_CONFLICT, "%s changed meanwhile. Call this again.",
                      place->document->path));
}
