/* oauth_config.h: reads the `oauth` of a server's entry. Does no I/O. */
#pragma once

#include "base/json.h"

/* An object of texts, by the names in docs/mcp.md, and `fault` if one cannot be used. Other
 * members are passed over, since the file may be another program's too. */
cJSON *mcp_oauth_config_read(const cJSON *written);
