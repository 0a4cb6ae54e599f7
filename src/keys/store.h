/* store.h: the profile's stored keys. keys.json lists them, and each is in the system keyring or
 * sealed in that file. `cancel` is as in child.h. None of this needs GIO, so kerf may link it. */
#pragma once

#include "base/json.h"

/* {id: {origin, item | box}}. An id is a vendor's, or EXTENSION/NAME. */
cJSON *kerf_key_store_list(GError **error);

/* Whether it has a key for this vendor at its present address. */
gboolean kerf_key_store_has(const cJSON *vendor);

/* NULL without an error if it has none. KERF_ERROR_DENIED if the passphrase is missing or wrong. */
char *kerf_key_store_get(const char *id, const char *origin, int cancel, GError **error);

/* Returns where the key went: "keyring" or "file". `passphrase` may be NULL for the one that is
 * kept, and is kept if it was needed. KERF_ERROR_DENIED if it is missing or wrong. */
const char *kerf_key_store_put(const cJSON *vendor, const char *key, const char *passphrase,
                               int cancel, GError **error);

/* The same for any text. */
const char *kerf_key_store_write(const char *id, const char *origin, const char *key,
                                 const char *passphrase, int cancel, GError **error);

/* Needs no passphrase. If the keyring fails, the key is still struck from the list. */
gboolean kerf_key_store_remove(const char *id, GError **error);

/* Whether a passphrase has been chosen. */
gboolean kerf_key_store_has_passphrase(void);

/* Keeps `passphrase` for the process, if it is right. */
gboolean kerf_key_store_unlock(const char *passphrase, int cancel, GError **error);
