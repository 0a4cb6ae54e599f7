/* overview.h: code_overview, and the hooks that tell of symbols and syntax errors. */
#pragma once

#include "symbols.h"

#include <kerf/tool.h>

enum { SYNTAX_MAX_LINES = 200 };

extern const KerfTool syntax_tool_overview;

void syntax_overview_add_hooks(const KerfHost *host, KerfHostPlugin *plugin);

/* Lines about the folder at `path`, whose SyntaxIndexed `files` these are: what is at its top, its
 * manifests, and its subfolders down to `depth`. At most about `room` bytes. */
void syntax_overview_layout(KerfCall *call, GString *out, const char *path, const GPtrArray *files,
                            guint depth, gsize room);

/* The hook syntax.standin. */
char *syntax_standin(KerfCall *call, GError **error);
