/* job.h: one background command, on a thread of its own. Thread-safe. */
#pragma once

#include "agent/agent.h"

typedef struct KerfJob KerfJob;

/* `request` is as for process.run. Returns once the command has leave to start, which may take an
 * answer from the user. */
KerfJob *kerf_job_start(const KerfAgent *agent, const char *id, const KerfServiceRequest *request,
                        GError **error);

/* It is counted. The last to let go stops it, and waits for that. */
KerfJob *kerf_job_ref(KerfJob *job);
void kerf_job_unref(KerfJob *job);

const char *kerf_job_id(const KerfJob *job);
gboolean kerf_job_is_running(KerfJob *job);

/* Does not wait. */
void kerf_job_stop(KerfJob *job, gboolean by_user);

/* Returns once it has ended, or sooner for either other reason. */
void kerf_job_wait(KerfJob *job, gint64 milliseconds, GCancellable *cancellable);

/* {status, report, exit_code?}; with `output`, also the text, stdout and stderr that are unread. */
cJSON *kerf_job_read(KerfJob *job, gboolean output);

/* A sentence on it as it is now. */
char *kerf_job_describe(KerfJob *job);

/* TRUE once, if it has ended and kerf_job_read has not said so. */
gboolean kerf_job_take_ending(KerfJob *job);

/* Whether either of those has given its ending away. */
gboolean kerf_job_is_told(KerfJob *job);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfJob, kerf_job_unref)
