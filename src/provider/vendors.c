#include "provider/vendors.h"

#include "base/error.h"
#include "base/json_file.h"
#include "base/paths.h"

#include <string.h>

/* A vendor's key goes only to that vendor's host, so one that is moved starts without its keys. */
static void
overlay(cJSON *vendor, const cJSON *given)
{
    const char *was = kerf_json_get_string(vendor, "base_url", NULL);
    if (was != NULL && strcmp(was, kerf_json_get_string(given, "base_url", was)) != 0)
        kerf_json_set(vendor, "key_variable", NULL);
    KERF_JSON_FOREACH(member, given) {
        g_autofree char *name = g_ascii_strdown(member->string, -1);
        kerf_json_set(vendor, name, kerf_json_copy(member));
    }
}

cJSON *
kerf_vendors_load(const cJSON *settings, GError **error)
{
    g_autofree char *path = kerf_path_bundled("vendors.json");
    g_autoptr(cJSON) vendors = kerf_json_file_read(path, error);
    KERF_JSON_FOREACH(given, vendors != NULL ? kerf_json_get(settings, "vendors") : NULL) {
        g_autofree char *id = g_ascii_strdown(given->string, -1);
        if (kerf_json_get(vendors, id) == NULL)
            kerf_json_set(vendors, id,
                          kerf_json_object("name", kerf_json_string(given->string), NULL));
        overlay(kerf_json_get(vendors, id), cJSON_IsObject(given) ? given : NULL);
        if (kerf_json_get_string(kerf_json_get(vendors, id), "base_url", NULL) == NULL) {
            kerf_fail(error, KERF_ERROR_INVALID,
                      "In the setting \"vendors\", %s needs a \"base_url\".", id);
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
    kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no vendor \"%s\". They are %s.", id, ids->str);
    return NULL;
}
