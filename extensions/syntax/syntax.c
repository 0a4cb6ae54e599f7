/* syntax.c: the extension that searches, rewrites and maps code by its syntax trees. */
#include "scan.h"

static const KerfTool *const tools[] = {
    &syntax_tool_search,
    &syntax_tool_rewrite,
    NULL,
};

static void
activate(const KerfHost *host, KerfHostPlugin *plugin)
{
    kerf_tools_add(host, plugin, tools);
}

const KerfExtension kerf_extension = {
    .abi = KERF_ABI,
    .name = "syntax",
    .version = KERF_VERSION,
    .description = "Search, rewrite and map code by its syntax",
    .activate = activate,
};
