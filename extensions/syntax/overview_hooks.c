/* What syntax trees add to edits and to the browser. */
#include "base/json.h"
#include "errors.h"
#include "lines.h"
#include "overview.h"
#include "symbols_index.h"
#include "syntax/catalog.h"

/* Later errors mostly follow from the first. */
enum { MAX_WARNINGS_OF_FILE = 3, MAX_WARNINGS = 10 };

static char *
warn_of_errors(KerfCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    guint count = 0;
    KERF_JSON_FOREACH(change, kerf_call_get(call, "changes")) {
        const char *path = kerf_json_get_string(change, "path", "");
        const char *after = kerf_json_get_string(change, "after", NULL);
        if (after == NULL || count == MAX_WARNINGS || kerf_call_cancelled(call))
            continue;
        g_autoptr(GArray) faults =
            syntax_errors_added(path, kerf_json_get_string(change, "before", ""), after);
        for (guint i = 0;
             faults != NULL && i < MIN(faults->len, MAX_WARNINGS_OF_FILE) && count < MAX_WARNINGS;
             i++, count++) {
            const SyntaxFault *fault = &g_array_index(faults, SyntaxFault, i);
            syntax_append_line(out, "%s:%u: this edit adds a syntax error: %s", path, fault->line,
                               fault->message);
        }
    }
    if (count > 0)
        kerf_call_answer(call, "appendText", kerf_json_string(g_strchomp(out->str)));
    return NULL;
}

static char *
describe(KerfCall *call, G_GNUC_UNUSED GError **error)
{
    const char *path = kerf_call_get_string(call, "path", "");
    g_autoptr(GString) text = syntax_read_unasked(call, path, NULL);
    if (text == NULL || text->len > SYNTAX_MAX_INDEXED_BYTES)
        return NULL;
    g_autoptr(SyntaxOutline) outline = syntax_outline_new(
        kerf_syntax_find(path, text->str, text->len, "tags"), text->str, text->len);
    if (outline == NULL)
        return NULL;
    cJSON *symbols = cJSON_CreateArray();
    for (guint i = 0; i < outline->n_symbols; i++) {
        const SyntaxSymbol *symbol = &outline->symbols[i];
        cJSON_AddItemToArray(
            symbols,
            kerf_json_object("name", kerf_json_string(SYNTAX_NAME(outline, symbol)), "kind",
                             kerf_json_string(symbol->kind), "line", kerf_json_int(symbol->line),
                             "depth", kerf_json_int(symbol->depth), NULL));
    }
    kerf_call_answer(call, "symbols", symbols);
    return NULL;
}

void
syntax_overview_add_hooks(const KerfHost *host, KerfHostPlugin *plugin)
{
    static const KerfHook hooks[] = {
        { "changes:before", warn_of_errors, NULL },
        { "file:describe", describe, NULL },
        { "syntax.standin", syntax_standin, NULL },
        { NULL, NULL, NULL },
    };
    kerf_hooks_add(host, plugin, hooks);
}
