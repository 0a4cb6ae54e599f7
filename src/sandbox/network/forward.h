/* forward.h: lets the host's 127.0.0.1 reach servers in the sandbox. Thread-safe. */
#pragma once

#include "base/json.h"

typedef struct KerfForwards KerfForwards;

/* Returns an unbound socket from inside the sandbox, or -1. Called on other threads. */
typedef int (*KerfSocketFunc)(gpointer data, int family, GError **error);

KerfForwards *kerf_forwards_new(KerfSocketFunc open_inside, gpointer data);
void kerf_forwards_free(KerfForwards *forwards);

/* Nothing need listen on `port` yet. A `host_port` of 0 picks a free one. Returns that, or 0. */
guint kerf_forwards_add(KerfForwards *forwards, guint port, guint host_port, GError **error);

/* Also ends its connections. */
gboolean kerf_forwards_remove(KerfForwards *forwards, guint port, GError **error);

/* [{port, listening, host_port?}], in order: what is forwarded, and what listens in the network
 * namespace of the process `inside`. */
cJSON *kerf_forwards_list(KerfForwards *forwards, GPid inside);
