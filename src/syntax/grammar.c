#include "syntax/grammar.h"

#include "base/error.h"
#include "base/json_file.h"

#include <dlfcn.h>
#include <link.h>

typedef struct {
    KerfSyntaxQuery *query;
    GError *error;
} LoadedQuery;

struct KerfGrammar {
    char *folder, *name;
    gboolean bundled;
    cJSON *manifest;

    /* Two locks, so that the language can be had while a query is being compiled. */
    GMutex language_lock, queries_lock;
    const TSLanguage *language;
    GError *error;
    GHashTable *queries; /* kind -> LoadedQuery */
};

static gboolean
check_manifest(const cJSON *manifest, const char *path, GError **error)
{
    const char *const known[] = { "aliases", "extensions", "files", "highlights", "tags", NULL };
    KERF_JSON_FOREACH(list, manifest) {
        if (!g_strv_contains(known, list->string)) {
            g_autofree char *choices = g_strjoinv(", ", (char **)known);
            return kerf_fail(error, KERF_ERROR_INVALID, "%s: \"%s\" is not one of %s.", path,
                             list->string, choices);
        }
        gboolean valid = cJSON_IsArray(list) && list->child != NULL;
        KERF_JSON_FOREACH(word, list)
            valid = valid && cJSON_IsString(word);
        if (!valid)
            return kerf_fail(error, KERF_ERROR_INVALID, "%s: \"%s\" must list one or more strings.",
                             path, list->string);
    }
    return TRUE;
}

KerfGrammar *
kerf_grammar_open(const char *folder, gboolean bundled)
{
    KerfGrammar *grammar = g_new0(KerfGrammar, 1);
    g_autofree char *name = g_path_get_basename(folder);
    grammar->folder = g_strdup(folder);
    grammar->name = g_ascii_strdown(name, -1);
    grammar->bundled = bundled;
    grammar->queries = g_hash_table_new(g_str_hash, g_str_equal);
    g_mutex_init(&grammar->language_lock);
    g_mutex_init(&grammar->queries_lock);

    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        kerf_fail(&grammar->error, KERF_ERROR_INVALID,
                  "%s must be a folder with parser.so and highlights.scm.", folder);
        return grammar;
    }
    g_autofree char *path = g_build_filename(folder, "grammar.json", NULL);
    grammar->manifest = kerf_json_file_read(path, &grammar->error);
    if (!check_manifest(grammar->manifest, path, &grammar->error))
        g_clear_pointer(&grammar->manifest, cJSON_Delete);
    KERF_JSON_FOREACH(list, grammar->manifest) {
        KERF_JSON_FOREACH(word, list)
            g_strstrip(word->valuestring);
    }
    return grammar;
}

const char *
kerf_grammar_name(const KerfGrammar *grammar)
{
    return grammar->name;
}

gboolean
kerf_grammar_is_bundled(const KerfGrammar *grammar)
{
    return grammar->bundled;
}

gboolean
kerf_grammar_lists(const KerfGrammar *grammar, const char *list, const char *word)
{
    KERF_JSON_FOREACH(entry, kerf_json_get(grammar->manifest, list)) {
        /* People write an extension as "lua", ".lua" or "*.lua". */
        gsize lead = g_str_equal(list, "extensions") ? strspn(entry->valuestring, "*.") : 0;
        if (g_ascii_strcasecmp(entry->valuestring + lead, word) == 0)
            return TRUE;
    }
    return FALSE;
}

/* dlopen dies of SIGBUS on a library that was cut short. Its section table comes last. */
static gboolean
check_whole(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (file == NULL)
        return FALSE;
    gsize size = g_mapped_file_get_length(file);
    const ElfW(Ehdr) *header = (const void *)g_mapped_file_get_contents(file);
    if (size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return kerf_fail(error, KERF_ERROR_INVALID, "%s is not a shared library.", path);
    if (header->e_shoff + (gsize)header->e_shnum * header->e_shentsize > size)
        return kerf_fail(error, KERF_ERROR_INVALID, "%s is cut short.", path);
    return TRUE;
}

static gboolean
load_language(KerfGrammar *grammar, GError **error)
{
    g_autofree char *path = g_build_filename(grammar->folder, "parser.so", NULL);
    if (!check_whole(path, error))
        return FALSE;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL)
        return kerf_fail(error, KERF_ERROR_INVALID, "%s.", dlerror());

    g_autofree char *symbol = g_strconcat("tree_sitter_", grammar->name, NULL);
    const TSLanguage *(*get)(void) = dlsym(library, g_strdelimit(symbol, "-", '_'));
    const TSLanguage *language = get != NULL ? get() : NULL;
    if (language == NULL)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "%s has no %s. Its folder must be named after the language.", path,
                         symbol);

    guint32 abi = ts_language_version(language);
    if (abi < TREE_SITTER_MIN_COMPATIBLE_LANGUAGE_VERSION || abi > TREE_SITTER_LANGUAGE_VERSION)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "%s has ABI %u, and kerf reads %d to %d. Make it again with "
                         "`tree-sitter generate --abi %d`.",
                         path, abi, TREE_SITTER_MIN_COMPATIBLE_LANGUAGE_VERSION,
                         TREE_SITTER_LANGUAGE_VERSION, TREE_SITTER_LANGUAGE_VERSION);
    grammar->language = language;
    return TRUE;
}

const TSLanguage *
kerf_grammar_language(KerfGrammar *grammar, GError **error)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&grammar->language_lock);
    if (grammar->language == NULL && grammar->error == NULL)
        load_language(grammar, &grammar->error);
    if (grammar->error != NULL)
        g_propagate_error(error, g_error_copy(grammar->error));
    return grammar->language;
}

static GStrv
query_paths(const KerfGrammar *grammar, const char *kind)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    KERF_JSON_FOREACH(file, kerf_json_get(grammar->manifest, kind))
        g_ptr_array_add(paths, g_canonicalize_filename(file->valuestring, grammar->folder));
    if (paths->len == 0)
        g_ptr_array_add(paths, g_strdup_printf("%s/%s.scm", grammar->folder, kind));
    g_ptr_array_add(paths, NULL);
    return (GStrv)g_ptr_array_steal(paths, NULL);
}

const KerfSyntaxQuery *
kerf_grammar_query(KerfGrammar *grammar, const char *kind, GError **error)
{
    const TSLanguage *language = kerf_grammar_language(grammar, error);
    if (language == NULL)
        return NULL;

    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&grammar->queries_lock);
    LoadedQuery *loaded = g_hash_table_lookup(grammar->queries, kind);
    if (loaded == NULL) {
        g_auto(GStrv) paths = query_paths(grammar, kind);
        loaded = g_new0(LoadedQuery, 1);
        loaded->query = kerf_syntax_query_load(language, (const char **)paths, &loaded->error);
        g_hash_table_insert(grammar->queries, g_strdup(kind), loaded);
    }
    if (loaded->error != NULL)
        g_propagate_error(error, g_error_copy(loaded->error));
    return loaded->query;
}

const GError *
kerf_grammar_known_fault(KerfGrammar *grammar, const char *kind)
{
    g_autoptr(GMutexLocker) language_lock = g_mutex_locker_new(&grammar->language_lock);
    g_autoptr(GMutexLocker) queries_lock = g_mutex_locker_new(&grammar->queries_lock);
    const LoadedQuery *loaded = g_hash_table_lookup(grammar->queries, kind);
    return loaded != NULL ? loaded->error : grammar->error;
}
