#include "report.h"

#include "../protocol.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_SET_UP_FAILED = 125 };

void
fail(const char *step, ...)
{
    const char *reason = strerror(errno);
    char text[PATH_MAX];
    va_list arguments;
    va_start(arguments, step);
    vsnprintf(text, sizeof text, step, arguments);
    va_end(arguments);
    if (dprintf(KERF_FD_REPORT, "cannot %s: %s", text, reason) < 0)
        fprintf(stderr, "kerf-sandbox: cannot %s: %s\n", text, reason);
    _exit(EXIT_SET_UP_FAILED);
}

int
must(long result, const char *step)
{
    if (result < 0)
        fail("%s", step);
    return (int)result;
}
