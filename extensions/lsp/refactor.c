/* refactor.c: the tools that have a server change files. */
#include "base/error.h"
#include "base/text.h"
#include "diagnostics.h"
#include "draft.h"
#include "tools.h"

enum { LEFTOVER_CHARACTERS = 300 };

/* A server that lacks its project file can miss uses, and does not say so. */
static char *
note_leftovers(KerfCall *call, LspServer *server, const char *name)
{
    g_auto(LspUse) use = { 0 };
    g_auto(GStrv) paths = *name != '\0' && lsp_use_begin(&use, call, server, 0, NULL)
                              ? lsp_files_list(&use, name, TRUE)
                              : NULL;
    if (paths == NULL || *paths == NULL)
        return NULL;
    g_autofree char *all = g_strjoinv(", ", paths),
                    *some = kerf_text_headline(all, LEFTOVER_CHARACTERS);
    return g_strdup_printf("\nThe word %s remains, perhaps for something else, in: %s", name, some);
}

static LspDraft *
draft_rename(LspPlace *place, GError **error)
{
    cJSON *params = lsp_place_params(place);
    kerf_json_set(params, "newName", kerf_json_copy(kerf_call_get(place->use.call, "newName")));
    g_autoptr(cJSON) edit = lsp_use_request(&place->use, "textDocument/rename", params, error);
    g_autoptr(LspDraft) draft = lsp_draft_new(&place->use);
    return edit != NULL && lsp_draft_add(draft, edit, error) ? g_steal_pointer(&draft) : NULL;
}

static char *
run_rename(KerfCall *call, GError **error)
{
    g_auto(LspPlace) place = { 0 };
    if (!lsp_place_find(&place, call, error) || !lsp_place_survey(&place, error))
        return NULL;
    g_autoptr(LspDraft) draft = draft_rename(&place, error);
    if (g_error_matches(*error, KERF_ERROR, KERF_ERROR_CONFLICT)) {
        g_clear_error(error);
        draft = draft_rename(&place, error);
    }
    if (draft == NULL)
        return NULL;
    LspServer *server = place.use.server;
    g_autofree char *name = lsp_text_word(place.document->text, place.offset, &(gsize){ 0 });
    g_autofree char *written = lsp_draft_propose(draft, error);
    g_autofree char *note = written != NULL ? note_leftovers(call, server, name) : NULL;
    return g_strconcat(written, note, NULL);
}

static cJSON *
range_of(const LspPlace *place)
{
    KerfCall *call = place->use.call;
    const LspText *text = place->document->text;
    cJSON *start = lsp_text_position(text, place->offset);
    gsize end = place->offset;
    if (kerf_call_get(call, "endLine") != NULL || kerf_call_get(call, "endCharacter") != NULL)
        end = lsp_text_offset_at(text, kerf_call_get_int(call, "endLine", lsp_line_of(start)),
                                 kerf_call_get_int(call, "endCharacter", G_MAXINT));
    return kerf_json_object("start", start, "end", lsp_text_position(text, MAX(end, place->offset)),
                            NULL);
}

static gint64
last_line_of(const cJSON *ranged)
{
    return lsp_line_of(kerf_json_get(kerf_json_get(ranged, "range"), "end"));
}

static cJSON *
ask_for_actions(LspPlace *place, GError **error)
{
    g_autoptr(cJSON) diagnostics = lsp_diagnostics_get(&place->use, place->document, error);
    if (diagnostics == NULL)
        return NULL;
    cJSON *params = lsp_document_params(&place->use, place->document);
    kerf_json_set(params, "range", range_of(place));
    cJSON *context = cJSON_AddObjectToObject(params, "context");
    cJSON *nearby = cJSON_AddArrayToObject(context, "diagnostics");
    KERF_JSON_FOREACH(diagnostic, diagnostics) {
        if (lsp_line_of(lsp_start_of(diagnostic)) <= last_line_of(params) &&
            last_line_of(diagnostic) >= lsp_line_of(lsp_start_of(params)))
            cJSON_AddItemToArray(nearby, kerf_json_copy(diagnostic));
    }
    const char *kinds[] = { kerf_call_get_string(place->use.call, "kind", NULL), NULL };
    kerf_json_set(context, "only", *kinds != NULL ? kerf_json_strv(kinds) : NULL);
    return lsp_use_request(&place->use, "textDocument/codeAction", params, error);
}

static cJSON *
swap_edits(LspServer *server, cJSON *edits)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    cJSON *old = server->edits;
    server->edits = edits;
    return old;
}

/* The server cannot write, so a command takes effect only through the edits that it asks for. */
static gboolean
add_command(LspUse *use, LspDraft *draft, const cJSON *command, GError **error)
{
    if (!lsp_server_runs(use->server, kerf_json_get_string(command, "command", "")))
        return TRUE;
    lsp_draft_suppose(draft);
    swap_edits(use->server, cJSON_CreateArray());
    g_autoptr(cJSON) result =
        lsp_use_request(use, "workspace/executeCommand",
                        kerf_json_pick(command, "command", "arguments", NULL), error);
    g_autoptr(cJSON) edits = swap_edits(use->server, NULL);
    KERF_JSON_FOREACH(edit, result != NULL ? edits : NULL) {
        if (!lsp_draft_add(draft, edit, error))
            return FALSE;
    }
    return result != NULL;
}

static char *
apply(LspUse *use, const cJSON *offered, GError **error)
{
    gboolean is_command = cJSON_IsString(kerf_json_get(offered, "command"));
    const cJSON *provider = kerf_json_get(use->server->capabilities, "codeActionProvider");
    gboolean resolves = !is_command && kerf_json_get(offered, "edit") == NULL &&
                        kerf_json_get_bool(provider, "resolveProvider", FALSE);
    g_autoptr(cJSON) action =
        resolves ? lsp_use_request(use, "codeAction/resolve", kerf_json_copy(offered), error)
                 : kerf_json_copy(offered);
    g_autoptr(LspDraft) draft = lsp_draft_new(use);
    return action != NULL && lsp_draft_add(draft, kerf_json_get(action, "edit"), error) &&
                   add_command(use, draft, is_command ? action : kerf_json_get(action, "command"),
                               error)
               ? lsp_draft_propose(draft, error)
               : NULL;
}

static char *
run_code_actions(KerfCall *call, GError **error)
{
    g_auto(LspPlace) place = { 0 };
    g_autoptr(cJSON) actions =
        lsp_place_find(&place, call, error) ? ask_for_actions(&place, error) : NULL;
    if (actions == NULL)
        return NULL;
    const char *wanted = kerf_call_get_string(call, "apply", NULL);
    g_auto(LspListing) listing = LSP_LISTING(LSP_MOST_LINES - 1);
    KERF_JSON_FOREACH(action, actions) {
        const char *title = kerf_json_get_string(action, "title", "");
        if (cJSON_IsObject(kerf_json_get(action, "disabled")))
            continue;
        if (g_strcmp0(title, wanted) == 0)
            return apply(&place.use, action, error);
        lsp_listing_add(&listing, "[%s] %s", kerf_json_get_string(action, "kind", "command"),
                        title);
    }
    g_autofree char *offered = lsp_listing_finish(&listing, "No actions are offered there.");
    if (wanted == NULL)
        return g_steal_pointer(&offered);
    kerf_fail(error, KERF_ERROR_INVALID, "No action there has the title \"%s\".\n%s", wanted,
              offered);
    return NULL;
}

static const KerfParam rename_params[] = {
    LSP_PLACE_PARAMS,
    { "newName", KERF_PARAM_STRING, KERF_REQUIRED, NULL, "{\"minLength\":1}" },
};

static const KerfParam actions_params[] = {
    LSP_PLACE_PARAMS,
    { "endLine", KERF_PARAM_INT, KERF_OPTIONAL, NULL, LSP_FROM_ONE },
    { "endCharacter", KERF_PARAM_INT, KERF_OPTIONAL, "Just past the selection", LSP_FROM_ONE },
    { "kind", KERF_PARAM_STRING, KERF_OPTIONAL, "Such as quickfix or source.organizeImports",
      NULL },
    { "apply", KERF_PARAM_STRING, KERF_OPTIONAL, "The title of the one to apply", NULL },
};

const KerfTool lsp_tool_rename = {
    "lsp_rename",      "Rename a symbol in every file that uses it.",
    KERF_EFFECT_WRITE, LSP_TOOL(rename_params),
    .run = run_rename, .gated = TRUE,
};

const KerfTool lsp_tool_code_actions = {
    "lsp_code_actions",      "List the fixes and refactorings offered at a place, or apply one.",
    KERF_EFFECT_WRITE,       LSP_TOOL(actions_params),
    .run = run_code_actions, .gated = TRUE,
};
