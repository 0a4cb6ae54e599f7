/* child.h: runs a program whose input or output is a secret: outside the sandbox, in the home
 * folder, with no terminal. What it writes to standard error is dropped. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name; /* starts a sentence about it */
    const char *const *argv;
    const char *input;
    double timeout; /* seconds */
    int cancel;     /* a descriptor that becomes readable to abort it, or -1 */
} KerfSecretChild;

/* Its output, if it exits with 0. The error quotes none of that. */
char *kerf_secret_child_run(const KerfSecretChild *child, GError **error);
