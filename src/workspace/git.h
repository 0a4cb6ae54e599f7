/* git.h: what kerf reads from a repository with libgit2. */
#pragma once

#include "workspace/changeset.h"

/* Call before any libgit2 function. The first call takes 10 ms, so it is not made at start. */
void kerf_git_init(void);

/* The file or link at the absolute `path` as a checkout of HEAD would leave it; nothing if HEAD
 * lacks it. Fails outside a repository. */
gboolean kerf_git_committed(const char *path, KerfImage *image, GError **error);

/* As `versioned` in workspace.h. */
gboolean kerf_git_versioned(const char *path);

/* As `find_commit_top` and `compare` there. */
char *kerf_git_commit_top(const char *root, GError **error);
KerfChangeset *kerf_git_compare(const char *root, const char *parent, const char *tree,
                                GError **error);

/* The files of one commit. Names are from the top of the working tree, and an id is NULL before the
 * first commit. */
typedef struct KerfCommit KerfCommit;

KerfCommit *kerf_commit_open(const char *top, const char *id, GError **error);
void kerf_commit_free(KerfCommit *commit);

/* Like kerf_git_committed. FALSE also if only a filter's program could tell. */
gboolean kerf_commit_read(KerfCommit *commit, const char *name, KerfImage *image);

/* Adds to the set `names`, which owns its keys, the files that differ in the commit `other`. */
gboolean kerf_commit_compare(KerfCommit *commit, const char *other, GHashTable *names,
                             GError **error);

/* How the commit or tree `other` differs, byte for byte as git holds the two. */
KerfChangeset *kerf_commit_changes(KerfCommit *commit, const char *top, const char *other,
                                   GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfCommit, kerf_commit_free)
