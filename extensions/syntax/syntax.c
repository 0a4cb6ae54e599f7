/* syntax.c: the extension that searches, rewrites and maps code by its syntax trees. */
#include "overview.h"
#include "scan.h"

static const KerfTool *const tools[] = {
    &syntax_tool_overview,
    &syntax_tool_search,
    &syntax_tool_rewrite,
    NULL,
};

static void
activate(const KerfHost *host, KerfHostPlugin *plugin)
{
    kerf_tools_add(host, plugin, tools);
    syntax_overview_add_hooks(host, plugin);
}

const KerfExtension kerf_extension = {
    .abi = KERF_ABI,
    .name = "syntax",
    .version = KERF_VERSION,
    .description = "Search, rewrite and map code by its syntax",
    .activate = activate,
};
