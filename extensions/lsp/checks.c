/* checks.c: tells the model of errors, when it asks and when it has just made some. */
#include "base/error.h"
#include "diagnostics.h"
#include "hub.h"
#include "place.h"
#include "tools.h"

/* The wait leaves room for kerf's own work within two seconds. */
enum { EDIT_WAIT_MS = 1900, MOST_NEW_ERRORS = 10, MOST_CHECKED = 32 };

static int
by_path(gconstpointer a, gconstpointer b)
{
    return g_strcmp0(((const LspDocument *)a)->path, ((const LspDocument *)b)->path);
}

static char *
check_all(KerfCall *call, GError **error)
{
    g_auto(LspListing) listing = LSP_LISTING(LSP_MOST_LINES);
    g_autoptr(GPtrArray) servers = lsp_hub_servers(call);
    int checked = 0;
    for (guint i = 0; i < servers->len; i++) {
        g_auto(LspUse) use = { 0 };
        if (lsp_server_state(servers->pdata[i]) != LSP_READY)
            continue;
        if (!lsp_use_begin(&use, call, servers->pdata[i], 0, error) ||
            !lsp_documents_sync(&use, error))
            return NULL;
        g_autoptr(GList) open =
            g_list_sort(g_hash_table_get_values(use.server->documents), by_path);
        for (const GList *link = open; link != NULL; link = link->next, checked++) {
            if (!lsp_diagnostics_list(&use, link->data, FALSE, &listing, error))
                return NULL;
        }
    }
    if (checked > 0)
        return lsp_listing_finish(&listing, "No errors or warnings in the files used so far.");
    kerf_fail(error, KERF_ERROR_NOT_FOUND,
              "No language server has a file open yet. Give a file's path.");
    return NULL;
}

static char *
check_one(KerfCall *call, GError **error)
{
    g_auto(LspListing) listing = LSP_LISTING(LSP_MOST_LINES);
    g_auto(LspPlace) place = { 0 };
    return lsp_place_open(&place, call, error) &&
                   lsp_diagnostics_list(&place.use, place.document, FALSE, &listing, error)
               ? lsp_listing_finish(&listing, "No errors or warnings.")
               : NULL;
}

static char *
run_diagnostics(KerfCall *call, GError **error)
{
    gboolean all = g_str_equal(kerf_call_get_string(call, "path", ""), "*");
    return lsp_or_stand_in(call, "lsp_diagnostics", (all ? check_all : check_one)(call, error),
                           error);
}

static const KerfParam params[] = {
    { "path", KERF_PARAM_STRING, KERF_REQUIRED, "A file, or * for all edited or asked about",
      NULL },
};

const KerfTool lsp_tool_diagnostics = {
    "lsp_diagnostics",      "List a file's errors and warnings, from its language server.",
    KERF_EFFECT_READ,       LSP_TOOL(params),
    .run = run_diagnostics,
};

typedef struct {
    LspListing errors;
    gboolean first_look; /* at a file with errors, which may thus be older than the change */
    GString *excuses;
} Findings;

/* Those of the event's files that are this server's to check. */
static GPtrArray *
changed_paths(KerfCall *call, LspServer *server)
{
    GPtrArray *paths = g_ptr_array_new();
    KERF_JSON_FOREACH(file, kerf_call_get(call, "files")) {
        const char *path = kerf_json_get_string(file, "path", "");
        if (paths->len == MOST_CHECKED || lsp_hub_for_file(call, path) != server)
            continue;
        g_autoptr(cJSON) info = lsp_file_admit(call, path, NULL);
        if (g_str_equal(kerf_json_get_string(info, "kind", ""), "file"))
            g_ptr_array_add(paths, (gpointer)path);
    }
    return paths;
}

static gboolean
check_paths(LspUse *use, const GPtrArray *paths, Findings *findings, GError **error)
{
    /* Waiting again for a server that still owes an answer would slow every edit. */
    g_mutex_lock(&use->server->lock);
    if (use->server->late && use->server->fault == NULL)
        use->deadline = 0;
    g_mutex_unlock(&use->server->lock);
    if (!lsp_documents_sync(use, error))
        return FALSE;
    g_autoptr(GPtrArray) documents = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(documents, lsp_document_open(use, paths->pdata[i], NULL));
    for (guint i = 0; i < documents->len; i++) {
        LspDocument *document = documents->pdata[i];
        if (document == NULL)
            continue;
        gboolean first = document->told == NULL;
        int before = findings->errors.count;
        if (!lsp_diagnostics_list(use, document, TRUE, &findings->errors, error))
            return FALSE;
        findings->first_look |= first && findings->errors.count > before;
    }
    return TRUE;
}

static void
check_with(KerfCall *call, LspServer *server, gint64 deadline, Findings *findings)
{
    g_autoptr(GPtrArray) paths = changed_paths(call, server);
    g_auto(LspUse) use = { 0 };
    if (paths->len == 0 || !lsp_use_begin(&use, call, server, deadline, NULL))
        return;
    g_autoptr(GError) error = NULL;
    gboolean failed =
        !check_paths(&use, paths, findings, &error) && error->code != KERF_ERROR_NOT_FOUND;
    if (failed && !server->excused)
        g_string_append_printf(findings->excuses, "\nNot checked for errors. %s", error->message);
    server->excused = failed;
}

char *
lsp_doubt_listings(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) servers = lsp_hub_servers(call);
    for (guint i = 0; i < servers->len; i++)
        g_atomic_int_set(&((LspServer *)servers->pdata[i])->listed, FALSE);
    return NULL;
}

char *
lsp_check_changes(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    if (g_strcmp0(g_getenv("KERF_LSP"), "off") == 0)
        return NULL;
    gint64 deadline = kerf_deadline_in(EDIT_WAIT_MS);
    const cJSON *file = kerf_json_first(kerf_call_get(call, "files"));
    if (file == NULL || file->next != NULL ||
        !g_str_equal(kerf_json_get_string(file, "status", ""), "modified"))
        lsp_doubt_listings(call, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    Findings findings = { LSP_LISTING(MOST_NEW_ERRORS + 1), .excuses = text };
    g_autoptr(GPtrArray) servers = lsp_hub_servers(call);
    for (guint i = 0; i < servers->len; i++) {
        if (kerf_json_get_bool(lsp_server_setup(servers->pdata[i]), "injects", FALSE))
            check_with(call, servers->pdata[i], deadline, &findings);
    }
    g_autofree char *errors = lsp_listing_finish(&findings.errors, NULL);
    lsp_listing_clear(&findings.errors);
    if (errors != NULL) {
        g_string_prepend(text, errors);
        g_string_prepend(text, findings.first_look ? "Errors (some may predate this change):\n"
                                                   : "New errors:\n");
    }
    kerf_call_answer(call, "appendText", kerf_json_string(g_strchug(text->str)));
    return NULL;
}
