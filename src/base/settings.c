#include "base/settings.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILE_SIZE = 1024 * 1024 };

typedef enum { TEXT, WHOLE, NUMBER } Type;

typedef struct {
    const char *name;
    Type type;
    gboolean
        with_model; /* other software uses the variable's name, so it needs a model beside it */
    const char *variable;
    const char *fallback;
    const char *choices; /* separated by ", " */
} Setting;

static const Setting table[] = {
    { "model", TEXT, .variable = "MODEL" },
    { "model_style", TEXT, .variable = "MODEL_STYLE", .fallback = "openai", .with_model = TRUE },
    { "base_url", TEXT, .variable = "BASE_URL", .with_model = TRUE },
    { "api_key", TEXT, .variable = "API_KEY", .with_model = TRUE },
    { "context_window", WHOLE, .variable = "MODEL_CONTEXT_WINDOW" },
    { "max_output", WHOLE, .variable = "MODEL_MAX_OUTPUT" },
    { "idle_timeout", NUMBER, .variable = "KERF_IDLE_TIMEOUT", .fallback = "300" },
    { "max_iterations", WHOLE, .variable = "MAX_ITERATIONS", .fallback = "200" },
    { "system", TEXT, .variable = NULL },
    { "sandbox", TEXT, .variable = "KERF_SANDBOX", .fallback = "full", .choices = "full, none" },
    { "extension_dirs", TEXT, .variable = "AGENT_EXTENSION_DIRS" },
};

struct KerfSettings {
    cJSON *values;
    GPtrArray *warnings;
};

static const Setting *
find_setting(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(table); i++) {
        if (g_ascii_strcasecmp(name, table[i].name) == 0)
            return &table[i];
    }
    return NULL;
}

static cJSON *
read_number(const Setting *setting, const char *text, GError **error)
{
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (*end == '\0' && number > 0 && number <= G_MAXINT32 &&
        (setting->type == NUMBER || number == (gint64)number))
        return cJSON_CreateNumber(number);
    kerf_fail(error, KERF_ERROR_INVALID, "must be a %snumber above 0, not \"%s\".",
              setting->type == WHOLE ? "whole " : "", text);
    return NULL;
}

static cJSON *
read_choice(const Setting *setting, const char *text, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(setting->choices, ", ", -1);
    g_autofree char *lower = g_ascii_strdown(text, -1);
    if (g_strv_contains((const char *const *)choices, lower))
        return kerf_json_string(lower);
    kerf_fail(error, KERF_ERROR_INVALID, "must be one of %s, not \"%s\".", setting->choices, text);
    return NULL;
}

/* Blank text leaves the setting as it is. The error continues a sentence that names the source. */
static gboolean
set_from_text(cJSON *values, const Setting *setting, const char *written, GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(written != NULL ? written : ""));
    if (*text == '\0')
        return TRUE;
    cJSON *value = setting->type != TEXT      ? read_number(setting, text, error)
                   : setting->choices != NULL ? read_choice(setting, text, error)
                                              : kerf_json_string(text);
    kerf_json_set(values, setting->name, value);
    return value != NULL;
}

static gboolean
set_from_json(cJSON *values, const Setting *setting, const cJSON *value, GError **error)
{
    if (cJSON_IsNull(value) || cJSON_IsString(value))
        return set_from_text(values, setting, value->valuestring, error);
    if (setting->type == TEXT)
        return kerf_fail(error, KERF_ERROR_INVALID, "must be text in double quotes.");
    g_autofree char *printed = kerf_json_print(value);
    return set_from_text(values, setting, printed, error);
}

static char *
unknown_key_warning(const char *key, const char *source)
{
    const char *names[G_N_ELEMENTS(table) + 1] = { NULL };
    for (gsize i = 0; i < G_N_ELEMENTS(table); i++)
        names[i] = table[i].name;
    const char *nearest = kerf_text_nearest(key, names);
    if (nearest == NULL)
        return g_strdup_printf("%s: \"%s\" is not a setting.", source, key);
    return g_strdup_printf("%s: \"%s\" is not a setting. Did you mean \"%s\"?", source, key,
                           nearest);
}

static cJSON *
read_object(GPtrArray *warnings, const cJSON *object, const char *source, GError **error)
{
    g_autoptr(cJSON) layer = cJSON_CreateObject();
    KERF_JSON_FOREACH(member, object) {
        const Setting *setting = find_setting(member->string);
        if (setting == NULL) {
            g_ptr_array_add(warnings, unknown_key_warning(member->string, source));
        } else if (!set_from_json(layer, setting, member, error)) {
            g_prefix_error(error, "%s: \"%s\" ", source, setting->name);
            return NULL;
        }
    }
    return g_steal_pointer(&layer);
}

static cJSON *
parse_file(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno == ENOENT || errno == ENOTDIR)
            return cJSON_CreateObject();
        kerf_fail_errno(error, "Cannot read %s", path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE) {
        kerf_fail(error, KERF_ERROR_INVALID, "%s must be a file of at most 1 MB.", path);
        return NULL;
    }

    g_autofree char *bytes = NULL;
    gsize length;
    if (!g_file_get_contents(path, &bytes, &length, error))
        return NULL;
    gsize bom = kerf_text_bom_length(bytes, length);
    if (bom + strspn(bytes + bom, " \t\r\n") == length)
        return cJSON_CreateObject();

    g_autoptr(GError) fault = NULL;
    g_autoptr(cJSON) object = kerf_json_parse(bytes + bom, length - bom, &fault);
    if (cJSON_IsObject(object))
        return g_steal_pointer(&object);
    kerf_fail(error, KERF_ERROR_INVALID, "%s is %s.", path,
              fault != NULL ? fault->message : "not a JSON object");
    return NULL;
}

static cJSON *
read_file(KerfSettings *settings, GError **error)
{
    g_autofree char *path = kerf_path_config("settings.json");
    g_autoptr(cJSON) object = parse_file(path, error);
    return object != NULL ? read_object(settings->warnings, object, path, error) : NULL;
}

static cJSON *
read_environment(const cJSON *flags, GError **error)
{
    gboolean has_model = *kerf_json_get_string(flags, "model", "") != '\0';
    g_autoptr(cJSON) layer = cJSON_CreateObject();
    for (const Setting *setting = table; setting < table + G_N_ELEMENTS(table); setting++) {
        if (setting->variable == NULL ||
            (setting->with_model && !has_model && kerf_json_get(layer, "model") == NULL))
            continue;
        if (!set_from_text(layer, setting, g_getenv(setting->variable), error)) {
            g_prefix_error(error, "%s ", setting->variable);
            return NULL;
        }
    }
    return g_steal_pointer(&layer);
}

/* Takes `layer`, which is NULL if it could not be read. */
static gboolean
overlay(KerfSettings *settings, cJSON *layer)
{
    /* A key was given for one server, and must not follow the user to another. */
    const char *url = kerf_json_get_string(layer, "base_url", NULL);
    if (url != NULL && strcmp(url, kerf_json_get_string(settings->values, "base_url", "")) != 0)
        kerf_json_set(settings->values, "api_key", NULL);

    KERF_JSON_FOREACH(member, layer)
        kerf_json_set(settings->values, member->string, kerf_json_copy(member));
    cJSON_Delete(layer);
    return layer != NULL;
}

/* With neither an address nor a key, the user is about to be told to set what they have set. */
static void
warn_of_unused_variables(KerfSettings *settings)
{
    if (kerf_json_get(settings->values, "model") == NULL ||
        kerf_json_get(settings->values, "base_url") != NULL ||
        kerf_json_get(settings->values, "api_key") != NULL)
        return;
    for (const Setting *setting = table; setting < table + G_N_ELEMENTS(table); setting++) {
        const char *value = setting->with_model ? g_getenv(setting->variable) : NULL;
        if (value != NULL && *value != '\0' &&
            kerf_json_get(settings->values, setting->name) == NULL)
            g_ptr_array_add(
                settings->warnings,
                g_strdup_printf("%s is ignored: it counts only beside MODEL or --model.",
                                setting->variable));
    }
}

KerfSettings *
kerf_settings_load(const cJSON *flags, GError **error)
{
    g_autoptr(KerfSettings) settings = g_new(KerfSettings, 1);
    settings->values = cJSON_CreateObject();
    settings->warnings = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(table); i++)
        set_from_text(settings->values, &table[i], table[i].fallback, NULL);

    if (overlay(settings, read_file(settings, error)) &&
        overlay(settings, read_environment(flags, error)) &&
        overlay(settings, read_object(settings->warnings, flags, "The command line", error))) {
        warn_of_unused_variables(settings);
        return g_steal_pointer(&settings);
    }
    return NULL;
}

gboolean
kerf_settings_check_flags(const cJSON *flags, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(cJSON) layer = read_object(warnings, flags, "The command line", error);
    return layer != NULL;
}

void
kerf_settings_free(KerfSettings *settings)
{
    cJSON_Delete(settings->values);
    g_ptr_array_unref(settings->warnings);
    g_free(settings);
}

const cJSON *
kerf_settings_values(const KerfSettings *settings)
{
    return settings->values;
}

const char *const *
kerf_settings_warnings(const KerfSettings *settings)
{
    return (const char *const *)settings->warnings->pdata;
}
