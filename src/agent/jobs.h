/* jobs.h: a session's background commands. Thread-safe. */
#pragma once

#include "agent/agent.h"

/* Borrows `agent`. */
KerfJobs *kerf_jobs_new(const KerfAgent *agent);

/* Stops them all, and waits. */
void kerf_jobs_free(KerfJobs *jobs);

/* For the user. FALSE if no such command runs. */
gboolean kerf_jobs_stop(KerfJobs *jobs, const char *id);

/* A line for each that runs; NULL if none does. */
char *kerf_jobs_print(KerfJobs *jobs);

/* A note on those that have ended unknown to the model, with an earlier kerf too; or NULL. */
char *kerf_jobs_news(KerfJobs *jobs);

/* process.start, process.read and process.kill */
void kerf_jobs_add_services(KerfAgent *agent);
