#include "names.h"

#define PORTABLE G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"

enum { LONGEST = 64, LONGEST_SERVER = 30, HASH_LENGTH = 8 };

static char *
make_portable(const char *name)
{
    return g_strcanon(g_str_to_ascii(name, "C"), PORTABLE, '_');
}

/* At most `room` bytes, which end in a hash of `original`, so that they are the same every time. */
static char *
make_distinct(const char *portable, const char *original, int room)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, original, -1);
    return g_strdup_printf("%.*s-%.*s", room - HASH_LENGTH - 1, portable, HASH_LENGTH, hash);
}

GStrv
mcp_names_prefixes(const char *const *servers)
{
    guint count = g_strv_length((char **)servers);
    GStrv prefixes = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++) {
        g_autofree char *portable = make_portable(servers[i]);
        gboolean usable = strlen(portable) <= LONGEST_SERVER;
        for (guint j = 0; j < count; j++) {
            g_autofree char *other = make_portable(servers[j]);
            usable &= i == j || g_ascii_strcasecmp(portable, other) != 0;
        }
        g_autofree char *label =
            usable ? g_strdup(portable) : make_distinct(portable, servers[i], LONGEST_SERVER);
        prefixes[i] = g_strdup_printf("mcp__%s_", label);
    }
    return prefixes;
}

int
mcp_names_owner(const char *const *prefixes, const char *name)
{
    int owner = -1;
    for (int i = 0; prefixes[i] != NULL; i++) {
        if (g_ascii_strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0 &&
            (owner < 0 || strlen(prefixes[i]) > strlen(prefixes[owner])))
            owner = i;
    }
    return owner;
}

static char *
join(const char *prefix, const char *rest, gboolean lower_case)
{
    g_autofree char *name = g_strconcat(prefix, rest, NULL);
    return lower_case ? g_ascii_strdown(name, -1) : g_steal_pointer(&name);
}

cJSON *
mcp_names_assign(const char *const *prefixes, int index, cJSON *items, gboolean lower_case)
{
    g_autoptr(cJSON) owned = items;
    g_autoptr(GHashTable) originals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    KERF_JSON_FOREACH(item, items)
        g_hash_table_add(originals,
                         join(prefixes[index], kerf_json_get_string(item, "name", ""), FALSE));

    cJSON *named = cJSON_CreateObject();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (kerf_json_first(items) != NULL) {
        g_autoptr(cJSON) item = cJSON_DetachItemFromArray(items, 0);
        const char *original = kerf_json_get_string(item, "name", "");
        if (*original == '\0' || !g_hash_table_add(seen, g_strdup(original)))
            continue;
        g_autofree char *portable = make_portable(original),
                        *name = join(prefixes[index], portable, lower_case);
        /* A name that needs no change has the first claim. */
        gboolean usurps = !g_str_equal(name + strlen(prefixes[index]), original) &&
                          g_hash_table_contains(originals, name);
        if (usurps || strlen(name) > LONGEST || g_hash_table_contains(taken, name) ||
            mcp_names_owner(prefixes, name) != index) {
            /* Without underscores, it cannot start as another server's names do. */
            g_autofree char *distinct = make_distinct(g_strdelimit(portable, "_", '-'), original,
                                                      LONGEST - (int)strlen(prefixes[index]));
            g_free(name);
            name = join(prefixes[index], distinct, lower_case);
        }
        if (g_hash_table_add(taken, g_strdup(name)))
            cJSON_AddItemToObject(named, name, g_steal_pointer(&item));
    }
    return named;
}
