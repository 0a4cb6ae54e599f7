/* report.h: describes a session's extensions, as the query list_extensions does. */
#pragma once

#include "extension/registry.h"

cJSON *kerf_extensions_report(KerfRegistry *registry);

/* The value of one of `member`'s settings: the user's, else its default, else NULL without an
 * error. */
cJSON *kerf_extension_setting(const KerfRoster *roster, const KerfMember *member,
                              const cJSON *definition, GError **error);
