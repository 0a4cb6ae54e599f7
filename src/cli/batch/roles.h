/* roles.h: the two processes that each task of `kerf batch` has, and what passes between them.
 *
 *     kerf batch → parallel → kerf --batch-link → [ssh →] kerf --batch-worker
 *
 * Parallel sees only numbers and fixed words, since it hands all that it gets to a shell. It runs
 * the link as its command, or as its ssh. The task goes down the worker's standard input and the
 * result comes up its output, so a host is sent no file that a cut link could leave there.
 *
 * Down: KERF_BATCH_HEADER with the length of {task, session, profile, token?}; that JSON; and for a
 * task with a `commit`, a pack of it. Closing the input then stops the worker.
 * Up: the line KERF_BATCH_GREETING, after whatever a login prints; the session's events; the line
 * {type: KERF_BATCH_END, commit?, error?, patch_size}; and the patch. */
#pragma once

#define KERF_BATCH_LINK_FLAG "--batch-link"
#define KERF_BATCH_WORKER_FLAG "--batch-worker"

#define KERF_BATCH_GREETING "kerf-batch 1"
#define KERF_BATCH_HEADER KERF_BATCH_GREETING " %010zu\n"
#define KERF_BATCH_END "batch_end"

/* The link's environment has the path of kerf, and the JSON {folder, hosts, lock, lifeline,
 * session, profile, token?, passphrase?}. `lock` and `lifeline` are descriptors that it inherits.
 */
#define KERF_BATCH_SELF "KERF_BATCH_SELF"
#define KERF_BATCH_PLAN "KERF_BATCH_PLAN"

/* In the results folder while a batch runs: N.json for Parallel's job N, and hostN once lost. */
#define KERF_BATCH_QUEUE ".queue"

/* `words` follow the flag. Both return the exit status. */
int kerf_batch_link(char **words);
int kerf_batch_worker(void);
