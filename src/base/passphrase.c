#include "base/passphrase.h"

#define VARIABLE "KERF_PASSPHRASE"

static GMutex lock;
static char *kept;

void
kerf_passphrase_take_from_environment(void)
{
    const char *given = g_getenv(VARIABLE);
    if (given != NULL && *given != '\0')
        kerf_passphrase_keep(given);
    g_unsetenv(VARIABLE);
}

void
kerf_passphrase_keep(const char *passphrase)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_free(kept);
    kept = g_strdup(passphrase);
}

char *
kerf_passphrase_get(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return g_strdup(kept);
}
