/* failure.h: the ways in which a connection to a server fails. */
#pragma once

#include <glib.h>

enum { MCP_LARGEST_MB = 32, MCP_LARGEST = MCP_LARGEST_MB << 20 };

#define MCP_ERROR (mcp_error_quark())
typedef enum {
    MCP_ERROR_SILENT,  /* no reply in time */
    MCP_ERROR_ENDED,   /* the process has ended, or the stream that replies come on */
    MCP_ERROR_EXPIRED, /* the session is gone, and the request was not run */
    MCP_ERROR_STATUS,  /* an HTTP status of 4xx with no reply */
} McpError;
GQuark mcp_error_quark(void);

gboolean mcp_fail_too_large(GError **error);
gboolean mcp_fail_status(GError **error, int status);
