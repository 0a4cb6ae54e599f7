/* paths.h: where kerf's own files are. Nothing is created here. Callers free the results.
 * KERF_HOME puts the user's three folders in one; otherwise they follow XDG. */
#pragma once

#include <glib.h>

#define KERF_DEFAULT_PROFILE "default"
#define KERF_PROFILES_FOLDER "profiles"

/* Chooses the process's profile, before any thread starts. Checks only the spelling of `name`. */
gboolean kerf_path_use_profile(const char *name, GError **error);
const char *kerf_path_profile(void);  /* in lower case; borrowed */
gboolean kerf_path_has_profile(void); /* other than the default */

/* `name` in the profile's part of `folder`, which for the default is the folder itself. */
char *kerf_path_in_profile(const char *folder, const char *name);

/* The folders that hold every profile's files. */
char *kerf_path_config_root(void);
char *kerf_path_state_root(void);

/* `name` may be NULL for the folder itself. The first two are the profile's own. */
char *kerf_path_config(const char *name);
char *kerf_path_state(const char *name);
char *kerf_path_cache(const char *name);

/* Beside the engine: the launcher, bundled extensions and data. */
char *kerf_path_bundled(const char *name);

/* A short name for a workspace, to key its state and caches by. */
char *kerf_path_workspace_key(const char *root);

/* Whether `path` is `folder` or lies beneath it. Both must be canonical. */
gboolean kerf_path_is_within(const char *path, const char *folder);

/* With ~ for the home folder. */
char *kerf_path_abbreviate(const char *path);

/* `path` with the home folder in place of a leading ~. */
char *kerf_path_expand(const char *path);

/* The same two for the `home` of another machine. */
char *kerf_path_abbreviate_for(const char *home, const char *path);
char *kerf_path_expand_for(const char *home, const char *path);

/* The names in `folder`, sorted; none if it cannot be read. */
GPtrArray *kerf_sorted_names(const char *folder);
