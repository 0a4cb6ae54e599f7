/* site.h: what a session that works in a worktree has besides: that worktree, and a gate to the
 * files of its origin. */
#pragma once

#include "session/parts.h"
#include "workspace/merge.h"

typedef struct KerfSite {
    KerfWorkspace *origin;
    KerfRulebook *rules; /* the origin's, as is the gate */
    KerfGate *gate;
    KerfWorktree *worktree; /* owns the session's workspace */

    /* Set for the time of a merge, to put the gate's question. */
    cJSON *(*ask)(const KerfTicket *ticket, cJSON *approval, gpointer data);
    gpointer data;
} KerfSite;

/* Moves the session, whose workspace and rules are so far the origin's, into its worktree. */
gboolean kerf_site_open(KerfParts *parts, GPtrArray *notices, GCancellable *cancellable,
                        GError **error);

/* Frees the session's workspace. The worktree goes too, unless it may hold unmerged work. */
void kerf_site_close(KerfParts *parts);

/* As kerf_merge_new. */
KerfMerge *kerf_site_survey(KerfParts *parts, gboolean bold, GCancellable *cancellable,
                            GError **error);
