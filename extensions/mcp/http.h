/* http.h: requests to one MCP server, with its headers and its sign-in. Thread-safe. */
#pragma once

#include <kerf/tool.h>

typedef struct McpHttp McpHttp;

/* Copies the `url`, `headers` and `oauth` of `config`. */
McpHttp *mcp_http_new(const char *server_name, const cJSON *config);
void mcp_http_free(McpHttp *http);

typedef struct {
    const char *method;
    const char *url;            /* NULL for the server's. One at another origin is refused. */
    const char *const *headers; /* "Name: value"; ends with NULL, and may be NULL */
    const char *body;
    gint64 idle_timeout_ms; /* 0 for none */
    gboolean may_sign_in;   /* by opening the browser */
    /* Is called first with a length of 0, and never for a 401 or 403. Names in `headers` are in
     * lower case. FALSE hangs up, which is no error. May be NULL. */
    gboolean (*receive)(int status, const cJSON *headers, const char *bytes, gsize length,
                        gpointer data);
    gpointer data;
} McpHttpRequest;

/* The status, or 0 with an error: KERF_ERROR_DENIED if a sign-in is needed and is not allowed or
 * fails, or the server refuses it. A 307 or 308 is followed within the origin. */
int mcp_http_send(McpHttp *http, KerfCall *call, const McpHttpRequest *request, GError **error);

/* Signs in though the server has not asked for that, as one that also serves strangers does not.
 * FALSE without an error if there is no need. */
gboolean mcp_http_offer_sign_in(McpHttp *http, KerfCall *call, GError **error);

/* Forgets the sign-in. KERF_ERROR_NOT_FOUND if there is none. */
gboolean mcp_http_sign_out(McpHttp *http, KerfCall *call, GError **error);
