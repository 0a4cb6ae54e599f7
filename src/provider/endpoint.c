#include "provider/endpoint.h"

#include "base/error.h"
#include "base/paths.h"

#include <string.h>

enum { DEFAULT_IDLE_TIMEOUT_S = 300 };

/* Without the spaces and line ends that come with pasting. NULL if nothing is left. */
static char *
copy_setting(const cJSON *settings, const char *name)
{
    g_autofree char *value = g_strstrip(g_strdup(kerf_json_get_string(settings, name, "")));
    return *value != '\0' ? g_steal_pointer(&value) : NULL;
}

static gboolean
check_model(const char *model, GError **error)
{
    if (model != NULL)
        return TRUE;
    g_autofree char *path = kerf_path_config("settings.json");
    g_autofree char *shown = kerf_path_abbreviate(path);
    return kerf_fail(error, KERF_ERROR_INVALID,
                     "No model is set up. Set MODEL, with API_KEY or BASE_URL:\n"
                     "  hosted:  MODEL=gpt-4.1 API_KEY=sk-... kerf\n"
                     "  local:   MODEL=qwen3 BASE_URL=http://localhost:8080/v1 kerf\n"
                     "Or put \"model\", \"api_key\" and \"base_url\" in %s",
                     shown);
}

static gboolean
check_key(const char *key, GError **error)
{
    for (; key != NULL && *key != '\0'; key++) {
        if (!g_ascii_isprint(*key)) {
            return kerf_fail(error, KERF_ERROR_INVALID,
                             "The API key holds a line break or another character that no key "
                             "has; set API_KEY or --api-key again.");
        }
    }
    return TRUE;
}

static gboolean
set_address(KerfEndpoint *endpoint, const char *base_url, const char *path, const char *style,
            GError **error)
{
    g_autoptr(GUri) base = g_uri_parse(base_url, G_URI_FLAGS_ENCODED, NULL);
    const char *scheme = base != NULL ? g_uri_get_scheme(base) : "";
    const char *host = base != NULL ? g_uri_get_host(base) : NULL;
    if ((strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0) || host == NULL ||
        *host == '\0') {
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "The base URL is not an http:// or https:// address; set BASE_URL or "
                         "--base-url to one such as http://localhost:8080/v1");
    }
    int port = g_uri_get_port(base);
    g_autofree char *full_path = g_build_path("/", "/", g_uri_get_path(base), path, NULL);
    endpoint->url = g_uri_join(G_URI_FLAGS_ENCODED, scheme, g_uri_get_userinfo(base), host, port,
                               full_path, g_uri_get_query(base), NULL);
    endpoint->shown_url =
        g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, host, port, full_path, NULL, NULL);
    endpoint->host = g_ascii_strdown(host, -1);
    g_autofree char *server =
        g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, endpoint->host, port, "", NULL, NULL);
    endpoint->origin = g_strjoin(" ", style, server, endpoint->model, NULL);
    return TRUE;
}

KerfEndpoint *
kerf_endpoint_new(const cJSON *settings, const char *style, const char *default_base_url,
                  const char *path, GError **error)
{
    g_autoptr(KerfEndpoint) endpoint = g_new0(KerfEndpoint, 1);
    endpoint->model = copy_setting(settings, "model");
    endpoint->key = copy_setting(settings, "api_key");
    if (!check_model(endpoint->model, error) || !check_key(endpoint->key, error))
        return NULL;

    g_autofree char *base_url = copy_setting(settings, "base_url");
    /* Someone who forgot a local server's address must not have their code sent elsewhere. */
    if (base_url == NULL && endpoint->key == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "The model has neither a key nor an address; set API_KEY to use %s, or BASE_URL "
                  "to use another server.",
                  default_base_url);
        return NULL;
    }
    if (!set_address(endpoint, base_url != NULL ? base_url : default_base_url, path, style, error))
        return NULL;

    double idle_timeout = kerf_json_get_double(settings, "idle_timeout", DEFAULT_IDLE_TIMEOUT_S);
    if (!(idle_timeout > 0)) {
        kerf_fail(
            error, KERF_ERROR_INVALID,
            "The idle timeout must be above 0; set KERF_IDLE_TIMEOUT to a number of seconds.");
        return NULL;
    }
    endpoint->idle_timeout_us = (gint64)(MIN(idle_timeout, G_MAXINT32) * G_USEC_PER_SEC);
    endpoint->max_output = kerf_json_get_int(settings, "max_output", 0);
    return g_steal_pointer(&endpoint);
}

void
kerf_endpoint_free(KerfEndpoint *endpoint)
{
    g_free(endpoint->model);
    g_free(endpoint->key);
    g_free(endpoint->url);
    g_free(endpoint->shown_url);
    g_free(endpoint->host);
    g_free(endpoint->origin);
    g_free(endpoint);
}
