#include "listing.h"

#include "base/text.h"

enum { LINE_CHARACTERS = 700 };

void
lsp_listing_clear(LspListing *listing)
{
    g_string_free(listing->text, TRUE);
}

static gboolean
is_full(const LspListing *listing)
{
    return listing->count >= listing->room - 1;
}

void
lsp_listing_add(LspListing *listing, const char *format, ...)
{
    if (is_full(listing)) {
        listing->left_out++;
        return;
    }
    va_list args;
    va_start(args, format);
    g_autofree char *whole = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *line = kerf_text_headline(g_strdelimit(whole, "\r\n", ' '), LINE_CHARACTERS);
    g_string_append_printf(listing->text, "%s%s", listing->count++ > 0 ? "\n" : "", line);
}

void
lsp_listing_add_place(LspListing *listing, const char *path, const LspText *text,
                      const cJSON *position, const char *note)
{
    g_autofree char *source = text != NULL ? lsp_text_excerpt(text, position) : NULL;
    gint64 character = text != NULL
                           ? lsp_text_character(text, position)
                           : (gint64)(guint)kerf_json_get_int(position, "character", 0) + 1;
    lsp_listing_add(listing, "%s:%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT "%s%s%s%s", path,
                    lsp_line_of(position), character, note ? ": " : "", note ? note : "",
                    source ? " | " : "", source ? source : "");
}

void
lsp_listing_add_location(LspListing *listing, LspUse *use, const cJSON *location, const char *note)
{
    const char *uri =
        kerf_json_get_string(location, "uri", kerf_json_get_string(location, "targetUri", ""));
    const cJSON *linked = kerf_json_get(kerf_json_get(location, "targetSelectionRange"), "start");
    g_autofree char *path = lsp_uri_path(use->server, uri);
    g_autoptr(LspText) text =
        path != NULL && !is_full(listing) ? lsp_documents_text(use, path, NULL) : NULL;
    lsp_listing_add_place(listing, path != NULL ? path : uri, text,
                          linked != NULL ? linked : lsp_start_of(location), note);
}

char *
lsp_listing_finish(const LspListing *listing, const char *if_empty)
{
    if (listing->left_out > 0)
        return g_strdup_printf("%s\n[%d more left out]", listing->text->str, listing->left_out);
    return g_strdup(listing->count > 0 ? listing->text->str : if_empty);
}
