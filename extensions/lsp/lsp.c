/* lsp.c: the client of the Language Server Protocol. */
#include "diagnostics.h"
#include "hub.h"
#include "reader.h"
#include "tools.h"

static char *
start_chosen(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    lsp_doubt_listings(call, NULL);
    g_autoptr(GPtrArray) servers = lsp_hub_servers(call);
    for (guint i = 0; i < servers->len; i++) {
        LspServer *server = servers->pdata[i];
        g_auto(LspUse) use = { 0 };
        g_autoptr(GError) fault = NULL;
        if (!kerf_json_get_bool(lsp_server_setup(server), "starts", FALSE) ||
            !lsp_use_begin(&use, call, server, kerf_deadline_in(0), NULL) || server->run > 0 ||
            server->excused)
            continue;
        server->excused = !lsp_use_start(&use, &fault);
        if (fault != NULL)
            kerf_call_warn(call, "%s", fault->message);
    }
    return NULL;
}

static void
activate(const KerfHost *host, KerfHostPlugin *plugin)
{
    static const KerfTool *const tools[] = {
        &lsp_tool_diagnostics, &lsp_tool_hover,        &lsp_tool_definition,
        &lsp_tool_references,  &lsp_tool_symbols,      &lsp_tool_completions,
        &lsp_tool_rename,      &lsp_tool_code_actions, NULL,
    };
    static const KerfHook hooks[] = {
        { "turn:start", .run = start_chosen },
        { "tool:before:run_command", .run = lsp_doubt_listings },
        { "files:changed", .run = lsp_check_changes },
        { "file:describe", .run = lsp_diagnostics_describe },
        { "own:worker", .run = kerf_work_run },
        { 0 },
    };
    kerf_tools_add(host, plugin, tools);
    kerf_slashes_add(host, plugin, lsp_slashes);
    kerf_hooks_add(host, plugin, hooks);
}

const KerfExtension kerf_extension = {
    .abi = KERF_ABI,
    .name = "lsp",
    .version = KERF_VERSION,
    .description = "Errors, definitions and renames from language servers",
    .activate = activate,
};
