/* folder.h: where a workspace keeps the profile's sessions. */
#pragma once

#include <glib.h>

#define KERF_JOURNAL_FOLDER "sessions"

/* The path of `name` in it. */
char *kerf_journal_folder_path(const char *root, const char *name);

/* As kerf_fd_open_private. */
int kerf_journal_folder_open(const char *root, gboolean create);
