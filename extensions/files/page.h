/* page.h: one page of grep's results, with their context. Does no I/O. */
#pragma once

#include <glib.h>

typedef struct {
    gint64 offset, limit, context;

    GString *text;
    gint64 skipped, shown, characters;
    gboolean more;

    GQueue waiting; /* context lines that a later match may need */
    char *last_path;
    gint64 last_line, last_match;
} FilesPage;

void files_page_init(FilesPage *page, gint64 offset, gint64 limit, gint64 context);
void files_page_clear(FilesPage *page);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FilesPage, files_page_clear)

/* Rows come in order, and `row` is the whole of one. Returns FALSE once the page is full. */
gboolean files_page_add_match(FilesPage *page, const char *path, gint64 line, const char *row);
void files_page_add_context(FilesPage *page, const char *path, gint64 line, const char *row);
