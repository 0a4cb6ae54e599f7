/* keyring.c: keys in the Secret Service, such as GNOME Keyring or KWallet. */
#include "base/error.h"
#include "vault.h"

#include <libsecret/secret.h>

static const SecretSchema schema = {
    .name = "kerf.Key",
    .attributes = { { "item", SECRET_SCHEMA_ATTRIBUTE_STRING },
                    { "origin", SECRET_SCHEMA_ATTRIBUTE_STRING } },
};

#define ATTRIBUTES(request)                                                                        \
    "item", kerf_json_get_string(request, "item", ""), "origin",                                   \
        kerf_json_get_string(request, "origin", ""), NULL

static cJSON *
unusable(const GError *fault, GError **error)
{
    /* Without a bus, GIO speaks of launching one, and of X11. */
    gboolean absent =
        fault != NULL && (fault->domain == G_IO_ERROR || fault->domain == G_SPAWN_ERROR ||
                          g_error_matches(fault, G_DBUS_ERROR, G_DBUS_ERROR_SERVICE_UNKNOWN));
    if (absent)
        kerf_fail(error, KERF_ERROR_FAILED, "No system keyring answers.");
    else
        kerf_fail(error, KERF_ERROR_FAILED, "The system keyring cannot be used (%s).",
                  fault != NULL ? fault->message : "it is locked");
    return NULL;
}

cJSON *
kerf_vault_store(const cJSON *request, GError **error)
{
    g_autoptr(GError) fault = NULL;
    gboolean stored = secret_password_store_sync(
        &schema, SECRET_COLLECTION_DEFAULT, kerf_json_get_string(request, "label", ""),
        kerf_json_get_string(request, "key", ""), NULL, &fault, ATTRIBUTES(request));
    return stored ? cJSON_CreateObject() : unusable(fault, error);
}

cJSON *
kerf_vault_lookup(const cJSON *request, GError **error)
{
    g_autoptr(GError) fault = NULL;
    char *key = secret_password_lookup_sync(&schema, NULL, &fault, ATTRIBUTES(request));
    if (fault != NULL)
        return unusable(fault, error);
    if (key == NULL) {
        kerf_fail(error, KERF_ERROR_FAILED,
                  "The system keyring is locked, or no longer has it. Unlock that, or run kerf "
                  "login again.");
        return NULL;
    }
    cJSON *answer = kerf_json_object("key", kerf_json_string(key), NULL);
    secret_password_free(key);
    return answer;
}

/* Clearing passes over a locked item in silence, so this looks for what is left. */
cJSON *
kerf_vault_clear(const cJSON *request, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (secret_password_clear_sync(&schema, NULL, &fault, ATTRIBUTES(request)))
        return cJSON_CreateObject();
    if (fault != NULL)
        return unusable(fault, error);
    g_autolist(GObject) left =
        secret_password_search_sync(&schema, SECRET_SEARCH_NONE, NULL, &fault, ATTRIBUTES(request));
    return left == NULL && fault == NULL ? cJSON_CreateObject() : unusable(fault, error);
}
