/* list.c: the tool that lists one folder. */
#include "list.h"

#include "base/error.h"
#include "base/text.h"
#include "disk.h"
#include "tools.h"

enum { MAX_ENTRIES = 500 };

static const KerfParam params[] = {
    { "path", KERF_PARAM_STRING, KERF_OPTIONAL, NULL, NULL },
    { "offset", KERF_PARAM_INT, KERF_OPTIONAL, NULL, FILES_AT_LEAST(0) },
    { "limit", KERF_PARAM_INT, KERF_OPTIONAL, NULL, FILES_RANGE(1, 500) },
};

/* Appends the entry's line, and returns its fields. */
static cJSON *
show_entry(GString *text, const cJSON *entry)
{
    static const char *const types[] = { "other", "file", "directory", "symlink", "other" };
    FilesKind kind = files_kind(entry);
    const char *name = kerf_json_get_string(entry, "name", "");
    gint64 size = kerf_json_get_int(entry, "size", 0);
    g_autofree char *visible = kerf_text_visible(name, "");
    g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", visible);
    if (kind == FILES_FOLDER)
        g_string_append_c(text, '/');
    else if (kind == FILES_FILE)
        g_string_append_printf(text, " (%" G_GINT64_FORMAT " B)", size);
    else
        g_string_append_printf(text, " (%s)", types[kind]);
    return kerf_json_object("name", kerf_json_string(name), "type", kerf_json_string(types[kind]),
                            "size", kerf_json_int(size), "modified",
                            kerf_json_copy(kerf_json_get(entry, "modified")), NULL);
}

char *
files_list_page(KerfCall *call, const char *path, gint64 offset, gint64 limit, int base,
                GError **error)
{
    g_autoptr(cJSON) entries = files_list(call, path, error);
    if (entries == NULL)
        return NULL;
    gint64 first = offset - base, end = first + MIN(limit, MAX_ENTRIES), total = 0;
    GString *text = g_string_new(NULL);
    cJSON *shown = cJSON_CreateArray();
    KERF_JSON_FOREACH(entry, entries) {
        if (total >= first && total < end)
            cJSON_AddItemToArray(shown, show_entry(text, entry));
        total++;
    }

    g_autofree char *count = kerf_text_count(total, "entry", "entries");
    if (total == 0)
        g_string_append(text, "[The folder is empty.]");
    else if (first >= total)
        g_string_append_printf(text, "[The folder has only %s. Use a smaller offset.]", count);
    else if (end < total)
        g_string_append_printf(text, "\n[%s in all. Continue with offset=%" G_GINT64_FORMAT ".]",
                               count, end + base);
    kerf_call_set_summary(call, "%s", count);
    kerf_call_set_data(call,
                       kerf_json_object("entries", shown, "totalEntries", kerf_json_int(total),
                                        "truncated", kerf_json_bool(end < total), NULL));
    return g_string_free(text, FALSE);
}

static char *
list_run(KerfCall *call, GError **error)
{
    const char *path = kerf_call_get_string(call, "path", "");
    g_autoptr(FilesStat) stat = files_find(call, *path != '\0' ? path : ".", TRUE, error);
    if (stat == NULL)
        return NULL;
    if (stat->kind != FILES_FOLDER) {
        kerf_fail(error, KERF_ERROR_INVALID, "%s is not a folder. Use read_file.", path);
        return NULL;
    }
    return files_list_page(call, stat->given, kerf_call_get_int(call, "offset", 0),
                           kerf_call_get_int(call, "limit", MAX_ENTRIES), 0, error);
}

const KerfTool files_tool_list = {
    .name = "list_file",
    .summary = "List one folder with sizes, including ignored and hidden entries.",
    .effect = KERF_EFFECT_READ,
    .subject = "path",
    FILES_PARAMS(params),
    .run = list_run,
};
