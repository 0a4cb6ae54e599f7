#include "workspace/listing.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    char *name;
    KerfKind kind;
} Entry;

/* Sorting all of a huge folder would hold up its first rows, so only the best so far are kept. */
typedef struct {
    GArray *entries;
    guint limit;
    gint64 seen;
    gboolean full; /* the first `limit` are sorted, so the last of them is the one to beat */
} Listing;

static void
clear_entry(gpointer entry)
{
    g_free(((Entry *)entry)->name);
}

static int
compare_entries(gconstpointer a, gconstpointer b)
{
    const Entry *one = a, *other = b;
    int by_kind = (other->kind == KERF_KIND_FOLDER) - (one->kind == KERF_KIND_FOLDER);
    return by_kind != 0 ? by_kind : strverscmp(one->name, other->name);
}

static void
keep_first(Listing *listing)
{
    g_array_sort(listing->entries, compare_entries);
    listing->full = listing->entries->len >= listing->limit;
    if (listing->full)
        g_array_set_size(listing->entries, listing->limit);
}

static void
visit(const char *name, KerfKind kind, gpointer data)
{
    Listing *listing = data;
    Entry entry = { (char *)name, kind };
    if (strcmp(name, ".git") == 0)
        return;
    listing->seen++;
    if (listing->full &&
        compare_entries(&entry, &g_array_index(listing->entries, Entry, listing->limit - 1)) > 0)
        return;
    entry.name = g_strdup(name);
    g_array_append_val(listing->entries, entry);
    if (listing->entries->len >= 2 * listing->limit)
        keep_first(listing);
}

cJSON *
kerf_listing_read(KerfWorkspace *workspace, const char *path, guint limit, GError **error)
{
    g_return_val_if_fail(limit > 0, NULL);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, clear_entry);
    Listing listing = { entries, .limit = limit };
    if (!workspace->ops->scan(workspace, path, visit, &listing, error))
        return NULL;
    keep_first(&listing);

    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        g_autofree char *name = kerf_text_visible(entry->name, "");
        cJSON_AddItemToArray(list,
                             kerf_json_object("name", kerf_json_string(name), "kind",
                                              kerf_json_string(kerf_kind_name(entry->kind)), NULL));
    }
    return kerf_json_object("entries", list, "more", kerf_json_int(listing.seen - entries->len),
                            NULL);
}
