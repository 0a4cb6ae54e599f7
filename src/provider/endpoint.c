#include "provider/endpoint.h"

#include "base/error.h"
#include "base/paths.h"
#include "provider/vendors.h"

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

/* The path, and the query if there is one. Gemini lists its models with the path's prefix. */
static GStrv
fill_in_path(const char *path, const char *model)
{
    model += g_str_has_prefix(model, "models/") ? strlen("models/") : 0;
    g_autofree char *escaped = g_uri_escape_string(model, NULL, FALSE);
    g_autoptr(GString) filled = g_string_new(path);
    g_string_replace(filled, "{model}", escaped, 1);
    return g_strsplit(filled->str, "?", 2);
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
    g_auto(GStrv) own = fill_in_path(path, endpoint->model);
    g_autofree char *full_path = g_build_path("/", "/", g_uri_get_path(base), own[0], NULL);
    const char *given = g_uri_get_query(base);
    g_autofree char *query = given != NULL ? g_strjoin("&", given, own[1], NULL) : g_strdup(own[1]);
    endpoint->url = g_uri_join(G_URI_FLAGS_ENCODED, scheme, g_uri_get_userinfo(base), host, port,
                               full_path, query, NULL);
    endpoint->shown_url =
        g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, host, port, full_path, NULL, NULL);
    endpoint->host = g_ascii_strdown(host, -1);
    g_autofree char *server =
        g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, endpoint->host, port, "", NULL, NULL);
    endpoint->origin = g_strjoin(" ", style, server, endpoint->model, NULL);
    return TRUE;
}

static char *
advise_on_url(const char *default_base_url)
{
    g_autoptr(GUri) usual = g_uri_parse(default_base_url, G_URI_FLAGS_NONE, NULL);
    const char *path = g_uri_get_path(usual);
    return g_strconcat("check BASE_URL or --base-url, which usually ",
                       *path != '\0' ? "ends in " : "has no path", path, NULL);
}

/* For a base URL that came without a vendor. Local servers share their host. */
static cJSON *
dialect_of_host(const char *host)
{
    g_autoptr(cJSON) vendors = kerf_vendors_load(NULL, NULL);
    KERF_JSON_FOREACH(vendor, vendors) {
        g_autoptr(GUri) url =
            g_uri_parse(kerf_json_get_string(vendor, "base_url", ""), G_URI_FLAGS_NONE, NULL);
        if (url != NULL && g_strcmp0(g_uri_get_host(url), host) == 0 &&
            !kerf_json_get_bool(vendor, "local", FALSE))
            return kerf_json_steal(vendor, "dialect");
    }
    return NULL;
}

/* A server may echo the address that it was asked at, or the header made of its password. */
static void
add_secrets_of_url(GStrvBuilder *secrets, const char *address)
{
    g_autoptr(GUri) url =
        g_uri_parse(address, G_URI_FLAGS_ENCODED_QUERY | G_URI_FLAGS_HAS_PASSWORD, NULL);
    if (url == NULL)
        return;
    if (g_uri_get_user(url) != NULL) {
        const char *password = g_uri_get_password(url);
        g_autofree char *pair = g_strconcat(g_uri_get_user(url), ":", password, NULL);
        g_autofree char *basic = g_base64_encode((const guchar *)pair, strlen(pair));
        g_strv_builder_add_many(secrets, basic, password != NULL ? password : g_uri_get_user(url),
                                NULL);
    }
    g_auto(GStrv) pairs =
        g_strsplit(g_uri_get_query(url) != NULL ? g_uri_get_query(url) : "", "&", -1);
    for (char **pair = pairs; *pair != NULL; pair++) {
        const char *equals = strchr(*pair, '='), *value = equals != NULL ? equals + 1 : *pair;
        g_autofree char *plain = g_uri_unescape_string(value, NULL);
        if (!g_str_has_prefix(*pair, "api-version="))
            g_strv_builder_add_many(secrets, value, plain, NULL);
    }
}

/* Of "Bearer token", a server may echo just the last word. */
static GStrv
list_secrets(const char *key, const cJSON *settings)
{
    g_autoptr(GStrvBuilder) secrets = g_strv_builder_new();
    if (key != NULL)
        g_strv_builder_add(secrets, key);
    KERF_JSON_FOREACH(header, kerf_json_get(settings, "headers")) {
        g_autofree char *value =
            g_strstrip(g_strdup(cJSON_IsString(header) ? header->valuestring : ""));
        const char *space = strrchr(value, ' ');
        g_strv_builder_add_many(secrets, value, space != NULL ? space + 1 : NULL, NULL);
    }
    g_autofree char *address = copy_setting(settings, "base_url");
    if (address != NULL)
        add_secrets_of_url(secrets, address);
    return g_strv_builder_end(secrets);
}

static gboolean
set_options(KerfEndpoint *endpoint, const cJSON *settings, GError **error)
{
    endpoint->max_output = kerf_json_get_int(settings, "max_output", 0);
    endpoint->context_window = kerf_json_get_int(settings, "context_window", 0);
    endpoint->multimodal = kerf_json_get_bool(settings, "multimodal", TRUE);
    endpoint->cache_key = copy_setting(settings, "cache_key");
    endpoint->secrets = list_secrets(endpoint->key, settings);
    const cJSON *dialect = kerf_json_get(settings, "dialect");
    endpoint->dialect = dialect != NULL ? kerf_json_copy(dialect) : dialect_of_host(endpoint->host);
    return kerf_effort_parse(kerf_json_get_string(settings, "effort", ""), &endpoint->effort,
                             error);
}

KerfEndpoint *
kerf_endpoint_new(const cJSON *settings, const char *style, const char *default_base_url,
                  const char *path, GError **error)
{
    g_autoptr(KerfEndpoint) endpoint = g_new0(KerfEndpoint, 1);
    endpoint->model = copy_setting(settings, "model");
    endpoint->key = copy_setting(settings, "api_key");
    if (!check_model(endpoint->model, error))
        return NULL;

    g_autofree char *base_url = copy_setting(settings, "base_url");
    /* Someone who forgot a local server's address must not have their code sent elsewhere. */
    if (base_url == NULL && endpoint->key == NULL && g_str_has_prefix(default_base_url, "https:")) {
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
    const char *vendor = kerf_json_get_string(settings, "vendor", NULL);
    endpoint->url_advice =
        vendor != NULL
            ? g_strdup_printf("check the \"base_url\" of %s in the setting \"vendors\"", vendor)
            : advise_on_url(default_base_url);
    endpoint->key_advice =
        vendor != NULL
            ? g_strdup_printf(
                  "give a valid one with \"kerf login %s\", or in its variable if you use that",
                  vendor)
            : g_strdup("set a valid one: API_KEY beside MODEL, or \"api_key\" in settings.json");
    return set_options(endpoint, settings, error) ? g_steal_pointer(&endpoint) : NULL;
}

gboolean
kerf_endpoint_model_is(const KerfEndpoint *endpoint, const char *pattern)
{
    return g_regex_match_simple(pattern, endpoint->model, G_REGEX_CASELESS, 0);
}

void
kerf_endpoint_free(KerfEndpoint *endpoint)
{
    g_free(endpoint->model);
    g_free(endpoint->key);
    g_strfreev(endpoint->headers);
    g_strfreev(endpoint->secrets);
    g_free(endpoint->url);
    g_free(endpoint->url_advice);
    g_free(endpoint->key_advice);
    g_free(endpoint->shown_url);
    g_free(endpoint->host);
    g_free(endpoint->origin);
    g_free(endpoint->cache_key);
    cJSON_Delete(endpoint->dialect);
    g_free(endpoint);
}
