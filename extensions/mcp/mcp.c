/* mcp.c: the extension that is a client of MCP servers. */
#include <kerf/tool.h>

static void
activate(const KerfHost *host G_GNUC_UNUSED, KerfHostPlugin *plugin G_GNUC_UNUSED)
{
}

const KerfExtension kerf_extension = {
    .abi = KERF_ABI,
    .name = "mcp",
    .version = KERF_VERSION,
    .description = "Tools, resources and prompts of MCP servers",
    .activate = activate,
};
