#include "draft.h"

#include "base/error.h"
#include "base/paths.h"
#include "listing.h"

#include <string.h>

struct LspDraft {
    LspUse *use;
    cJSON *changes;
    GHashTable *texts; /* by path, as the changes so far leave them */
    cJSON *edited;     /* by path, {name, edits}: what the server first called it, and asked */
    gboolean outdated; /* the server has since been shown a file that it edits */
};

LspDraft *
lsp_draft_new(LspUse *use)
{
    LspDraft draft = { use, cJSON_CreateArray(),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                             (GDestroyNotify)lsp_text_unref),
                       cJSON_CreateObject(), FALSE };
    return g_memdup2(&draft, sizeof draft);
}

void
lsp_draft_free(LspDraft *draft)
{
    cJSON_Delete(draft->changes);
    cJSON_Delete(draft->edited);
    g_hash_table_unref(draft->texts);
    g_free(draft);
}

/* With links resolved. */
static char *
path_of(const LspDraft *draft, const char *uri, GError **error)
{
    g_autofree char *path = lsp_uri_path(draft->use->server, uri != NULL ? uri : "");
    if (path == NULL)
        kerf_fail(error, KERF_ERROR_INVALID, "The server would change what is not a file.");
    g_autoptr(cJSON) admitted = path != NULL ? lsp_file_admit(draft->use->call, path, error) : NULL;
    return g_strdup(kerf_json_get_string(admitted, "path", NULL));
}

/* Moving or deleting a link must not befall the file that it leads to. */
static char *
operand(const LspDraft *draft, const cJSON *operation, const char *key, GError **error)
{
    const char *uri = kerf_json_get_string(operation, key, "");
    g_autofree char *path = path_of(draft, uri, error),
                    *name = lsp_uri_path(draft->use->server, uri);
    if (path == NULL || g_str_equal(path, name))
        return g_steal_pointer(&path);
    kerf_fail(error, KERF_ERROR_INVALID,
              "The server would create, move or delete %s, which leads to %s.", name, path);
    return NULL;
}

/* What is now at `path`, found by following the draft's changes backwards. */
static LspText *
text_before(const LspDraft *draft, const char *path, GError **error)
{
    g_autofree char *name = g_strdup(path);
    const cJSON *first = draft->changes->child;
    for (const cJSON *change = first != NULL ? first->prev : NULL; change != NULL;
         change = change != first ? change->prev : NULL) {
        const char *from = kerf_json_get_string(change, "path", "");
        const char *to = kerf_json_get_string(change, "to", NULL);
        if (kerf_json_get(change, "base64") != NULL && g_str_equal(from, name))
            return lsp_text_ref(g_hash_table_lookup(draft->texts, name));
        if (to != NULL && kerf_path_is_within(name, to)) {
            g_autofree char *later = name;
            name = g_strconcat(from, later + strlen(to), NULL);
        }
    }
    return lsp_documents_text(draft->use, name, error);
}

static cJSON *
add_change(LspDraft *draft, const char *op, const char *path, const LspText *base)
{
    g_autofree char *hash =
        base != NULL ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, base->bytes->str, -1)
                     : NULL;
    cJSON *change = kerf_json_object("op", kerf_json_string(op), "path", kerf_json_string(path),
                                     "expect", kerf_json_string(hash), NULL);
    cJSON_AddItemToArray(draft->changes, change);
    return change;
}

/* Takes `text`. */
static cJSON *
add_write(LspDraft *draft, const char *path, const LspText *base, LspText *text)
{
    g_autofree char *base64 = g_base64_encode((const guchar *)text->bytes->str, text->bytes->len);
    cJSON *change = add_change(draft, "write", path, base);
    kerf_json_set(change, "base64", kerf_json_string(base64));
    g_hash_table_insert(draft->texts, g_strdup(path), text);
    return change;
}

/* For a file that is not open, the server may have an older text. And those that read a file
 * themselves differ on whether its BOM takes up a column. */
static gboolean
must_be_shown(const LspUse *use, const char *path, const LspText *text, const cJSON *edits)
{
    LspServer *server = use->server;
    if (g_hash_table_contains(server->documents, path) ||
        lsp_setup_language(lsp_server_setup(server), path) == NULL)
        return FALSE;
    KERF_JSON_FOREACH(edit, text->body != text->bytes->str ? edits : NULL) {
        if (lsp_line_of(lsp_start_of(edit)) == 1)
            return TRUE;
    }
    return !lsp_file_is_announced(use, path);
}

static gboolean
add_edits(LspDraft *draft, const char *uri, const cJSON *edits, GError **error)
{
    g_autofree char *path = path_of(draft, uri, error);
    if (path == NULL)
        return FALSE;
    /* A server takes a link for a second file, and edits both. */
    g_autofree char *name = lsp_uri_path(draft->use->server, uri);
    const cJSON *first = kerf_json_get(draft->edited, path);
    if (first == NULL)
        kerf_json_set(
            draft->edited, path,
            kerf_json_object("name", kerf_json_string(name), "edits", kerf_json_copy(edits), NULL));
    else if (!g_str_equal(kerf_json_get_string(first, "name", ""), name))
        return cJSON_Compare(kerf_json_get(first, "edits"), edits, TRUE) ||
               kerf_fail(error, KERF_ERROR_INVALID,
                         "The server would edit %s in two ways, through a link.", path);

    g_autoptr(LspText) base = text_before(draft, path, error);
    if (base == NULL)
        return FALSE;
    if (must_be_shown(draft->use, path, base, edits) &&
        lsp_document_open(draft->use, path, NULL) != NULL)
        draft->outdated = TRUE;
    if (lsp_text_has_odd_break(base))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "%s holds a lone CR, U+2028 or U+2029. Servers differ on whether that "
                         "ends a line, so edit it another way.",
                         path);
    LspText *edited = lsp_text_edit(base, edits);
    if (edited == NULL)
        return kerf_fail(error, KERF_ERROR_INVALID, "The server's edits of %s overlap.", path);
    add_write(draft, path, base, edited);
    return TRUE;
}

static gboolean
add_operation(LspDraft *draft, const char *kind, const cJSON *operation, GError **error)
{
    gboolean moves = g_str_equal(kind, "rename");
    g_autofree char *path = operand(draft, operation, moves ? "newUri" : "uri", error);
    g_autofree char *from = path && moves ? operand(draft, operation, "oldUri", error) : NULL;
    if (path == NULL || (moves && from == NULL))
        return FALSE;
    const cJSON *options = kerf_json_get(operation, "options");
    g_autoptr(LspText) present = text_before(draft, path, NULL);
    if (g_str_equal(kind, "delete")) {
        g_autoptr(cJSON) info = lsp_file_admit(draft->use->call, path, NULL);
        if (present != NULL || !g_str_equal(kerf_json_get_string(info, "kind", ""), "none") ||
            !kerf_json_get_bool(options, "ignoreIfNotExists", FALSE))
            add_change(draft, "delete", path, present);
        return TRUE;
    }
    if (present != NULL && kerf_json_get_bool(options, "overwrite", FALSE))
        add_change(draft, "delete", path, present);
    else if (present != NULL && kerf_json_get_bool(options, "ignoreIfExists", FALSE))
        return TRUE;
    if (moves)
        kerf_json_set(add_change(draft, "move", from, NULL), "to", kerf_json_string(path));
    else
        kerf_json_set(add_write(draft, path, NULL, lsp_text_new(g_string_new(NULL), FALSE)),
                      "expect", kerf_json_string(""));
    return TRUE;
}

static gboolean
add_document_change(LspDraft *draft, const cJSON *change, GError **error)
{
    const char *kind = kerf_json_get_string(change, "kind", NULL);
    if (kind != NULL)
        return add_operation(draft, kind, change, error);
    const char *uri = kerf_json_get_string(kerf_json_get(change, "textDocument"), "uri", NULL);
    return add_edits(draft, uri, kerf_json_get(change, "edits"), error);
}

gboolean
lsp_draft_add(LspDraft *draft, const cJSON *edit, GError **error)
{
    const cJSON *ordered = kerf_json_get(edit, "documentChanges");
    KERF_JSON_FOREACH(change, ordered) {
        if (!add_document_change(draft, change, error))
            return FALSE;
    }
    KERF_JSON_FOREACH(edits, kerf_json_first(ordered) ? NULL : kerf_json_get(edit, "changes")) {
        if (!add_edits(draft, edits->string, edits, error))
            return FALSE;
    }
    return !draft->outdated ||
           kerf_fail(error, KERF_ERROR_CONFLICT,
                     "The server had to be shown some files first. Call this again.");
}

void
lsp_draft_suppose(LspDraft *draft)
{
    g_autoptr(GList) paths = g_hash_table_get_keys(draft->texts);
    for (const GList *path = paths; path != NULL; path = path->next) {
        LspDocument *document = lsp_document_open(draft->use, path->data, NULL);
        if (document != NULL)
            lsp_document_suppose(draft->use, document,
                                 g_hash_table_lookup(draft->texts, path->data));
    }
}

char *
lsp_draft_propose(LspDraft *draft, GError **error)
{
    KerfCall *call = draft->use->call;
    lsp_use_end(draft->use);
    if (draft->changes->child == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID, "The language server found nothing to change there.");
        return NULL;
    }
    g_autoptr(cJSON) written = kerf_call_request(
        call, "changes.propose",
        kerf_json_object("changes", g_steal_pointer(&draft->changes), NULL), error);
    g_auto(LspListing) listing = LSP_LISTING(LSP_MOST_LINES - 1);
    KERF_JSON_FOREACH(file, kerf_json_get(written, "files"))
        lsp_listing_add(&listing, "%s %s (+%d -%d)", kerf_json_get_string(file, "status", ""),
                        kerf_json_get_string(file, "path", ""),
                        (int)kerf_json_get_int(file, "added", 0),
                        (int)kerf_json_get_int(file, "removed", 0));
    return written != NULL ? lsp_listing_finish(&listing, "Nothing changed.") : NULL;
}
