#include "candidates.h"

#include "base/json_file.h"
#include "base/paths.h"
#include "base/settings.h"
#include "journal/catalog.h"
#include "provider/vendors.h"
#include "subcommands.h"

#include <string.h>

enum { NEWEST_SESSIONS = 50 };

static void
offer(cJSON *offers, const char *word, const char *description)
{
    kerf_json_set(offers, word, kerf_json_string(description));
}

static void
offer_sessions(cJSON *offers)
{
    g_autoptr(cJSON) sessions = kerf_catalog_list(".", "", NEWEST_SESSIONS);
    KERF_JSON_FOREACH(session, sessions)
        offer(offers, kerf_json_get_string(session, "id", ""),
              kerf_json_get_string(session, "title", ""));
}

static void
offer_profiles(cJSON *offers)
{
    g_autoptr(GPtrArray) names = kerf_cli_profile_names();
    for (guint i = 0; i < names->len; i++)
        offer(offers, names->pdata[i], "");
}

static void
offer_presets(cJSON *offers)
{
    g_autoptr(KerfSettings) settings = kerf_settings_load(NULL, NULL);
    if (settings == NULL)
        return;
    KERF_JSON_FOREACH(preset, kerf_json_get(kerf_settings_values(settings), "presets"))
        offer(offers, preset->string, kerf_json_get_string(preset, "model", ""));
}

static void
offer_vendors(cJSON *offers)
{
    g_autoptr(KerfSettings) settings = kerf_settings_load(NULL, NULL);
    g_autoptr(cJSON) vendors =
        kerf_vendors_load(settings ? kerf_settings_values(settings) : NULL, NULL);
    KERF_JSON_FOREACH(vendor, vendors)
        offer(offers, vendor->string, kerf_json_get_string(vendor, "name", ""));
}

static void
add_manifests(cJSON *manifests, const char *folder)
{
    g_autoptr(GPtrArray) files = kerf_sorted_names(folder);
    for (guint i = 0; i < files->len; i++) {
        char *name = files->pdata[i];
        if (!g_str_has_suffix(name, ".so") && !g_str_has_suffix(name, ".c"))
            continue;
        *strrchr(name, '.') = '\0';
        g_autofree char *path = g_strdup_printf("%s/%s.json", folder, name);
        cJSON *manifest = kerf_json_file_read(path, NULL);
        kerf_json_set(manifests, name, manifest != NULL ? manifest : cJSON_CreateObject());
    }
}

/* Of kerf's extensions and the user's, by name. Empty for one that would have to be loaded. */
static cJSON *
read_manifests(void)
{
    g_autofree char *bundled = kerf_path_bundled("extensions");
    g_autofree char *own = kerf_path_expand("~/.agents/extension");
    cJSON *manifests = cJSON_CreateObject();
    add_manifests(manifests, bundled);
    add_manifests(manifests, own);
    return manifests;
}

static void
offer_extensions(cJSON *offers)
{
    g_autoptr(cJSON) manifests = read_manifests();
    KERF_JSON_FOREACH(manifest, manifests)
        offer(offers, manifest->string, kerf_json_get_string(manifest, "description", ""));
}

static void
offer_tools(cJSON *offers)
{
    g_autoptr(cJSON) manifests = read_manifests();
    KERF_JSON_FOREACH(manifest, manifests) {
        KERF_JSON_FOREACH(tool, kerf_json_get(manifest, "tools"))
            offer(offers, kerf_json_get_string(tool, "name", ""),
                  kerf_json_get_string(tool, "description", ""));
    }
}

static const struct {
    const char *placeholder;
    void (*offer)(cJSON *offers);
} sources[] = {
    { "SESSION", offer_sessions }, { "PROFILE", offer_profiles }, { "MODEL", offer_presets },
    { "VENDOR", offer_vendors },   { "TOOL", offer_tools },       { "EXTENSION", offer_extensions },
};

cJSON *
kerf_candidates(const char *placeholder)
{
    cJSON *offers = cJSON_CreateObject();
    g_auto(GStrv) choices = g_strsplit(placeholder, "|", -1);
    for (char **choice = choices; *choice != NULL; choice++) {
        if (g_ascii_islower(**choice))
            offer(offers, *choice, "");
        for (gsize i = 0; i < G_N_ELEMENTS(sources); i++) {
            if (g_str_equal(*choice, sources[i].placeholder))
                sources[i].offer(offers);
        }
    }
    return offers;
}
