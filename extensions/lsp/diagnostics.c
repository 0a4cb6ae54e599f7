#include "diagnostics.h"

#include "hub.h"
#include "reports.h"

enum { ERROR = 1, WARNING, HINT = 4, MOST_DIAGNOSTICS = 1000 };

static const char *const severities[] = { [ERROR] = "error", [WARNING] = "warning" };

/* NULL for hints and the like. */
static const char *
severity_of(const cJSON *diagnostic)
{
    gint64 severity = kerf_json_get_int(diagnostic, "severity", ERROR);
    return severity == ERROR || severity == WARNING ? severities[severity] : NULL;
}

static cJSON *
from_tsserver_position(const cJSON *position)
{
    return kerf_json_object("line", kerf_json_int(kerf_json_get_int(position, "line", 1) - 1),
                            "character",
                            kerf_json_int(kerf_json_get_int(position, "offset", 1) - 1), NULL);
}

static cJSON *
from_tsserver(const cJSON *found)
{
    const char *category = kerf_json_get_string(found, "category", "");
    cJSON *diagnostic = kerf_json_pick(found, "code", NULL);
    kerf_json_set(diagnostic, "message", kerf_json_copy(kerf_json_get(found, "text")));
    kerf_json_set(diagnostic, "severity",
                  kerf_json_int(g_str_equal(category, "error")     ? ERROR
                                : g_str_equal(category, "warning") ? WARNING
                                                                   : HINT));
    kerf_json_set(diagnostic, "range",
                  kerf_json_object("start", from_tsserver_position(kerf_json_get(found, "start")),
                                   "end", from_tsserver_position(kerf_json_get(found, "end")),
                                   NULL));
    return diagnostic;
}

/* typescript-language-server publishes in parts, with no version, and not at all if a file stays
 * clean. The program behind it can be asked. */
static cJSON *
ask_tsserver(LspUse *use, const LspDocument *document, GError **error)
{
    static const char *const kinds[] = { "syntacticDiagnosticsSync", "semanticDiagnosticsSync" };
    g_autoptr(cJSON) all = cJSON_CreateArray();
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        cJSON *arguments = kerf_json_strv((const char *const[]){ kinds[i], NULL });
        cJSON_AddItemToArray(arguments,
                             kerf_json_object("file", lsp_uri(use->server, document->path), NULL));
        g_autoptr(cJSON) response =
            lsp_use_request(use, "workspace/executeCommand",
                            kerf_json_object("command", kerf_json_string(LSP_TSSERVER_COMMAND),
                                             "arguments", arguments, NULL),
                            error);
        if (response == NULL)
            return NULL;
        KERF_JSON_FOREACH(found, kerf_json_get(response, "body"))
            cJSON_AddItemToArray(all, from_tsserver(found));
    }
    return kerf_json_object("items", g_steal_pointer(&all), NULL);
}

/* A server may offer to be asked only after it has started. */
static gboolean
has_reported(const LspServer *server, gconstpointer document)
{
    return lsp_reports_are_pulled(server) || !((const LspDocument *)document)->unanswered;
}

/* The text is sent again if other files have changed since, or if the only report was doubted. */
gboolean
lsp_diagnostics_await(LspUse *use, LspDocument *document, GError **error)
{
    LspServer *server = use->server;
    for (gboolean waited = FALSE;; waited = TRUE) {
        g_mutex_lock(&server->lock);
        gboolean doubted = !document->unanswered && document->diagnostics == NULL;
        gboolean again =
            !lsp_reports_are_pulled(server) && (doubted || document->epoch != server->epoch);
        g_mutex_unlock(&server->lock);
        if (again)
            lsp_document_resend(use, document);
        else if (waited)
            return TRUE;
        if (!lsp_use_await(use, has_reported, document, error))
            return FALSE;
    }
}

cJSON *
lsp_diagnostics_get(LspUse *use, LspDocument *document, GError **error)
{
    LspServer *server = use->server;
    if (!lsp_diagnostics_await(use, document, error))
        return NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    if (!lsp_reports_are_pulled(server))
        return kerf_json_copy(document->diagnostics);
    gboolean pulls = server->pulls;
    g_clear_pointer(&locker, g_mutex_locker_free);
    g_autoptr(cJSON) report = pulls ? lsp_use_request(use, "textDocument/diagnostic",
                                                      lsp_document_params(use, document), error)
                                    : ask_tsserver(use, document, error);
    if (report == NULL)
        return NULL;
    g_mutex_lock(&server->lock);
    lsp_reports_keep(document, kerf_json_steal(report, "items"));
    g_mutex_unlock(&server->lock);
    lsp_reports_show(use->call, document->path);
    return kerf_json_copy(document->diagnostics);
}

/* Strikes each of `found` that matches one of `told` in `key` from both. */
static void
strike_known(GPtrArray *found, cJSON *told, const char *key)
{
    for (guint i = 0; i < found->len; i++) {
        const char *value = kerf_json_get_string(found->pdata[i], key, NULL);
        KERF_JSON_FOREACH(known, value != NULL ? told : NULL) {
            if (g_strcmp0(value, kerf_json_get_string(known, key, NULL)) == 0) {
                cJSON_Delete(cJSON_DetachItemViaPointer(told, known));
                found->pdata[i] = NULL;
                break;
            }
        }
    }
}

gboolean
lsp_diagnostics_list(LspUse *use, LspDocument *document, gboolean only_new, LspListing *listing,
                     GError **error)
{
    g_autoptr(cJSON) diagnostics = lsp_diagnostics_get(use, document, error);
    if (diagnostics == NULL)
        return FALSE;
    g_autoptr(cJSON) told = document->told;
    document->told = cJSON_CreateArray();
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    KERF_JSON_FOREACH(diagnostic, diagnostics) {
        const char *severity = severity_of(diagnostic);
        if (severity == NULL || (only_new && severity != severities[ERROR]) ||
            found->len == MOST_DIAGNOSTICS)
            continue;
        g_autofree char *line = lsp_text_excerpt(document->text, lsp_start_of(diagnostic));
        const char *message = kerf_json_get_string(diagnostic, "message", "");
        kerf_json_set(diagnostic, "said", kerf_json_printf("%s: %s", severity, message));
        kerf_json_set(diagnostic, "saidAt",
                      kerf_json_printf("%s: %s\n%s", severity, message, line));
        cJSON_AddItemToArray(document->told, kerf_json_pick(diagnostic, "said", "saidAt", NULL));
        g_ptr_array_add(found, diagnostic);
    }
    /* Lines move, so an error is known by its words, and among its like by its line's text. */
    strike_known(found, only_new ? told : NULL, "saidAt");
    strike_known(found, only_new ? told : NULL, "said");
    for (guint i = 0; i < found->len; i++) {
        if (found->pdata[i] != NULL)
            lsp_listing_add_place(listing, document->path, document->text,
                                  lsp_start_of(found->pdata[i]),
                                  kerf_json_get_string(found->pdata[i], "said", ""));
    }
    return TRUE;
}

char *
lsp_diagnostics_describe(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(cJSON) info = lsp_file_admit(call, kerf_call_get_string(call, "path", ""), NULL);
    const char *path = kerf_json_get_string(info, "path", "");
    LspServer *server = lsp_hub_for_file(call, path);
    if (server == NULL)
        return NULL;
    g_autofree char *stamp = lsp_file_stamp(call, server, path);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    const LspDocument *document = g_hash_table_lookup(server->documents, path);
    if (document == NULL || g_strcmp0(document->stamp, stamp) != 0)
        return NULL;
    cJSON *all = cJSON_CreateArray();
    KERF_JSON_FOREACH(diagnostic, document->diagnostics) {
        const cJSON *start = lsp_start_of(diagnostic);
        if (severity_of(diagnostic) == NULL)
            continue;
        cJSON *entry = kerf_json_pick(diagnostic, "message", NULL);
        kerf_json_set(entry, "line", kerf_json_int(lsp_line_of(start)));
        kerf_json_set(entry, "character", kerf_json_int(lsp_text_character(document->text, start)));
        kerf_json_set(entry, "severity", kerf_json_string(severity_of(diagnostic)));
        cJSON_AddItemToArray(all, entry);
    }
    kerf_call_answer(call, "diagnostics", all);
    return NULL;
}
