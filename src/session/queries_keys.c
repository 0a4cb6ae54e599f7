/* queries_keys.c: stores a vendor's key, and unlocks the key file. */
#include "keys/store.h"
#include "provider/vendors.h"
#include "session/query.h"

static cJSON *
store_key(const KerfQuery *query, GError **error)
{
    KerfChooser chooser = kerf_models_chooser(query->parts->agent.models);
    const char *id = kerf_json_get_string(query->members, "vendor", "");
    const cJSON *vendor = kerf_choice_check_local(&chooser, error)
                              ? kerf_vendors_find(chooser.vendors, id, error)
                              : NULL;
    if (vendor == NULL)
        return NULL;
    const char *place = kerf_key_store_put(vendor, kerf_json_get_string(query->members, "key", ""),
                                           kerf_json_get_string(query->members, "passphrase", NULL),
                                           g_cancellable_get_fd(query->cancellable), error);
    g_cancellable_release_fd(query->cancellable);
    return place != NULL ? kerf_json_object("place", kerf_json_string(place), NULL) : NULL;
}

static cJSON *
unlock_keys(const KerfQuery *query, GError **error)
{
    KerfChooser chooser = kerf_models_chooser(query->parts->agent.models);
    if (!kerf_choice_check_local(&chooser, error))
        return NULL;
    gboolean unlocked =
        kerf_key_store_unlock(kerf_json_get_string(query->members, "passphrase", ""),
                              g_cancellable_get_fd(query->cancellable), error);
    g_cancellable_release_fd(query->cancellable);
    return unlocked ? cJSON_CreateObject() : NULL;
}

const KerfQueryKind kerf_queries_keys[] = {
    { "store_key", store_key },
    { "unlock_keys", unlock_keys },
    { NULL, NULL },
};
