/* address.h: gives each host one spelling, and tells the internet's addresses from the rest. */
#pragma once

#include <gio/gio.h>

/* Splits "host", "host:port" or "[IPv6]:port". The host comes back in lower case with no final dot
 * or brackets, and an address in its usual form, so that 0x7f.1 is 127.0.0.1. `*port` is left alone
 * if none is named. NULL if it is malformed. */
char *kerf_authority_parse(const char *authority, guint *port);

/* "host:port", with brackets if they are needed. */
char *kerf_authority_format(const char *host, guint port);

/* NULL for an address on the internet. Otherwise what it is, such as "a private address". */
const char *kerf_address_kind(GInetAddress *address);

/* Whether `address` is in `range`, such as "10.0.0.0/8". FALSE if that is no range. */
gboolean kerf_address_is_within(GInetAddress *address, const char *range);
