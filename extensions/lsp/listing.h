/* listing.h: a result for the model, of a bounded number of lines. */
#pragma once

#include "documents.h"

enum { LSP_MOST_LINES = 200 };

typedef struct {
    GString *text;
    int room; /* in lines, of which the last is kept for the count of what is left out */
    int count, left_out;
} LspListing;

#define LSP_LISTING(lines) ((LspListing){ g_string_new(NULL), .room = (lines) })

void lsp_listing_clear(LspListing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LspListing, lsp_listing_clear)

/* One line, cut if it is long. */
void lsp_listing_add(LspListing *listing, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "path:line:character: note | source line". `text` and `note` may be NULL. */
void lsp_listing_add_place(LspListing *listing, const char *path, const LspText *text,
                           const cJSON *position, const char *note);

/* The same for a Location or a LocationLink. */
void lsp_listing_add_location(LspListing *listing, LspUse *use, const cJSON *location,
                              const char *note);

char *lsp_listing_finish(const LspListing *listing, const char *if_empty);
