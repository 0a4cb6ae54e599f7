#include "reports.h"

#include "files.h"

void
lsp_reports_keep(LspDocument *document, cJSON *diagnostics)
{
    cJSON_Delete(document->diagnostics);
    document->diagnostics = diagnostics != NULL ? diagnostics : cJSON_CreateArray();
}

gboolean
lsp_reports_are_pulled(const LspServer *server)
{
    return server->pulls || lsp_server_runs(server, LSP_TSSERVER_COMMAND);
}

/* A report without a version is doubted once if the text before was never reported on, since it
 * may be of that. */
char *
lsp_reports_take(LspServer *server, cJSON *params)
{
    g_autofree char *path = lsp_uri_path(server, kerf_json_get_string(params, "uri", ""));
    LspDocument *document = path != NULL ? g_hash_table_lookup(server->documents, path) : NULL;
    if (document == NULL || lsp_reports_are_pulled(server))
        return NULL;
    if (kerf_json_get_int(params, "version", document->version) != document->version)
        return NULL;
    gboolean doubted = document->doubted && !cJSON_IsNumber(kerf_json_get(params, "version"));
    document->doubted = document->unanswered = FALSE;
    if (doubted)
        return NULL;
    lsp_reports_keep(document, kerf_json_steal(params, "diagnostics"));
    return g_steal_pointer(&path);
}

void
lsp_reports_show(KerfCall *call, const char *path)
{
    cJSON_Delete(kerf_call_request(call, "ui.refresh",
                                   kerf_json_object("path", kerf_json_string(path), NULL), NULL));
}
