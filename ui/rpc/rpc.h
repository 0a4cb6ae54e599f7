/* rpc.h: JSON-RPC 2.0 on standard input and output, one message a line. Main thread only. */
#pragma once

#include "base/json.h"

enum { KERF_RPC_LINE_MB = 64 };

enum {
    KERF_RPC_PARSE_ERROR = -32700,
    KERF_RPC_INVALID_REQUEST = -32600,
    KERF_RPC_NO_METHOD = -32601,
    KERF_RPC_INVALID_PARAMS = -32602,
    KERF_RPC_FAILED = -32603,
};

typedef struct KerfRpc KerfRpc;

/* Both are borrowed. `id` is NULL for a notification, and `params` is NULL or an object. */
typedef void KerfRpcFunc(const cJSON *id, const cJSON *params, gpointer data);

typedef struct {
    const char *name;
    KerfRpcFunc *run;
    gboolean is_notification;
} KerfRpcMethod;

/* `result` is borrowed, and NULL if the peer answered with an error. */
typedef void KerfRpcAnswerFunc(const cJSON *result, gpointer data);

/* Takes both streams for itself: from here on, what else is printed goes to standard error. Call it
 * before any thread starts. `methods` ends with a NULL name. */
KerfRpc *kerf_rpc_new(const KerfRpcMethod *methods, gpointer data, GError **error);
void kerf_rpc_free(KerfRpc *rpc);

/* Runs the main loop until the peer leaves. A signal is KERF_ERROR_CANCELLED. */
gboolean kerf_rpc_run(KerfRpc *rpc, GError **error);

/* These take the JSON that is not const, and wait while the peer does not read. */
void kerf_rpc_reply(KerfRpc *rpc, const cJSON *id, cJSON *result);
void kerf_rpc_reply_error(KerfRpc *rpc, const cJSON *id, int code, cJSON *message, cJSON *details);
void kerf_rpc_fail(KerfRpc *rpc, const cJSON *id, int code, const char *message);
void kerf_rpc_notify(KerfRpc *rpc, const char *method, cJSON *params);

/* Returns its id, which is never 0. */
guint kerf_rpc_request(KerfRpc *rpc, const char *method, cJSON *params, KerfRpcAnswerFunc *answered,
                       gpointer data);

/* Its answer will be ignored. The peer is told by the notification `method`, with `requestId`. */
void kerf_rpc_withdraw(KerfRpc *rpc, guint id, const char *method);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfRpc, kerf_rpc_free)
