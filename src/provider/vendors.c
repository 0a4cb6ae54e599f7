#include "provider/vendors.h"

#include "base/error.h"
#include "base/json_file.h"
#include "base/paths.h"

static const char *const members[] = {
    "base_url",    "name",        "model_style", "dialect",  "headers",       "key_variable",
    "key_command", "key_timeout", "oauth",       "key_page", "default_model", "local",
    "models_path", "props_path",  "models",      NULL,
};

/* A vendor's key goes only to that vendor's host, so one that is moved starts without its keys. A
 * member that is passed over could be the address that was meant. */
static gboolean
overlay(cJSON *vendor, const cJSON *given, GError **error)
{
    if (!cJSON_IsObject(given))
        return kerf_fail(error, KERF_ERROR_INVALID, "must be an object, with a \"base_url\".");
    KERF_JSON_FOREACH(member, given) {
        if (g_ascii_strcasecmp(member->string, "base_url") == 0 &&
            !cJSON_Compare(member, kerf_json_get(vendor, "base_url"), TRUE)) {
            kerf_json_set(vendor, "key_variable", NULL);
            kerf_json_set(vendor, "key_command", NULL);
            kerf_json_set(vendor, "headers", NULL);
        }
    }
    KERF_JSON_FOREACH(member, given) {
        g_autofree char *name = g_ascii_strdown(member->string, -1);
        if (!g_strv_contains(members, name))
            return kerf_fail(error, KERF_ERROR_INVALID, "has \"%s\", which no vendor has.%s", name,
                             g_str_equal(name, "api_key") ? " Store a key with kerf login." : "");
        kerf_json_set(vendor, name, cJSON_IsNull(member) ? NULL : kerf_json_copy(member));
    }
    return kerf_json_get_string(vendor, "base_url", NULL) != NULL ||
           kerf_fail(error, KERF_ERROR_INVALID, "needs a \"base_url\".");
}

cJSON *
kerf_vendors_load(const cJSON *settings, GError **error)
{
    g_autofree char *path = kerf_path_bundled("vendors.json");
    g_autoptr(cJSON) vendors = kerf_json_file_read(path, error);
    KERF_JSON_FOREACH(given, vendors != NULL ? kerf_json_get(settings, "vendors") : NULL) {
        if (cJSON_IsNull(given))
            continue;
        g_autofree char *id = g_ascii_strdown(given->string, -1);
        if (kerf_json_get(vendors, id) == NULL)
            kerf_json_set(vendors, id,
                          kerf_json_object("name", kerf_json_string(given->string), NULL));
        if (!overlay(kerf_json_get(vendors, id), given, error)) {
            g_prefix_error(error, "In the setting \"vendors\", %s ", id);
            return NULL;
        }
    }
    return g_steal_pointer(&vendors);
}

const cJSON *
kerf_vendors_find(const cJSON *vendors, const char *id, GError **error)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    KERF_JSON_FOREACH(vendor, vendors) {
        if (g_ascii_strcasecmp(vendor->string, id) == 0)
            return vendor;
        g_string_append_printf(ids, "%s%s", ids->len > 0 ? ", " : "", vendor->string);
    }
    if (ids->len == 0)
        kerf_fail(error, KERF_ERROR_INVALID,
                  "No vendor is used until the setting \"vendors\" is mended.");
    else
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no vendor \"%s\". They are %s.", id,
                  ids->str);
    return NULL;
}

const char *
kerf_vendors_unfold(const cJSON *settings, const char *wanted)
{
    const cJSON *preset = cJSON_GetObjectItem(kerf_json_get(settings, "presets"), wanted);
    const char *name = cJSON_GetStringValue(
        cJSON_IsString(preset) ? preset : cJSON_GetObjectItem(preset, "model"));
    return name != NULL ? name : wanted;
}
