#include "terminal/widgets/diff_colours.h"

struct KerfDiffColours {
    GHashTable *highlights; /* by the hash of a text, and its path */
    KerfHighlightFunc ready;
    gpointer user_data;
};

KerfDiffColours *
kerf_diff_colours_new(KerfHighlightFunc ready, gpointer user_data)
{
    KerfDiffColours *colours = g_new(KerfDiffColours, 1);
    *colours = (KerfDiffColours){
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)kerf_highlight_free),
        ready,
        user_data,
    };
    return colours;
}

void
kerf_diff_colours_free(KerfDiffColours *colours)
{
    g_hash_table_unref(colours->highlights);
    g_free(colours);
}

const KerfHighlight *
kerf_diff_colours_get(KerfDiffColours *colours, const char *path, const GString *text)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text->str, text->len);
    g_autofree char *key = g_strconcat(hash, path, NULL);
    KerfHighlight *highlight = g_hash_table_lookup(colours->highlights, key);
    if (highlight == NULL) {
        highlight =
            kerf_highlight_new(path, text->str, text->len, colours->ready, colours->user_data);
        g_hash_table_insert(colours->highlights, g_steal_pointer(&key), highlight);
    }
    return highlight;
}
