/* source.h: where a vendor's key comes from, and where it may go. */
#pragma once

#include "base/json.h"

/* That of its base_url, or NULL. */
char *kerf_key_vendor_origin(const cJSON *vendor);

/* The value of the vendor's `key_variable`, or NULL. Borrowed. */
const char *kerf_key_in_environment(const cJSON *vendor);

/* The `key_command` that the user's own settings give this vendor at this origin, or NULL. */
char *kerf_key_own_command(const cJSON *vendor);

/* `text` without the blanks around it, if that can be a key. The error does not quote it. */
char *kerf_key_tidy(const char *text, GError **error);

/* The vendor's entry without what a workspace says of it. NULL if only that gives it its server. */
cJSON *kerf_key_own_vendor(const cJSON *vendor);
