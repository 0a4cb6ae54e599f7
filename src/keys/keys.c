#include "keys/keys.h"

static const char *
key_in_environment(const cJSON *vendor)
{
    const char *variable = kerf_json_get_string(vendor, "key_variable", NULL);
    const char *key = variable != NULL ? g_getenv(variable) : NULL;
    return key != NULL && *key != '\0' ? key : NULL;
}

char *
kerf_keys_get(const cJSON *settings G_GNUC_UNUSED, const cJSON *vendor,
              GCancellable *cancellable G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return g_strdup(key_in_environment(vendor));
}

gboolean
kerf_keys_has(const cJSON *settings G_GNUC_UNUSED, const cJSON *vendor)
{
    return key_in_environment(vendor) != NULL;
}
