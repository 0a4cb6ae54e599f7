/* denial.h: tells from a failed command's output whether the sandbox was the cause. */
#pragma once

#include <kerf/tool.h>

/* If so, names it in the call's summary, and adds lines for the model to `notes`. `level` is the
 * one that the command ran at. */
void explain_denials(KerfCall *call, const char *level, const char *output, GString *notes);
