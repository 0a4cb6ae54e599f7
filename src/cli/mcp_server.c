/* kerf mcp-server: another agent uses kerf's tools by the Model Context Protocol. */
#include "base/error.h"
#include "console.h"
#include "engine.h"
#include "mcp_server/server.h"
#include "subcommands.h"

static void
note(const char *text)
{
    kerf_console_note("kerf: %s", text);
}

int
kerf_cli_mcp_server(KerfInvocation *invocation, char **words)
{
    if (*words != NULL)
        return kerf_console_misuse("kerf mcp-server takes only flags.");
    g_autoptr(GError) error = NULL;
    const KerfSessionOps *engine = kerf_engine_connect(&error);
    if (engine != NULL)
        kerf_mcp_server_run(engine, invocation->session, note, &error);
    return g_error_matches(error, KERF_ERROR, KERF_ERROR_CANCELLED) ? KERF_EXIT_INTERRUPTED
                                                                    : kerf_console_outcome(error);
}
