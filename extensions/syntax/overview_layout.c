/* The head of an overview: the folder's own files, its manifests and its subfolders. */
#include "base/json.h"
#include "base/text.h"
#include "lines.h"
#include "overview.h"
#include "symbols_index.h"

#include <string.h>

enum { MAX_FOLDERS = 30, MAX_LIST = 300, MAX_FACT = 100 };

/* The groups of each match of `facts` are listed. */
static const struct {
    const char *name, *facts;
} manifests[] = {
    { "package.json", NULL },
    { "composer.json", NULL },
    { "pyproject.toml", "^(?:name|description|requires-python) *= *\"(.*)\"|^\\[(tool\\.\\w+)\\]" },
    { "Cargo.toml", "^(?:name|description) *= *\"(.*)\"|^\\[(workspace)\\]|^(edition.*\")" },
    { "go.mod", "^(module \\S+|go \\S+)|^(?:\\t|require )(\\S+) v\\S+\\r?$" },
    { "requirements.txt", "^(\\w[\\w.-]*)" },
    { "Gemfile", "^\\s*gem ['\"]([\\w-]+)" },
    { "pom.xml", "<artifactId>(.*?)<" },
    { "CMakeLists.txt", "(?i)^\\s*(?:(project\\s*\\([^)\\r\\n]*\\)?)|find_package\\s*\\((\\w+))" },
    { "Makefile", "^([a-z][\\w-]*) *:(?!=)" },
};

static void
add_item(GString *list, const char *bytes)
{
    if (*bytes == '\0' || g_str_has_suffix(list->str, ", …"))
        return;
    g_autofree char *text = kerf_text_from_bytes(bytes, strlen(bytes));
    g_autofree char *item = kerf_text_headline(text, MAX_FACT);
    g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "",
                           list->len > MAX_LIST ? "…" : item);
}

static void
add_json_facts(GString *list, const char *text)
{
    g_autoptr(cJSON) manifest = kerf_json_parse(text, -1, NULL);
    add_item(list, kerf_json_get_string(manifest, "name", ""));
    add_item(list, kerf_json_get_string(manifest, "description", ""));
    for (const char *const *key = (const char *[]){ "scripts", "dependencies", "require", NULL };
         *key != NULL; key++) {
        g_autoptr(GString) names = g_string_new(NULL);
        KERF_JSON_FOREACH(member, kerf_json_get(manifest, *key))
            add_item(names, member->string != NULL ? member->string : "");
        if (names->len > 0)
            g_string_append_printf(list, "%s%s: %s", list->len > 0 ? "; " : "", *key, names->str);
    }
}

static void
add_matches(GString *list, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *fact = g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
        add_item(list, fact);
    }
}

static void
add_manifest(KerfCall *call, GString *out, const char *folder, const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(manifests); i++) {
        if (g_ascii_strcasecmp(name, manifests[i].name) != 0)
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GString) file = syntax_read_unasked(call, path, NULL);
        const char *text =
            file != NULL ? file->str + kerf_text_bom_length(file->str, file->len) : "";
        g_autoptr(GString) facts = g_string_new(NULL);
        if (manifests[i].facts != NULL)
            add_matches(facts, manifests[i].facts, text);
        else
            add_json_facts(facts, text);
        if (facts->len > 0)
            syntax_append_line(out, "%s: %s", name, facts->str);
    }
}

static void
add_top(KerfCall *call, GString *out, const char *path, GHashTable *counts, gsize room)
{
    g_autoptr(cJSON) entries = kerf_call_request(
        call, "fs.list", kerf_json_object("path", kerf_json_string(path), NULL), NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    KERF_JSON_FOREACH(entry, entries) {
        const char *name = kerf_json_get_string(entry, "name", ".");
        gsize length = out->len;
        add_manifest(call, out, path, name);
        if (out->len > room)
            g_string_truncate(out, length);
        gboolean is_folder = g_str_equal(kerf_json_get_string(entry, "kind", ""), "folder");
        g_autofree char *shown = g_strconcat(name, is_folder ? "/" : "", NULL);
        if (*name != '.' && !g_hash_table_contains(counts, name))
            add_item(names, shown);
    }
    if (names->len > 0 && out->len + names->len <= room)
        syntax_append_line(out, "At the top: %s", names->str);
}

/* A folder is never before the one that holds it. */
static int
compare_sizes(gconstpointer a, gconstpointer b, gpointer counts)
{
    const char *left = *(char *const *)a, *right = *(char *const *)b;
    int order = GPOINTER_TO_INT(g_hash_table_lookup(counts, right)) -
                GPOINTER_TO_INT(g_hash_table_lookup(counts, left));
    return order != 0 ? order : strcmp(left, right);
}

/* Puts a folder straight before what it holds. */
static int
compare_places(const void *a, const void *b)
{
    g_autofree char *left = g_strdup(*(char *const *)a), *right = g_strdup(*(char *const *)b);
    return strcmp(g_strdelimit(left, "/", '\1'), g_strdelimit(right, "/", '\1'));
}

static void
add_folders(GString *out, GHashTable *counts, gsize room)
{
    guint total, shown = 0;
    g_autofree gpointer *folders = g_hash_table_get_keys_as_array(counts, &total);
    qsort_r(folders, total, sizeof *folders, compare_sizes, counts);
    for (gsize used = out->len; shown < MIN(total, MAX_FOLDERS); shown++) {
        used += strlen(folders[shown]) + strlen("/ 1000\n");
        if (used > room)
            break;
    }
    qsort(folders, shown, sizeof *folders, compare_places);
    if (shown == total && total > 0)
        syntax_append_line(out, "Folders, with their source files:");
    else if (shown > 0)
        syntax_append_line(out, "The largest %u of %u folders, with their source files:", shown,
                           total);
    for (guint i = 0; i < shown; i++) {
        const char *name = folders[i];
        int indent = 2;
        for (const char *slash; (slash = strchr(name, '/')) != NULL; name = slash + 1)
            indent += 2;
        syntax_append_line(out, "%*s%s/ %d", indent, "", name,
                           GPOINTER_TO_INT(g_hash_table_lookup(counts, folders[i])));
    }
}

void
syntax_overview_layout(KerfCall *call, GString *out, const char *path, const GPtrArray *files,
                       guint depth, gsize room)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->len; i++) {
        const char *file = ((const SyntaxIndexed *)files->pdata[i])->path;
        file += g_str_has_prefix(file, path) && !g_str_equal(path, ".") ? strlen(path) : 0;
        file += *file == '/';
        const char *slash = strchr(file, '/');
        for (guint level = 0; level < depth && slash != NULL;
             level++, slash = strchr(slash + 1, '/')) {
            char *folder = g_strndup(file, slash - file);
            int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, folder));
            g_hash_table_insert(counts, folder, GINT_TO_POINTER(count + 1));
        }
    }
    add_top(call, out, path, counts, room * 2 / 3);
    add_folders(out, counts, room);
}
