/* web.c: the files of the web client. They are the same for everyone, so they need no token. */
#include "serve/route.h"

#include "base/error.h"
#include "base/paths.h"

static const char *
type_of(const char *name)
{
    static const char *const types[][2] = {
        { ".html", "text/html; charset=utf-8" },
        { ".js", "text/javascript; charset=utf-8" },
        { ".css", "text/css; charset=utf-8" },
        { ".svg", "image/svg+xml" },
    };
    const char *suffix = name + strspn(name, G_CSET_a_2_z "-");
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_equal(suffix, types[i][0]))
            return types[i][1];
    }
    return NULL;
}

static cJSON *
send_file(gpointer state G_GNUC_UNUSED, KerfExchange *exchange, GError **error)
{
    const char *wanted = kerf_exchange_wildcard(exchange);
    const char *name = *wanted != '\0' ? wanted : "index.html";
    const char *type = type_of(name); /* A name that has one holds no slash. */
    g_autofree char *folder = kerf_path_bundled("web");
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *content;
    gsize length;
    if (type == NULL || !g_file_get_contents(path, &content, &length, NULL)) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "The web client has no such file.");
        return NULL;
    }
    g_autoptr(GBytes) bytes = g_bytes_new_take(content, length);
    return kerf_exchange_send_file(exchange, type, bytes);
}

static cJSON *
describe_search(gpointer state G_GNUC_UNUSED, KerfExchange *exchange, GError **error G_GNUC_UNUSED)
{
    const char *origin = kerf_exchange_origin(exchange);
    char *text = g_markup_printf_escaped(
        "<?xml version='1.0' encoding='UTF-8'?>\n"
        "<OpenSearchDescription xmlns='http://a9.com/-/spec/opensearch/1.1/'>\n"
        "  <ShortName>kerf</ShortName>\n"
        "  <Description>Draft a prompt for kerf</Description>\n"
        "  <InputEncoding>UTF-8</InputEncoding>\n"
        "  <Image type='image/svg+xml'>%s/icon.svg</Image>\n"
        "  <Url type='text/html' method='get' template='%s/?q={searchTerms}'/>\n"
        "</OpenSearchDescription>\n",
        origin, origin);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    return kerf_exchange_send_file(exchange, "application/opensearchdescription+xml", bytes);
}

static const KerfRoute routes[] = {
    { "GET", "/opensearch.xml", describe_search, .public = TRUE },
    { "GET", "/", send_file, .public = TRUE },
    { "GET", "/*", send_file, .public = TRUE },
    { 0 },
};

const KerfArea kerf_area_web = { .routes = routes };
