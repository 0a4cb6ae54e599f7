/* leave.h: gets leave to start a command. */
#pragma once

#include "permission/errand.h"

gboolean kerf_leave_to_start(const KerfErrand *errand, GError **error);

/* For a direct run of a command that could not be staged, because of `obstacle`. */
gboolean kerf_leave_to_go_direct(const KerfErrand *errand, const char *question,
                                 const char *obstacle, GError **error);
