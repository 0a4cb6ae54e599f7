/* folder.h: where a workspace keeps the profile's sessions. */
#pragma once

#include <glib.h>

#define KERF_JOURNAL_FOLDER "sessions"

/* As kerf_fd_open_private. */
int kerf_journal_folder_open(const char *root, gboolean create);
