/* vault.h: the requests that kerf-vault answers. */
#pragma once

#include "base/json.h"

/* keyring.c. Each request has `item` and `origin`. */
cJSON *kerf_vault_store(const cJSON *request, GError **error);  /* label, key -> {} */
cJSON *kerf_vault_lookup(const cJSON *request, GError **error); /* -> {key} */
cJSON *kerf_vault_clear(const cJSON *request, GError **error);  /* -> {} */

/* boxes.c. Each has `passphrase` in base64, and the `lock`, which the first seal makes. */
cJSON *kerf_vault_seal(const cJSON *request, GError **error);  /* origin, key -> {lock, box} */
cJSON *kerf_vault_open(const cJSON *request, GError **error);  /* origin, box -> {key} */
cJSON *kerf_vault_check(const cJSON *request, GError **error); /* -> {} */
