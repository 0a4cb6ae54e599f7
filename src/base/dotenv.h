/* dotenv.h: reads the NAME=value lines of a .env file. Does no I/O, and expands nothing. */
#pragma once

#include "base/json.h"

/* An object of texts, in which a name may come twice. Names are in upper case. Lines that set
 * nothing are passed over, since the file is mostly another program's. */
cJSON *kerf_dotenv_parse(const char *bytes, gsize length);
