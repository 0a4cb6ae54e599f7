#include "terminal/highlight.h"

KerfHighlight *
kerf_highlight_new(G_GNUC_UNUSED const char *hint, G_GNUC_UNUSED const char *text,
                   G_GNUC_UNUSED gsize length, G_GNUC_UNUSED KerfHighlightFunc ready,
                   G_GNUC_UNUSED gpointer user_data)
{
    return g_malloc(1);
}

void
kerf_highlight_update(G_GNUC_UNUSED KerfHighlight *highlight, G_GNUC_UNUSED const char *text,
                      G_GNUC_UNUSED gsize length)
{
}

void
kerf_highlight_free(KerfHighlight *highlight)
{
    g_free(highlight);
}

KerfStyle
kerf_highlight_at(G_GNUC_UNUSED const KerfHighlight *highlight, G_GNUC_UNUSED gsize offset,
                  gsize *run_end)
{
    *run_end = G_MAXSIZE;
    return KERF_STYLE_TEXT;
}

void
kerf_highlight_set_redraw(G_GNUC_UNUSED KerfHighlightFunc redraw, G_GNUC_UNUSED gpointer user_data)
{
}
