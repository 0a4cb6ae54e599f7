#include "provider/call_id.h"

GHashTable *
kerf_call_ids_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

const char *
kerf_call_ids_claim(GHashTable *taken, const char *wanted)
{
    char *id = g_strdup(wanted != NULL ? wanted : "");
    for (guint n = g_hash_table_size(taken); *id == '\0' || g_hash_table_contains(taken, id); n++) {
        g_free(id);
        /* Nine letters and digits: all that Mistral accepts, and the other vendors do too. */
        id = g_strdup_printf("k%08x", n);
    }
    g_hash_table_add(taken, id);
    return id;
}
