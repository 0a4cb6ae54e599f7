/* lease.h: the workspace as one client has it: with a sandbox of its own, and with what the server
 * keeps for it behind handles. All of it goes once the lease has ended and no request uses it.
 * Thread-safe. */
#pragma once

#include "serve/route.h"
#include "workspace/workspace.h"

typedef struct {
    KerfWorkspace *workspace;
    GPtrArray *notices;
    GCancellable *ended; /* NULL for the one that requests without a lease share */

    GMutex lock; /* for the rest, which is private */
    GHashTable *held, *lent;
} KerfLease;

/* `hops` counts the servers that the request has gone through already. */
KerfLease *kerf_lease_new(const KerfServing *serving, gint64 hops, gboolean shared, GError **error);
KerfLease *kerf_lease_ref(KerfLease *lease);
void kerf_lease_unref(KerfLease *lease);

/* Also tells one kind of handle from another. */
typedef void KerfReleaseFunc(KerfLease *lease, gpointer data);

typedef struct {
    KerfLease *lease;
    KerfReleaseFunc *release; /* is called with the last reference, unless `data` was stolen */
    gpointer data;
} KerfHeld;

/* Takes `data`, and returns its handle: `wanted`, or a new one for NULL. */
cJSON *kerf_lease_hold(KerfLease *lease, const char *wanted, KerfReleaseFunc *release,
                       gpointer data);

/* A new reference. With `take`, the handle is void afterwards. */
KerfHeld *kerf_lease_find(KerfLease *lease, const char *handle, KerfReleaseFunc *kind,
                          gboolean take, GError **error);
void kerf_held_unref(KerfHeld *held);

/* Lets the client name, in changes that it sends back, the scratch files of these and their paths
 * in git's own folder. Recalling is for when the files go. */
void kerf_lease_lend(KerfLease *lease, const KerfChangeset *changeset);
void kerf_lease_recall(KerfLease *lease, const KerfChangeset *changeset);

/* Fails unless the canonical `path` is in one of the folders. */
gboolean kerf_lease_admit(const KerfLease *lease, const char *path, GError **error);

/* The member `key` as a canonical path in one of the folders. A link on the way is refused, so that
 * what a client has judged is what is opened. One at the end stands for itself. */
char *kerf_lease_path(const KerfLease *lease, const cJSON *body, const char *key, GError **error);

/* Fails unless every path in it is inside, or was lent. */
gboolean kerf_lease_admit_changes(KerfLease *lease, const KerfChangeset *changeset, GError **error);

/* The same for just the `file` of an image. */
gboolean kerf_lease_admit_image(KerfLease *lease, const KerfImage *image, GError **error);

typedef struct {
    KerfLease *lease;
    KerfWorkspace *workspace;
    KerfExchange *exchange;
    const cJSON *body;
    const KerfServing *serving;
} KerfLeased;

/* Of `hooks`, only the judge and the output are set, and they lead to the client. */
typedef cJSON *KerfJobFunc(const KerfLeased *request, const KerfCommand *hooks,
                           GCancellable *cancellable, GError **error);

/* Runs `work` as a command is run, so that the ops `answer` and `stop` reach it. */
cJSON *kerf_job_run(const KerfLeased *request, KerfJobFunc *work, GError **error);

typedef enum {
    KERF_OP_OWN_LEASE = 1 << 0, /* it leaves a handle */
    KERF_OP_REPLAYED = 1 << 1,  /* the same "id" again gets the first answer */
    KERF_OP_UNREPEATED = 1 << 2 /* the same "id" again is refused */
} KerfOpTraits;

typedef struct {
    const char *name;
    cJSON *(*run)(const KerfLeased *request, GError **error);
    KerfOpTraits traits;
} KerfOp;

/* Below /api/fs, /api/command and /api/fetch. Each ends with a NULL name. */
extern const KerfOp kerf_ops_fs[], kerf_ops_command[], kerf_ops_fetch[];

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfLease, kerf_lease_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfHeld, kerf_held_unref)
