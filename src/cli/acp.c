/* kerf acp: an editor drives kerf by the Agent Client Protocol. */
#include "acp/acp.h"
#include "base/error.h"
#include "console.h"
#include "engine.h"
#include "subcommands.h"

int
kerf_cli_acp(KerfInvocation *invocation, char **words)
{
    if (*words != NULL)
        return kerf_console_misuse(
            "kerf acp takes only flags. To send that as a prompt, quote all of it.");
    g_autoptr(GError) error = NULL;
    const KerfSessionOps *engine = kerf_engine_connect(&error);
    if (engine != NULL)
        kerf_acp_run(engine, invocation->session, &error);
    return g_error_matches(error, KERF_ERROR, KERF_ERROR_CANCELLED) ? KERF_EXIT_INTERRUPTED
                                                                    : kerf_console_outcome(error);
}
