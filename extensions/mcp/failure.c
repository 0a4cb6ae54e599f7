#include "failure.h"

#include "base/error.h"

GQuark
mcp_error_quark(void)
{
    return g_quark_from_static_string("kerf-mcp");
}

gboolean
mcp_fail_too_large(GError **error)
{
    return kerf_fail(error, KERF_ERROR_TOO_LARGE, "It sent a message of over %d MB.",
                     MCP_LARGEST_MB);
}

gboolean
mcp_fail_status(GError **error, int status)
{
    gboolean refused = status / 100 == 4;
    g_set_error(error, refused ? MCP_ERROR : KERF_ERROR,
                refused ? MCP_ERROR_STATUS : KERF_ERROR_FAILED, "It answered with HTTP status %d.",
                status);
    return FALSE;
}
