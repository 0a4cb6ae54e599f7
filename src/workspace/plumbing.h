/* plumbing.h: runs git for kerf's own ends, so that a repository's hooks never run, and the other
 * programs that it names only in the sandbox. */
#pragma once

#include "workspace/workspace.h"

enum { KERF_PLUMBING_MAX_OUTPUT = 32 << 20 };

/* Set the first two, and leave the rest zeroed. */
typedef struct {
    KerfWorkspace *workspace;
    GCancellable *cancellable;
    GStrv blanks; /* variables that turn filters off */
} KerfPlumbing;

void kerf_plumbing_clear(KerfPlumbing *git);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KerfPlumbing, kerf_plumbing_clear)

gboolean kerf_plumbing_is_confined(const KerfPlumbing *git);

/* Call before anything that has git read the working tree's files. */
gboolean kerf_plumbing_disarm(KerfPlumbing *git, GError **error);

/* `words` follow "git". Otherwise as in capture.h. */
GString *kerf_plumbing_read(KerfPlumbing *git, const char *const *words, int worst_code,
                            GError **error);
gboolean kerf_plumbing_write(KerfPlumbing *git, const char *const *words, int worst_code,
                             GError **error);

/* As kerf_plumbing_read, but cut at about `limit` bytes. */
GString *kerf_plumbing_read_start(KerfPlumbing *git, const char *const *words, gsize limit,
                                  GError **error);

/* What git prints, as text without its last line break. NULL if it prints nothing, or fails. */
char *kerf_plumbing_ask(KerfPlumbing *git, const char *const *words);

/* Whether a name that git gave stays in its working tree. An index can be forged. */
gboolean kerf_plumbing_is_sound(const char *name);

/* An empty set that owns its names. */
GHashTable *kerf_plumbing_new_names(void);

/* Adds to such a set the sound names that git prints, each ended by NUL. */
gboolean kerf_plumbing_list(KerfPlumbing *git, const char *const *words, GHashTable *names,
                            GError **error);
