#include "documents.h"

#include "reader.h"
#include "reports.h"

enum { MOST_OPEN = 64 };

static void
free_document(gpointer data)
{
    LspDocument *document = data;
    g_free(document->path);
    g_free(document->stamp);
    lsp_text_unref(document->text);
    cJSON_Delete(document->diagnostics);
    cJSON_Delete(document->told);
    g_free(document);
}

GHashTable *
lsp_documents_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_document);
}

cJSON *
lsp_document_params(const LspUse *use, const LspDocument *document)
{
    return kerf_json_object(
        "textDocument", kerf_json_object("uri", lsp_uri(use->server, document->path), NULL), NULL);
}

static void
send_text(LspUse *use, LspDocument *document, LspText *text)
{
    LspServer *server = use->server;
    gboolean opens = document->version == 0, others_changed = document->epoch != server->epoch;
    g_autoptr(LspText) old = document->text;
    g_mutex_lock(&server->lock);
    g_autoptr(cJSON) outdated = g_steal_pointer(&document->diagnostics);
    document->text = lsp_text_ref(text);
    document->version = ++server->serial;
    document->epoch = server->epoch += old != text;
    document->doubted = document->unanswered;
    document->unanswered = TRUE;
    g_mutex_unlock(&server->lock);
    if (kerf_json_first(outdated) != NULL)
        lsp_reports_show(use->call, document->path);

    cJSON *params = lsp_document_params(use, document);
    cJSON *item = kerf_json_get(params, "textDocument"), *content = item;
    kerf_json_set(item, "version", kerf_json_int(document->version));
    if (opens) {
        const char *language = lsp_setup_language(lsp_server_setup(server), document->path);
        kerf_json_set(item, "languageId", kerf_json_string(language));
    } else {
        content = cJSON_CreateObject();
        cJSON_AddItemToArray(cJSON_AddArrayToObject(params, "contentChanges"), content);
        /* Or clangd would wait for more typing, and use the headers as they were. */
        kerf_json_set(params, "wantDiagnostics", cJSON_CreateTrue());
        kerf_json_set(params, "forceRebuild", kerf_json_bool(others_changed || old == text));
    }
    kerf_json_set(content, "text",
                  kerf_json_string(text->counts_bom ? text->bytes->str : text->body));
    lsp_use_notify(use, opens ? "textDocument/didOpen" : "textDocument/didChange", params);
}

void
lsp_document_resend(LspUse *use, LspDocument *document)
{
    send_text(use, document, document->text);
}

static void
set_source(LspUse *use, LspDocument *document, const char *stamp)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&use->server->lock);
    g_free(document->stamp);
    document->stamp = g_strdup(stamp);
}

void
lsp_document_suppose(LspUse *use, LspDocument *document, LspText *text)
{
    set_source(use, document, NULL);
    send_text(use, document, text);
}

static gboolean
is_current(const LspUse *use, const LspDocument *document)
{
    g_autofree char *stamp = lsp_file_stamp(use->call, use->server, document->path);
    return g_strcmp0(document->stamp, stamp) == 0;
}

LspDocument *
lsp_document_open(LspUse *use, const char *path, GError **error)
{
    LspServer *server = use->server;
    g_autoptr(cJSON) info = lsp_file_admit(use->call, path, error);
    if (info == NULL)
        return NULL;
    const char *real = kerf_json_get_string(info, "path", "");
    g_autofree char *stamp = lsp_file_stamp(use->call, server, real);
    g_autoptr(LspText) text = lsp_file_read(use, info, error);
    if (text == NULL)
        return NULL;
    LspDocument *document = g_hash_table_lookup(server->documents, real);
    if (document == NULL) {
        document = g_new(LspDocument, 1);
        *document = (LspDocument){ g_strdup(real), .text = lsp_text_ref(text) };
        g_mutex_lock(&server->lock);
        g_hash_table_insert(server->documents, document->path, document);
        g_mutex_unlock(&server->lock);
        send_text(use, document, text);
    } else if (!g_string_equal(text->bytes, document->text->bytes)) {
        send_text(use, document, text);
        /* Some servers check only what is saved. */
        const cJSON *save =
            kerf_json_get(kerf_json_get(server->capabilities, "textDocumentSync"), "save");
        if (cJSON_IsTrue(save) || cJSON_IsObject(save))
            lsp_use_notify(use, "textDocument/didSave", lsp_document_params(use, document));
    }
    set_source(use, document, stamp);
    document->used = ++server->serial;
    return document;
}

static void
close_document(LspUse *use, LspDocument *document)
{
    g_autofree char *path = g_strdup(document->path);
    lsp_use_notify(use, "textDocument/didClose", lsp_document_params(use, document));
    g_mutex_lock(&use->server->lock);
    g_hash_table_remove(use->server->documents, path);
    g_mutex_unlock(&use->server->lock);
    lsp_reports_show(use->call, path);
}

static gboolean
is_ready(const LspServer *server, gconstpointer data G_GNUC_UNUSED)
{
    return server->state == LSP_READY;
}

static int
latest_first(gconstpointer a, gconstpointer b)
{
    return ((const LspDocument *)a)->used > ((const LspDocument *)b)->used ? -1 : 1;
}

gboolean
lsp_documents_sync(LspUse *use, GError **error)
{
    if (!lsp_use_start(use, error))
        return FALSE;
    /* The first listing is only to compare with, and is made while the server starts. */
    gboolean first = use->server->stamps == NULL;
    if (first)
        lsp_files_announce(use);
    if (!lsp_use_await(use, is_ready, NULL, error))
        return FALSE;
    g_autoptr(GList) open =
        g_list_sort(g_hash_table_get_values(use->server->documents), latest_first);
    int kept = 0;
    for (const GList *link = open; link != NULL; link = link->next) {
        LspDocument *document = link->data;
        g_autoptr(cJSON) info = lsp_file_admit(use->call, document->path, NULL);
        if (++kept > MOST_OPEN) {
            close_document(use, document);
        } else if ((info == NULL || !is_current(use, document)) &&
                   lsp_document_open(use, document->path, NULL) != document) {
            close_document(use, document);
            use->server->epoch++;
        }
    }
    /* Last, so that the server checks what it was just sent while the files are listed. */
    gboolean listed = g_atomic_int_exchange(&use->server->listed, TRUE);
    if (!first && !(listed && use->hurried))
        lsp_files_announce(use);
    return TRUE;
}

LspText *
lsp_documents_text(LspUse *use, const char *path, GError **error)
{
    const LspDocument *document = g_hash_table_lookup(use->server->documents, path);
    if (document != NULL)
        return lsp_text_ref(document->text);
    g_autoptr(cJSON) info = lsp_file_admit(use->call, path, error);
    return info != NULL ? lsp_file_read(use, info, error) : NULL;
}
