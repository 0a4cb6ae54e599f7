/* store.h: applies changesets so that they can be taken back. Their images and records are kept in
 * the user's state folder, where no repository and no command can reach them. Thread-safe. */
#pragma once

#include "workspace/changeset.h"

typedef struct KerfStore KerfStore;

/* Creates nothing until it is used. */
KerfStore *kerf_store_new(const char *root);
void kerf_store_free(KerfStore *store);

/* Writes all of `changeset` or none of it. */
gboolean kerf_store_apply(KerfStore *store, const KerfChangeset *changeset, const char *session,
                          GError **error);

/* Rolls back what a kerf was writing when it died, adding a sentence about each to `notices`. */
void kerf_store_recover(KerfStore *store, GPtrArray *notices);
