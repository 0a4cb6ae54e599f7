/* url.h: web addresses. Does no I/O. */
#pragma once

#include <glib.h>

/* "scheme://host:port" of an http or https address, else NULL. */
char *kerf_url_origin(const char *url);
