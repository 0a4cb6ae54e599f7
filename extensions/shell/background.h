/* background.h: commands that go on after their call, and the tools that follow them up. */
#pragma once

#include <kerf/tool.h>

/* Takes `process`, the parameters of process.start. */
char *background_start(KerfCall *call, cJSON *process, GError **error);

extern const KerfTool background_output, background_kill;
