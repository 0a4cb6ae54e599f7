/* fd.h: work on file descriptors. On failure these return FALSE or -1, and errno says why. */
#pragma once

#include <glib.h>

/* `g_auto(KerfFd) fd = open(...)` is closed at the end of its block. Closing keeps errno. */
typedef int KerfFd;
void kerf_fd_close(KerfFd fd);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(KerfFd, kerf_fd_close, -1)

gboolean kerf_fd_write(int fd, const void *bytes, gsize length);

/* A file in memory with these bytes, to be read from its start. Nobody can change it. */
int kerf_fd_sealed(GBytes *bytes);

/* Makes `name` in the open `folder`, with these bytes, or leaves nothing. It must not exist. */
gboolean kerf_fd_create(int folder, const char *name, const void *bytes, gsize length);

/* Opens the folder .agents/`subpath` of a workspace. A cloned repository could hold links there,
 * so none is followed. With `create`, it is made if missing, private and ignored by git. */
int kerf_fd_open_private(const char *root, const char *subpath, gboolean create);

/* The same for a folder that may be committed. It is made if missing. */
int kerf_fd_open_shared(const char *root, const char *subpath);
