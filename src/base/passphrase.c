#include "base/passphrase.h"

#include <stdlib.h>
#include <string.h>

#define VARIABLE "KERF_PASSPHRASE"

static GMutex lock;
static char *kept;

void
kerf_passphrase_take_from_environment(void)
{
    char *given = getenv(VARIABLE);
    g_unsetenv(VARIABLE);
    if (given == NULL || *given == '\0')
        return;
    kerf_passphrase_keep(given);
    memset(given, 0, strlen(given)); /* /proc would still show it. */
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
