/* overview.c: the tool that maps a repository. */
#include "overview.h"

#include "base/json.h"
#include "base/text.h"
#include "lines.h"
#include "overview_rank.h"

#include <string.h>

enum { DEFAULT_DEPTH = 3, DEFAULT_TOKENS = 2500, TOKEN_BYTES = 4, HEADING_BYTES = 80 };

static const KerfParam params[] = {
    { "path", KERF_PARAM_STRING, KERF_OPTIONAL, NULL, NULL },
    { "depth", KERF_PARAM_INT, KERF_OPTIONAL, "Of the folder tree. Default 3",
      "{\"minimum\":0,\"maximum\":10}" },
    { "max_tokens", KERF_PARAM_INT, KERF_OPTIONAL, "Default 2500",
      "{\"minimum\":200,\"maximum\":20000}" },
    { "focus", KERF_PARAM_ARRAY, KERF_OPTIONAL,
      "Files, folders or symbols to put first, followed by what they use",
      "{\"items\":{\"type\":\"string\"},\"maxItems\":50}" },
};

/* A file in the map. */
typedef struct {
    const SyntaxIndexed *file;
    GHashTable *shown; /* its symbols */
} Section;

static void
clear_section(gpointer section)
{
    g_hash_table_unref(((Section *)section)->shown);
}

/* Adds a symbol with those around it, if they fit in what is left. */
static gboolean
choose(GArray *sections, const SyntaxRanked *ranked, gssize *bytes, gssize *lines)
{
    guint at = 0;
    while (at < sections->len && g_array_index(sections, Section, at).file != ranked->file)
        at++;
    GHashTable *shown = at < sections->len ? g_array_index(sections, Section, at).shown : NULL;
    const SyntaxOutline *outline = ranked->file->outline;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    if (shown == NULL)
        syntax_append_line(text, "%s", ranked->file->path);
    for (const SyntaxSymbol *symbol = ranked->symbol;
         symbol != NULL && (shown == NULL || !g_hash_table_contains(shown, symbol));
         symbol = symbol->depth > 0 ? &outline->symbols[symbol->parent] : NULL) {
        syntax_append_symbol(text, outline, symbol);
        g_ptr_array_add(added, (gpointer)symbol);
    }
    *bytes -= text->len;
    *lines -= syntax_count_lines(text);
    if (*bytes < 0 || *lines < 0)
        return FALSE;
    if (shown == NULL) {
        shown = g_hash_table_new(NULL, NULL);
        g_array_append_vals(sections, &(Section){ ranked->file, shown }, 1);
    }
    for (guint i = 0; i < added->len; i++)
        g_hash_table_add(shown, added->pdata[i]);
    return TRUE;
}

/* Returns how many of `ranked` fit. */
static guint
append_map(GString *out, const GArray *ranked, gsize room)
{
    g_autoptr(GArray) sections = g_array_new(FALSE, FALSE, sizeof(Section));
    g_array_set_clear_func(sections, clear_section);
    gssize bytes = (gssize)room - (gssize)out->len - HEADING_BYTES;
    gssize lines = SYNTAX_MAX_LINES - (gssize)syntax_count_lines(out) - 1;
    guint count = 0;
    while (count < ranked->len &&
           choose(sections, &g_array_index(ranked, SyntaxRanked, count), &bytes, &lines))
        count++;

    if (ranked->len == 0)
        syntax_append_line(out, "No symbols were found. Use tree and grep.");
    else
        syntax_append_line(out, "%u of %u symbols, most used first, as line: signature", count,
                           ranked->len);
    for (guint i = 0; i < sections->len; i++) {
        const Section *section = &g_array_index(sections, Section, i);
        const SyntaxOutline *outline = section->file->outline;
        syntax_append_line(out, "%s", section->file->path);
        for (guint s = 0; s < outline->n_symbols; s++) {
            if (g_hash_table_contains(section->shown, &outline->symbols[s]))
                syntax_append_symbol(out, outline, &outline->symbols[s]);
        }
    }
    return count;
}

static cJSON *
stat_of(KerfCall *call, const char *path)
{
    return kerf_call_request(call, "fs.stat",
                             kerf_json_object("path", kerf_json_string(path), NULL), NULL);
}

static GArray *
rank(KerfCall *call, GString *out, const GPtrArray *files)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    KERF_JSON_FOREACH(wanted, kerf_call_get(call, "focus")) {
        g_autoptr(cJSON) stat =
            strchr(wanted->valuestring, '/') != NULL ? stat_of(call, wanted->valuestring) : NULL;
        g_strv_builder_add(builder, kerf_json_get_string(stat, "path", wanted->valuestring));
    }
    g_auto(GStrv) focus = g_strv_builder_end(builder);
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    GArray *ranked = syntax_rank(files, focus, unknown);
    if (unknown->len > 0) {
        g_ptr_array_add(unknown, NULL);
        g_autofree char *names = g_strjoinv(", ", (char **)unknown->pdata);
        g_autofree char *brief = kerf_text_headline(names, HEADING_BYTES);
        syntax_append_line(out, "Not found, so not in focus: %s", brief);
    }
    return ranked;
}

static char *
overview_run(KerfCall *call, GError **error)
{
    const char *path = kerf_call_get_string(call, "path", ".");
    SyntaxIndexCounts counts;
    g_autoptr(GPtrArray) files = syntax_index(call, path, &counts, error);
    if (files == NULL)
        return NULL;

    gsize room = kerf_call_get_int(call, "max_tokens", DEFAULT_TOKENS) * TOKEN_BYTES;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(cJSON) stat = stat_of(call, *path != '\0' ? path : ".");
    if (g_str_equal(kerf_json_get_string(stat, "kind", ""), "folder"))
        syntax_overview_layout(call, out, kerf_json_get_string(stat, "path", "."), files,
                               kerf_call_get_int(call, "depth", DEFAULT_DEPTH), room / 3);
    if (counts.skipped > 0)
        syntax_append_line(out, "Files left out, as unreadable or over 1 MB: %u", counts.skipped);
    g_autoptr(GArray) ranked = rank(call, out, files);
    guint shown = append_map(out, ranked, room);

    g_autofree char *summary = kerf_text_count(files->len, "file", "files");
    kerf_call_set_summary(call, "%s", summary);
    kerf_call_set_data(call, kerf_json_object("files", kerf_json_int(files->len), "parsed",
                                              kerf_json_int(counts.parsed), "symbols",
                                              kerf_json_int(ranked->len), "shown",
                                              kerf_json_int(shown), NULL));
    return g_strchomp(g_string_free(g_steal_pointer(&out), FALSE));
}

const KerfTool syntax_tool_overview = {
    .name = "code_overview",
    .summary =
        "Map a codebase: its folders, manifests, and most used symbols with their signatures.",
    .effect = KERF_EFFECT_READ,
    .on_demand = TRUE,
    .subject = "path",
    .params = params,
    .n_params = G_N_ELEMENTS(params),
    .run = overview_run,
};
