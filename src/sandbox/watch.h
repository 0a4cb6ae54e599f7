/* watch.h: notices when a protected path is created or replaced while a command runs. A mount
 * cannot protect a path that is missing, and it is lost if the file is replaced from outside. */
#pragma once

#include <glib.h>

typedef struct KerfWatch KerfWatch;

KerfWatch *kerf_watch_new(void);
void kerf_watch_free(KerfWatch *watch);
void kerf_watch_add(KerfWatch *watch, const char *path);

/* For a path that nothing protects: also notices a write to it, or to a file directly in it. */
void kerf_watch_add_content(KerfWatch *watch, const char *path);

/* A line of warning for each path that is not as it was, or NULL. */
char *kerf_watch_warnings(const KerfWatch *watch);
