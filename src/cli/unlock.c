#include "unlock.h"

#include "ask.h"
#include "base/passphrase.h"
#include "base/settings.h"
#include "console.h"
#include "keys/source.h"
#include "keys/store.h"
#include "provider/vendors.h"

#include <unistd.h>

static gboolean
model_needs_passphrase(const KerfInvocation *invocation)
{
    g_autoptr(KerfSettings) settings =
        kerf_settings_load(kerf_json_get(invocation->session, "flags"), NULL);
    const cJSON *values = settings != NULL ? kerf_settings_values(settings) : NULL;
    const char *at = strrchr(kerf_json_get_string(values, "model", ""), '@');
    g_autoptr(cJSON) vendors = at != NULL ? kerf_vendors_load(values, NULL) : NULL;
    const cJSON *vendor = vendors != NULL ? kerf_vendors_find(vendors, at + 1, NULL) : NULL;
    g_autoptr(cJSON) stored = kerf_key_store_list(NULL);
    return vendor != NULL && kerf_key_in_environment(vendor) == NULL &&
           *kerf_json_get_string(vendor, "key_command", "") == '\0' && kerf_key_store_has(vendor) &&
           kerf_json_get(kerf_json_get(stored, vendor->string), "box") != NULL;
}

void
kerf_cli_unlock(const KerfInvocation *invocation)
{
    g_autofree char *kept = kerf_passphrase_get();
    if (kept != NULL || !isatty(STDIN_FILENO) || !kerf_key_store_has_passphrase() ||
        !model_needs_passphrase(invocation))
        return;
    while (TRUE) {
        g_autofree char *given = kerf_ask_secret("Passphrase of your keys (Enter to skip): ");
        g_autoptr(GError) error = NULL;
        if (given == NULL || *given == '\0' || kerf_key_store_unlock(given, -1, &error))
            return;
        kerf_console_note("%s", error->message);
    }
}
