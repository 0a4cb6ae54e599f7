/* effort.h: how hard a model is asked to think. */
#pragma once

#include <glib.h>

typedef enum {
    KERF_EFFORT_DEFAULT, /* The model decides. The others are in rising order. */
    KERF_EFFORT_OFF,
    KERF_EFFORT_MINIMAL,
    KERF_EFFORT_LOW,
    KERF_EFFORT_MEDIUM,
    KERF_EFFORT_HIGH,
    KERF_EFFORT_XHIGH,
    KERF_EFFORT_MAX,
} KerfEffort;

gboolean kerf_effort_parse(const char *name, KerfEffort *effort, GError **error);
const char *kerf_effort_name(KerfEffort effort);

/* For models that take a number of tokens in place of a level. */
gint64 kerf_effort_budget(KerfEffort effort);
