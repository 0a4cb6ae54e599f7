/* parts.h: what the extension registers, and what its tools and commands share. */
#pragma once

#include "library.h"

extern const KerfTool skills_list_tool, skills_load_tool, skills_write_tool;

/* What the model is given: `body`, and where the skill's other files are. */
char *skills_present(KerfCall *call, const Skill *skill, const char *body);

char *skills_command(KerfCall *call, GError **error);
GStrv skills_complete(KerfCall *call, const char *before);
char *skills_own_command(KerfCall *call, GError **error);
char *skills_find_command(KerfCall *call, GError **error);
