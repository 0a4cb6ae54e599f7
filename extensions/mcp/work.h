/* work.h: functions on workers, and waits that end when the call is cancelled. */
#pragma once

#include <kerf/tool.h>

#define MCP_NEVER G_MAXINT64

typedef void (*McpWorkFunc)(KerfCall *call, gpointer data);

/* Returns the worker's number, or 0. Either way `data` goes to `drop`, which may be NULL. */
guint mcp_work_start(KerfCall *call, McpWorkFunc work, gpointer data, GDestroyNotify drop,
                     GError **error);
void mcp_work_stop(KerfCall *call, guint worker);

/* The handler of own:worker. */
char *mcp_work_run(KerfCall *call, GError **error);

/* A flag is a descriptor, which is readable while it is raised. Close it to free it. */
int mcp_flag_new(void);
void mcp_flag_raise(int flag);
void mcp_flag_lower(int flag);

gint64 mcp_deadline_in(gint64 milliseconds);

/* FALSE if the deadline or a cancellation comes first. With a `flag` of -1 it is a pause. */
gboolean mcp_flag_await(int flag, KerfCall *call, gint64 deadline);
