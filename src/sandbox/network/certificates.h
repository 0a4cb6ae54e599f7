/* certificates.h: keeps the user's own certificate authorities usable in the sandbox. */
#pragma once

#include "sandbox/layout.h"

/* Takes `environment`, and returns it with SSL_CERT_FILE and its kin. Links in their paths are
 * resolved, since one may lie where a command cannot see it. */
GStrv kerf_certificates_announce(GStrv environment);

/* Makes what they name readable where `layout` covers it, if it holds certificates and no key. */
void kerf_certificates_reveal(KerfLayout *layout);
