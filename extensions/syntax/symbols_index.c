#include "symbols_index.h"

#include "base/error.h"
#include "base/json.h"
#include "sources.h"

#include <string.h>

typedef struct {
    GMutex lock;
    GHashTable *files; /* SyntaxIndexed, by their own paths */
} Cache;

typedef struct {
    GHashTable *known; /* only read while the threads run */
    SyntaxIndexed **results;
    gint parsed;
} Refresh;

static void
clear_indexed(gpointer data)
{
    SyntaxIndexed *indexed = data;
    g_free(indexed->path);
    syntax_outline_unref(indexed->outline);
}

static void
release(gpointer indexed)
{
    g_atomic_rc_box_release_full(indexed, clear_indexed);
}

static gpointer
cache_new(void)
{
    Cache *cache = g_new0(Cache, 1);
    g_mutex_init(&cache->lock);
    cache->files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, release);
    return cache;
}

static void
cache_free(gpointer data)
{
    Cache *cache = data;
    g_hash_table_unref(cache->files);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static void
refresh_one(const SyntaxSource *source, guint index, G_GNUC_UNUSED const gint *cancelled,
            gpointer data)
{
    Refresh *refresh = data;
    g_autoptr(GString) text =
        source->size <= SYNTAX_MAX_INDEXED_BYTES ? syntax_source_read(source, NULL) : NULL;
    if (text == NULL)
        return;
    SyntaxIndexed fresh;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, (const guchar *)text->str, text->len);
    g_checksum_get_digest(checksum, fresh.digest, &(gsize){ sizeof fresh.digest });

    SyntaxIndexed *known = g_hash_table_lookup(refresh->known, source->path);
    if (known != NULL && memcmp(known->digest, fresh.digest, sizeof fresh.digest) == 0) {
        refresh->results[index] = g_atomic_rc_box_acquire(known);
        return;
    }
    fresh.path = g_strdup(source->path);
    fresh.outline = syntax_outline_new(source->grammar, text->str, text->len);
    refresh->results[index] = g_atomic_rc_box_dup(sizeof fresh, &fresh);
    g_atomic_int_inc(&refresh->parsed);
}

GPtrArray *
syntax_index(KerfCall *call, const char *path, SyntaxIndexCounts *counts, GError **error)
{
    g_autoptr(GPtrArray) sources =
        syntax_sources_list(call, path, &(SyntaxFilter){ .kind = "tags" }, error);
    if (sources == NULL)
        return NULL;
    Cache *cache = kerf_call_session_data(call, cache_new, cache_free);
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&cache->lock);
    g_autofree SyntaxIndexed **results = g_new0(SyntaxIndexed *, sources->len);
    Refresh refresh = { .known = cache->files, .results = results };
    gboolean finished = syntax_sources_each(call, sources, refresh_one, &refresh, error);

    /* A look at the whole workspace shows which files are gone. */
    if (finished && g_str_equal(path, "."))
        g_hash_table_remove_all(cache->files);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(release);
    for (guint i = 0; i < sources->len; i++) {
        if (results[i] == NULL)
            continue;
        g_ptr_array_add(files, results[i]);
        g_hash_table_replace(cache->files, results[i]->path, g_atomic_rc_box_acquire(results[i]));
    }
    *counts = (SyntaxIndexCounts){ refresh.parsed, sources->len - files->len };
    return finished ? g_steal_pointer(&files) : NULL;
}

GString *
syntax_read_unasked(KerfCall *call, const char *path, GError **error)
{
    g_autoptr(cJSON) session = kerf_call_request(call, "session.info", cJSON_CreateObject(), NULL);
    g_autoptr(cJSON) stat = kerf_call_request(
        call, "fs.stat", kerf_json_object("path", kerf_json_string(path), NULL), error);
    if (stat == NULL)
        return NULL;
    if (kerf_json_get_bool(stat, "secret", TRUE) || !kerf_json_get_bool(stat, "inside", FALSE)) {
        kerf_fail(error, KERF_ERROR_DENIED, "%s is secret, or outside the workspace.", path);
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(kerf_json_get_string(stat, "path", path),
                                                        kerf_json_get_string(session, "cwd", "/"));
    SyntaxSource source = { .absolute = absolute,
                            .remote = kerf_json_get(session, "server") != NULL };
    g_autoptr(cJSON) files = source.remote
                                 ? kerf_call_gather(call, (const char *[]){ absolute, NULL },
                                                    SYNTAX_MAX_SOURCE_BYTES, error)
                                 : NULL;
    if (source.remote && (source.gathered = kerf_json_first(files)) == NULL)
        return NULL;
    GString *text = syntax_source_read(&source, error);
    g_prefix_error(error, "%s: ", path);
    return text;
}
