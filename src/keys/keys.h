/* keys.h: finds a vendor's key: in its variable, else by its command, else in the store. `vendor`
 * is an entry of provider/vendors.h. */
#pragma once

#include "base/json.h"

#include <gio/gio.h>

/* NULL without an error if there is none. May block, so not for the screen's thread. Fails with
 * KERF_ERROR_DENIED if the key needs a passphrase that has not been given. */
char *kerf_keys_get(const cJSON *settings, const cJSON *vendor, GCancellable *cancellable,
                    GError **error);

/* Whether there is a key to get. Cheap: it unlocks nothing and runs no command. */
gboolean kerf_keys_has(const cJSON *settings, const cJSON *vendor);
