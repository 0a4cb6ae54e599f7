#include "provider/effort.h"

#include "base/error.h"

static const struct {
    const char *name;
    gint64 budget;
} levels[] = {
    [KERF_EFFORT_DEFAULT] = { "default", 0 },    [KERF_EFFORT_OFF] = { "off", 0 },
    [KERF_EFFORT_MINIMAL] = { "minimal", 1024 }, [KERF_EFFORT_LOW] = { "low", 2048 },
    [KERF_EFFORT_MEDIUM] = { "medium", 8192 },   [KERF_EFFORT_HIGH] = { "high", 16384 },
    [KERF_EFFORT_XHIGH] = { "xhigh", 20480 },    [KERF_EFFORT_MAX] = { "max", 24576 },
};

gboolean
kerf_effort_parse(const char *name, KerfEffort *effort, GError **error)
{
    for (*effort = 0; *effort < G_N_ELEMENTS(levels); (*effort)++) {
        if (*name == '\0' || g_ascii_strcasecmp(name, levels[*effort].name) == 0)
            return TRUE;
    }
    return kerf_fail(error, KERF_ERROR_INVALID,
                     "The effort must be default, off, minimal, low, medium, high, xhigh or max.");
}

const char *
kerf_effort_name(KerfEffort effort)
{
    return levels[effort].name;
}

gint64
kerf_effort_budget(KerfEffort effort)
{
    return levels[effort].budget;
}
