#include "agent/model/catalog.h"

#include "agent/model/facts.h"
#include "base/error.h"
#include "keys/keys.h"
#include "provider/vendors.h"
#include "relay/relay.h"

/* Takes `body`. */
static cJSON *
ask_relay(const KerfChooser *chooser, const char *route, cJSON *body, GError **error)
{
    kerf_json_set(body, "hops", kerf_json_int(chooser->hops));
    return kerf_relay_ask(kerf_settings_values(chooser->settings), route, body,
                          chooser->cancellable, error);
}

cJSON *
kerf_catalog_vendors(const KerfChooser *chooser, GError **error)
{
    if (kerf_choice_is_relayed(chooser))
        return ask_relay(chooser, "vendors", cJSON_CreateObject(), error);
    const cJSON *settings = kerf_settings_values(chooser->settings);
    cJSON *vendors = cJSON_CreateArray(), *presets = cJSON_CreateArray();
    KERF_JSON_FOREACH(vendor, chooser->vendors) {
        cJSON *entry = kerf_json_pick(vendor, "name", "local", "key_variable", "key_page",
                                      "default_model", NULL);
        kerf_json_set(entry, "id", kerf_json_string(vendor->string));
        kerf_json_set(entry, "has_key", kerf_json_bool(kerf_keys_has(settings, vendor)));
        kerf_json_set(entry, "signs_in", kerf_json_bool(kerf_json_get(vendor, "oauth") != NULL));
        cJSON_AddItemToArray(vendors, entry);
    }
    KERF_JSON_FOREACH(preset, kerf_json_get(settings, "presets"))
        cJSON_AddItemToArray(
            presets,
            kerf_json_object(
                "name", kerf_json_string(preset->string), "model",
                kerf_json_string(cJSON_GetStringValue(
                    cJSON_IsString(preset) ? preset : cJSON_GetObjectItem(preset, "model"))),
                NULL));
    g_autoptr(GUri) own = g_uri_parse(kerf_json_get_string(settings, "base_url", ""), 0, NULL);
    return kerf_json_object("vendors", vendors, "presets", presets, "own_server",
                            kerf_json_string(own != NULL ? g_uri_get_host(own) : NULL), NULL);
}

/* A failure is a result too, since it says what to ask the user for. */
cJSON *
kerf_catalog_models(const KerfChooser *chooser, const cJSON *asked, GError **error)
{
    if (kerf_json_get(asked, "key") != NULL && !kerf_choice_check_local(chooser, error))
        return NULL;
    if (kerf_choice_is_relayed(chooser))
        return ask_relay(chooser, "models", kerf_json_pick(asked, "vendor", "if_stale", NULL),
                         error);
    const char *id = kerf_json_get_string(asked, "vendor", "");
    const cJSON *vendor = *id != '\0' ? kerf_vendors_find(chooser->vendors, id, error) : NULL;
    if (*id != '\0' && vendor == NULL)
        return NULL;
    if (vendor != NULL && kerf_json_get_bool(asked, "if_stale", FALSE) &&
        kerf_facts_are_fresh(vendor))
        return cJSON_CreateObject();
    g_autoptr(GError) fault = NULL;
    g_autoptr(cJSON) server =
        kerf_choice_server(chooser, vendor, kerf_json_get_string(asked, "key", NULL), &fault);
    cJSON *models =
        server != NULL ? kerf_facts_fetch(server, vendor, chooser->cancellable, &fault) : NULL;
    if (models != NULL)
        return kerf_json_object("models", models, NULL);
    const char *needs = fault->code != KERF_ERROR_DENIED || vendor == NULL ? NULL
                        : server == NULL                                   ? "passphrase"
                                                                           : "key";
    return kerf_json_object("problem", kerf_json_string(fault->message), "needs",
                            kerf_json_string(needs), NULL);
}
