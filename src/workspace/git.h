/* git.h: what kerf reads from a repository with libgit2. */
#pragma once

#include "workspace/changeset.h"

/* Call before any libgit2 function. The first call takes 10 ms, so it is not made at start. */
void kerf_git_init(void);

/* The file or link at the absolute `path` as a checkout of HEAD would leave it; nothing if HEAD
 * lacks it. Fails outside a repository. */
gboolean kerf_git_committed(const char *path, KerfImage *image, GError **error);
