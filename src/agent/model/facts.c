#include "agent/model/facts.h"

#include "base/error.h"
#include "base/json_file.h"
#include "base/paths.h"
#include "base/url.h"
#include "keys/source.h"
#include "provider/fetch.h"
#include "provider/provider.h"

#include <sys/stat.h>

enum {
    PATIENCE_S = 15,
    LOCAL_PATIENCE_S = 3,
    FRESH_S = 24 * 60 * 60,
    MOST_MODELS = 3000,
    LONGEST_NAME = 200
};

const char *const kerf_model_facts[] = {
    "context_window", "max_output",       "multimodal",        "price_input",
    "price_output",   "price_cache_read", "price_cache_write", NULL,
};

static const char *const list_paths[][2] = {
    { "anthropic", "models?limit=1000" },
    { "gemini", "models?pageSize=1000" },
    { "ollama", "api/tags" },
};

/* Where servers put each number, and what brings it to kerf's unit. */
static const struct {
    const char *fact, *path;
    double factor;
} numbers[] = {
    { "context_window", "loaded_instances.0.config.context_length", 1 },
    { "context_window", "context_length", 1 },
    { "context_window", "context_window", 1 },
    { "context_window", "max_input_tokens", 1 },
    { "context_window", "inputTokenLimit", 1 },
    { "context_window", "max_model_len", 1 },
    { "context_window", "max_context_length", 1 },
    { "price_input", "pricing.prompt", 1e6 },
    { "price_output", "pricing.completion", 1e6 },
    { "price_cache_read", "pricing.input_cache_read", 1e6 },
    { "price_cache_write", "pricing.input_cache_write", 1e6 },
    { "price_input", "pricing.input", 1 },
    { "price_output", "pricing.output", 1 },
};

static const cJSON *
follow(const cJSON *value, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    for (char **name = names; *name != NULL; name++)
        value = g_str_equal(*name, "0") ? kerf_json_first(value) : kerf_json_get(value, *name);
    return value;
}

/* Negative if there is none. */
static double
number_at(const cJSON *entry, const char *path)
{
    const cJSON *value = follow(entry, path);
    if (!cJSON_IsString(value))
        return cJSON_IsNumber(value) ? value->valuedouble : -1;
    char *end;
    double number = g_ascii_strtod(value->valuestring, &end);
    return end != value->valuestring && *end == '\0' ? number : -1;
}

static gboolean
lists(const cJSON *array, const char *word)
{
    KERF_JSON_FOREACH(item, array) {
        if (g_strcmp0(cJSON_GetStringValue(item), word) == 0)
            return TRUE;
    }
    return FALSE;
}

static cJSON *
sight_of(const cJSON *entry)
{
    const cJSON *inputs = follow(entry, "architecture.input_modalities");
    const cJSON *vision = follow(entry, "capabilities.vision");
    return inputs != NULL         ? kerf_json_bool(lists(inputs, "image"))
           : cJSON_IsBool(vision) ? kerf_json_copy(vision)
                                  : NULL;
}

/* NULL for what cannot hold a conversation. */
static cJSON *
read_entry(const cJSON *entry)
{
    const char *name = kerf_json_get_string(
        entry, "id", kerf_json_get_string(entry, "key", kerf_json_get_string(entry, "name", "")));
    const cJSON *methods = kerf_json_get(entry, "supportedGenerationMethods");
    if (*name == '\0' || strlen(name) > LONGEST_NAME ||
        (methods != NULL && !lists(methods, "generateContent")))
        return NULL;
    name += methods != NULL && g_str_has_prefix(name, "models/") ? strlen("models/") : 0;
    cJSON *model =
        kerf_json_object("name", kerf_json_string(name), "multimodal", sight_of(entry), NULL);
    /* Where models are loaded on demand, the window that one was trained for is not the one it
     * gets. */
    gboolean unloaded = kerf_json_get(entry, "loaded_instances") != NULL &&
                        follow(entry, "loaded_instances.0") == NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
        double number = number_at(entry, numbers[i].path) * numbers[i].factor;
        gboolean is_window = g_str_equal(numbers[i].fact, "context_window");
        if (number >= is_window && number <= G_MAXINT32 && !(is_window && unloaded) &&
            kerf_json_get(model, numbers[i].fact) == NULL)
            kerf_json_set(model, numbers[i].fact, cJSON_CreateNumber(number));
    }
    return model;
}

/* `path` is relative to the base URL, or with a slash in front to its host. */
static cJSON *
get(const cJSON *settings, const cJSON *vendor, const char *path, GCancellable *cancellable,
    GError **error)
{
    const char *given = kerf_json_get_string(settings, "base_url", "");
    g_autofree char *base = g_strconcat(given, g_str_has_suffix(given, "/") ? "" : "/", NULL);
    g_autofree char *url = g_uri_resolve_relative(base, path, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *origin = kerf_url_origin(base),
                    *reached = url != NULL ? kerf_url_origin(url) : NULL;
    if (origin == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "The server has no http:// or https:// address to ask for its models.");
        return NULL;
    }
    if (g_strcmp0(origin, reached) != 0) {
        kerf_fail(error, KERF_ERROR_INVALID, "The vendor's \"models_path\" leads away from %s.",
                  origin);
        return NULL;
    }
    g_auto(GStrv) headers = kerf_provider_headers(settings, error);
    gint64 patience = (kerf_json_get_bool(vendor, "local", FALSE) ? LOCAL_PATIENCE_S : PATIENCE_S) *
                      G_TIME_SPAN_SECOND;
    return headers != NULL
               ? kerf_fetch_json((KerfHttpRequest){ .url = url,
                                                    .headers = (const char *const *)headers,
                                                    .idle_timeout_us = patience },
                                 cancellable, error)
               : NULL;
}

static const char *
list_path(const cJSON *settings, const cJSON *vendor)
{
    const char *path = "models";
    for (gsize i = 0; i < G_N_ELEMENTS(list_paths); i++) {
        if (g_ascii_strcasecmp(kerf_json_get_string(settings, "model_style", ""),
                               list_paths[i][0]) == 0)
            path = list_paths[i][1];
    }
    return kerf_json_get_string(vendor, "models_path", path);
}

static char *
cache_path(const cJSON *vendor)
{
    g_autofree char *key = kerf_path_workspace_key(kerf_json_get_string(vendor, "base_url", ""));
    g_autofree char *name = g_strconcat("models/", key, ".json", NULL);
    return kerf_path_cache(name);
}

/* It is only a cache, so a failure costs nothing but what it would have told. */
static void
keep(const cJSON *vendor, const cJSON *models)
{
    g_autofree char *path = cache_path(vendor), *folder = g_path_get_dirname(path);
    g_autoptr(cJSON) file = kerf_json_object("models", kerf_json_copy(models), NULL);
    g_autofree char *text = kerf_json_print(file);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

cJSON *
kerf_facts_fetch(const cJSON *settings, const cJSON *vendor, GCancellable *cancellable,
                 GError **error)
{
    g_autoptr(cJSON) answer =
        get(settings, vendor, list_path(settings, vendor), cancellable, error);
    const cJSON *entries = cJSON_IsArray(answer) ? answer : kerf_json_get(answer, "data");
    entries = cJSON_IsArray(entries) ? entries : kerf_json_get(answer, "models");
    if (answer != NULL && !cJSON_IsArray(entries))
        kerf_fail(error, KERF_ERROR_FAILED, "The server's answer is no list of models.");
    if (!cJSON_IsArray(entries))
        return NULL;
    const char *props_path = kerf_json_get_string(vendor, "props_path", NULL);
    g_autoptr(cJSON) props =
        props_path != NULL ? get(settings, vendor, props_path, cancellable, NULL) : NULL;
    double loaded = number_at(props, "default_generation_settings.n_ctx");

    cJSON *models = cJSON_CreateArray();
    int count = 0;
    for (const cJSON *entry = entries->child; entry != NULL && count++ < MOST_MODELS;
         entry = entry->next) {
        cJSON *model = read_entry(entry);
        if (model != NULL && loaded >= 1 && loaded <= G_MAXINT32)
            kerf_json_set(model, "context_window", cJSON_CreateNumber(loaded));
        cJSON_AddItemToArray(models, model);
    }
    if (vendor != NULL)
        keep(vendor, models);
    return models;
}

cJSON *
kerf_facts_recall(const cJSON *vendor, const char *name)
{
    g_autofree char *path = cache_path(vendor);
    g_autoptr(cJSON) file = kerf_json_file_read(path, NULL);
    KERF_JSON_FOREACH(model, kerf_json_get(file, "models")) {
        if (g_str_equal(kerf_json_get_string(model, "name", ""), name))
            return kerf_json_copy(model);
    }
    return NULL;
}

/* A server on this machine may have been started again with another window. */
gboolean
kerf_facts_are_fresh(const cJSON *vendor)
{
    g_autofree char *path = cache_path(vendor);
    struct stat status;
    return !kerf_json_get_bool(vendor, "local", FALSE) && stat(path, &status) == 0 &&
           status.st_mtime > g_get_real_time() / G_USEC_PER_SEC - FRESH_S;
}

cJSON *
kerf_facts_prices(const cJSON *settings)
{
    const cJSON *input = kerf_json_get(settings, "price_input");
    const cJSON *output = kerf_json_get(settings, "price_output");
    const cJSON *cached = kerf_json_get(settings, "price_cache_read");
    if (input == NULL || output == NULL)
        return NULL;
    return kerf_json_object("input", kerf_json_copy(input), "output", kerf_json_copy(output),
                            "cache_read", kerf_json_copy(cached != NULL ? cached : input), NULL);
}

static double
tokens_of(const cJSON *usage, const char *key)
{
    return MAX(kerf_json_get_double(usage, key, 0), 0);
}

cJSON *
kerf_facts_cost(const cJSON *settings, const cJSON *usage)
{
    double input = kerf_json_get_double(settings, "price_input", -1),
           output = kerf_json_get_double(settings, "price_output", -1);
    double read = tokens_of(usage, "cache_read"), written = tokens_of(usage, "cache_write");
    if (input < 0 || output < 0)
        return NULL;
    return cJSON_CreateNumber(
        (MAX(tokens_of(usage, "input") - read - written, 0) * input +
         read * kerf_json_get_double(settings, "price_cache_read", input) +
         written * kerf_json_get_double(settings, "price_cache_write", input) +
         tokens_of(usage, "output") * output) /
        1e6);
}
