#include "keys/keys.h"

#include "base/error.h"
#include "keys/child.h"
#include "keys/source.h"
#include "keys/store.h"

enum { COMMAND_TIMEOUT_S = 60 };

static char *
command_of(const cJSON *settings, const cJSON *vendor)
{
    return kerf_json_get(settings, "vendors") != NULL ? kerf_key_own_command(vendor) : NULL;
}

/* Password managers print the secret first, and notes on later lines. */
static char *
run_command(const cJSON *vendor, const char *command, int cancel, GError **error)
{
    g_autofree char *name = g_strconcat("The key_command of ", vendor->string, NULL);
    const char *const argv[] = { "/bin/sh", "-c", command, NULL };
    double timeout = kerf_json_get_double(vendor, "key_timeout", COMMAND_TIMEOUT_S);
    g_autofree char *output =
        kerf_secret_child_run(&(KerfSecretChild){ name, argv, "", timeout, cancel }, error);
    if (output == NULL)
        return NULL;
    output[strcspn(output, "\n")] = '\0';
    char *key = kerf_key_tidy(output, error);
    if (key == NULL)
        g_prefix_error(error, "%s printed no key on its first line. ", name);
    return key;
}

char *
kerf_keys_get(const cJSON *settings, const cJSON *vendor, GCancellable *cancellable, GError **error)
{
    if (kerf_key_in_environment(vendor) != NULL)
        return g_strdup(kerf_key_in_environment(vendor));
    g_autofree char *command = command_of(settings, vendor);
    if (command == NULL && *kerf_json_get_string(vendor, "key_command", "") != '\0' &&
        !kerf_key_store_has(vendor)) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "The key_command of %s is not run: it counts only in your own settings.",
                  vendor->string);
        return NULL;
    }
    g_autofree char *origin = kerf_key_vendor_origin(vendor);
    int cancel = g_cancellable_get_fd(cancellable);
    char *key = command != NULL ? run_command(vendor, command, cancel, error)
                                : kerf_key_store_get(vendor->string, origin, cancel, error);
    g_cancellable_release_fd(cancellable);
    return key;
}

gboolean
kerf_keys_has(const cJSON *settings, const cJSON *vendor)
{
    if (kerf_key_in_environment(vendor) != NULL || kerf_key_store_has(vendor))
        return TRUE;
    g_autofree char *command = command_of(settings, vendor);
    return command != NULL;
}
