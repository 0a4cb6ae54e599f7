#include "sandbox/network/request.h"

#include "base/error.h"
#include "sandbox/network/address.h"

#include <string.h>

#define SCHEME "http://"
#define TOKEN G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~"

enum { HTTP_PORT = 80 };

/* They are meant for this hop, or are written anew. */
static const char *const dropped[] = {
    "host", "connection", "keep-alive", "upgrade", "proxy-connection", "proxy-authorization", NULL,
};

static gboolean
reject(GError **error, const char *why)
{
    return kerf_fail(error, KERF_ERROR_INVALID, "The sandbox's proxy refused a request: %s.", why);
}

static gboolean
read_target(KerfRequest *request, const char *target, GError **error)
{
    g_autofree char *authority = NULL;
    if (strcmp(request->method, "CONNECT") == 0) {
        authority = g_strdup(target);
    } else if (g_ascii_strncasecmp(target, SCHEME, strlen(SCHEME)) == 0) {
        const char *start = target + strlen(SCHEME), *path = start + strcspn(start, "/?");
        authority = g_strndup(start, path - start);
        request->path = g_strconcat(*path == '/' ? "" : "/", path, NULL);
        request->port = HTTP_PORT;
    } else {
        return reject(error, "it is neither a CONNECT nor for an http:// URL");
    }
    /* apt and Python leave the user's name in the URL, beside the header that carries it. */
    const char *at = request->path != NULL ? strrchr(authority, '@') : NULL;
    request->host = kerf_authority_parse(at != NULL ? at + 1 : authority, &request->port);
    return (request->host != NULL && request->port != 0) ||
           reject(error, "its host or port is malformed");
}

static gboolean
read_first_line(KerfRequest *request, const char *line, GError **error)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 4);
    if (g_strv_length(words) != 3 || *words[0] == '\0' || strchr(line, '\t') != NULL ||
        words[0][strspn(words[0], G_CSET_A_2_Z "-")] != '\0' ||
        (strcmp(words[2], "HTTP/1.1") != 0 && strcmp(words[2], "HTTP/1.0") != 0))
        return reject(error, "it is not HTTP/1");
    /* The user's own proxy would answer it with the password that it was sent. */
    if (strcmp(words[0], "TRACE") == 0 || strcmp(words[0], "TRACK") == 0)
        return reject(error, "TRACE is not passed on");
    request->method = g_strdup(words[0]);
    request->version = g_strdup(words[2]);
    return read_target(request, words[1], error);
}

static gboolean
read_length(KerfRequest *request, const char *name, const char *value, GError **error)
{
    KerfBody *body = &request->body;
    gboolean counted = strcmp(name, "content-length") == 0;
    if (!counted && strcmp(name, "transfer-encoding") != 0)
        return TRUE;
    gboolean clear = counted
                         ? g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT64, &body->left, NULL)
                         : g_ascii_strcasecmp(value, "chunked") == 0 &&
                               strcmp(request->version, "HTTP/1.1") == 0;
    if (!clear || body->state != KERF_BODY_ENDED)
        return reject(error, "the length of its body is unclear");
    body->state = counted ? KERF_BODY_COUNTED : KERF_BODY_CHUNKED;
    return TRUE;
}

static gboolean
read_header(KerfRequest *request, char *line, GError **error)
{
    gsize length = strspn(line, TOKEN);
    if (length == 0 || line[length] != ':')
        return reject(error, "a header is malformed");
    line[length] = '\0';
    const char *value = g_strstrip(line + length + 1);
    g_autofree char *name = g_ascii_strdown(line, -1);
    if (request->path == NULL || g_strv_contains(dropped, name))
        return TRUE;
    g_string_append_printf(request->headers, "%s: %s\r\n", line, value);
    return read_length(request, name, value, error);
}

static gboolean
is_plain(const char *head, gsize length)
{
    for (gsize i = 0; i < length; i++) {
        gboolean ends_line =
            head[i] == '\n' || (head[i] == '\r' && i + 1 < length && head[i + 1] == '\n');
        if (g_ascii_iscntrl(head[i]) && head[i] != '\t' && !ends_line)
            return FALSE;
    }
    return TRUE;
}

/* Cuts the first line off `*rest`. It is empty at the end. */
static char *
next_line(char **rest)
{
    char *line = *rest, *end = strchrnul(line, '\n');
    *rest = end + (*end != '\0');
    line[strcspn(line, "\r\n")] = '\0';
    return line;
}

KerfRequest *
kerf_request_parse(const char *head, gsize length, GError **error)
{
    if (!is_plain(head, length)) {
        reject(error, "it holds control characters");
        return NULL;
    }
    g_autoptr(KerfRequest) request = g_new0(KerfRequest, 1);
    request->headers = g_string_new(NULL);
    g_autofree char *text = g_strndup(head, length);
    char *rest = text;
    if (!read_first_line(request, next_line(&rest), error))
        return NULL;
    for (char *line; *(line = next_line(&rest)) != '\0';) {
        if (!read_header(request, line, error))
            return NULL;
    }
    if (request->path == NULL)
        request->body.state = KERF_BODY_ENDLESS;
    return g_steal_pointer(&request);
}

void
kerf_request_free(KerfRequest *request)
{
    g_free(request->method);
    g_free(request->host);
    g_free(request->path);
    g_free(request->version);
    g_string_free(request->headers, TRUE);
    g_free(request);
}

char *
kerf_request_format(const KerfRequest *request, const char *proxy_headers)
{
    g_autofree char *authority = kerf_authority_format(request->host, request->port);
    gboolean proxied = proxy_headers != NULL;
    if (request->path == NULL)
        return g_strdup_printf("CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", authority, authority,
                               proxied ? proxy_headers : "");
    if (request->port == HTTP_PORT)
        *strrchr(authority, ':') = '\0';
    return g_strdup_printf("%s %s%s%s %s\r\nHost: %s\r\n%s%sConnection: close\r\n\r\n",
                           request->method, proxied ? SCHEME : "", proxied ? authority : "",
                           request->path, request->version, authority, request->headers->str,
                           proxied ? proxy_headers : "");
}
