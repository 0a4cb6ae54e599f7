#include "base/error.h"

#include <errno.h>

static const char *const code_names[] = {
    [KERF_ERROR_FAILED] = "failed",       [KERF_ERROR_INVALID] = "invalid",
    [KERF_ERROR_NOT_FOUND] = "not_found", [KERF_ERROR_DENIED] = "denied",
    [KERF_ERROR_CONFLICT] = "conflict",   [KERF_ERROR_TOO_LARGE] = "too_large",
    [KERF_ERROR_CANCELLED] = "cancelled", [KERF_ERROR_BUSY] = "failed",
    [KERF_ERROR_MISSPOKEN] = "failed",
};

GQuark
kerf_error_quark(void)
{
    return g_quark_from_static_string("kerf-error");
}

gboolean
kerf_fail(GError **error, KerfError code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(KERF_ERROR, code, format, args));
    va_end(args);
    return FALSE;
}

static KerfError
code_of_errno(int number)
{
    switch (number) {
    case ENOENT:
    case ENOTDIR:
        return KERF_ERROR_NOT_FOUND;
    case EACCES:
    case EPERM:
    case EROFS:
        return KERF_ERROR_DENIED;
    default:
        return KERF_ERROR_FAILED;
    }
}

gboolean
kerf_fail_errno(GError **error, const char *format, ...)
{
    int number = errno;
    va_list args;
    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    kerf_fail(error, code_of_errno(number), "%s: %s.", what, g_strerror(number));
    errno = number;
    return FALSE;
}

const char *
kerf_error_code_name(const GError *error)
{
    return code_names[error->domain == KERF_ERROR ? error->code : KERF_ERROR_FAILED];
}

KerfError
kerf_error_code_from_name(const char *name)
{
    for (guint code = 0; code < G_N_ELEMENTS(code_names); code++) {
        if (g_strcmp0(name, code_names[code]) == 0)
            return code;
    }
    return KERF_ERROR_FAILED;
}
