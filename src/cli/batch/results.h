/* results.h: a batch's results folder. docs/batch.md describes it. */
#pragma once

#include "base/json.h"

/* Makes the folder if need be, and returns the descriptor that holds its lock, or -1. Programs
 * inherit that. */
int kerf_results_open(const char *folder, GError **error);

/* The result of this very task; its `state` is "waiting" if there is none. */
cJSON *kerf_results_get(const char *folder, const cJSON *task);

/* One run of a task. */
typedef struct {
    int received, log; /* for the worker's output and errors */
    gboolean greeted;  /* a worker took the task */
    gboolean whole;    /* and all of its answer came */
    char *place;
    cJSON *result;
    gint64 began;
} KerfAttempt;

/* Clears the task's own folder. `host` is NULL for this machine. */
gboolean kerf_attempt_begin(KerfAttempt *attempt, const char *folder, const cJSON *task,
                            const char *host, GError **error);

/* Sorts what was received into the task's files. */
gboolean kerf_attempt_read(KerfAttempt *attempt, GError **error);

/* Saves the result, which has that state unless the answer is whole. */
gboolean kerf_attempt_end(KerfAttempt *attempt, const char *state, GError **error);
void kerf_attempt_clear(KerfAttempt *attempt);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KerfAttempt, kerf_attempt_clear)
