#include "base/pkce.h"

#include <string.h>
#include <sys/random.h>

enum { TOKEN_BYTES = 32 };

static char *
base64url(const guchar bytes[TOKEN_BYTES])
{
    char *text = g_base64_encode(bytes, TOKEN_BYTES);
    text[strcspn(text, "=")] = '\0';
    return g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_');
}

char *
kerf_random_token(void)
{
    guchar bytes[TOKEN_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0)
        g_error("The system gives no random bytes.");
    return base64url(bytes);
}

char *
kerf_pkce_challenge(const char *verifier)
{
    guchar digest[TOKEN_BYTES];
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)verifier, -1);
    g_checksum_get_digest(checksum, digest, &(gsize){ sizeof digest });
    return base64url(digest);
}
