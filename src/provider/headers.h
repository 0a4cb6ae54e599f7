/* headers.h: the headers that say who calls: the key, the format's version and the user's own. */
#pragma once

#include "provider/wire.h"

/* Each is "Name: value". One of the setting `headers` replaces kerf's own of that name. Any of them
 * may be a secret, so the error quotes no value. */
GStrv kerf_headers_new(const KerfWire *wire, const cJSON *settings, GError **error);

/* "Name: value" for a member of an object, if that can be sent. Content-Type needs `sets_type`. */
char *kerf_header_line(const cJSON *header, gboolean sets_type, GError **error);
