/* server.h: one language server. Its worker reads all that it says, and one call at a time uses it.
 */
#pragma once

#include "config.h"

#include <kerf/work.h>

typedef enum { LSP_STOPPED, LSP_STARTING, LSP_READY, LSP_FAILED } LspState;

/* Hears that a state has changed. No lock is held. */
typedef void (*LspStateFunc)(KerfCall *call);

typedef struct {
    const cJSON *setup; /* replaced atomically; each lasts as long as the session */
    const char *root;
    gboolean remote; /* it runs on another machine, with the workspace */
    LspStateFunc on_state;
    int turn; /* a flag, raised while nobody uses it */
    int news; /* a flag, raised when it has said something */
    gint
        listed; /* atomic: since its files were listed, only edits that it checked have been made */

    /* For the call that uses it. */
    GHashTable *stamps; /* of its language's files, by path; NULL until they are listed */
    gint64 epoch;       /* counts the changes to any of them */
    gint64 serial;      /* for requests and versions */
    guint worker;
    gboolean excused; /* an edit's result has said that it is not checking */

    GMutex lock; /* for the rest, and never held across a request */
    LspState state;
    guint run; /* counts its processes, so that one that is ending is not heard */
    int crashes;
    char *fault;
    cJSON *capabilities;
    gboolean pulls;      /* it offers textDocument/diagnostic */
    gboolean counts_bom; /* as clangd does, which reads even open headers from the disk */
    gboolean late;       /* it has not answered since a wait for it ran out */
    gint64 heard;        /* when it last said anything */
    gint64 awaited;      /* the request whose answer goes to `reply` */
    cJSON *reply;
    cJSON *edits;          /* what it asks to apply, while that is welcome; else NULL */
    cJSON *busy;           /* has a member for each piece of work that it reports */
    GHashTable *documents; /* by path. Only the call that uses it adds and removes them */
} LspServer;

/* A call's turn with a server. */
typedef struct {
    KerfCall *call;
    LspServer *server;
    gint64 deadline;
    gboolean hurried; /* the deadline is an edit's, so a server that misses it need not have hung */
} LspUse;

/* Takes `documents`, which is empty. */
LspServer *lsp_server_new(const cJSON *setup, const char *root, gboolean remote,
                          GHashTable *documents, LspStateFunc on_state);
void lsp_server_free(LspServer *server);

const cJSON *lsp_server_setup(LspServer *server);
LspState lsp_server_state(LspServer *server);

/* Waits for the turn. A `deadline` of 0 is the server's own timeout. */
gboolean lsp_use_begin(LspUse *use, KerfCall *call, LspServer *server, gint64 deadline,
                       GError **error);
void lsp_use_end(LspUse *use);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LspUse, lsp_use_end)

/* Stops it, and forgets its faults. */
void lsp_use_reset(LspUse *use);

/* Waits until `holds`, which runs under the lock. Fails at the deadline, or if the server ends. */
typedef gboolean (*LspCondition)(const LspServer *server, gconstpointer data);
gboolean lsp_use_await(LspUse *use, LspCondition holds, gconstpointer data, GError **error);

/* Both take `params`. The result of a request may be JSON's null. */
void lsp_use_notify(LspUse *use, const char *method, cJSON *params);
cJSON *lsp_use_request(LspUse *use, const char *method, cJSON *params, GError **error);

/* Whether it runs this command for workspace/executeCommand. */
gboolean lsp_server_runs(const LspServer *server, const char *command);

/* For reader.c. `message` is taken. An end of any run but the current one is ignored. */
void lsp_server_send(LspServer *server, KerfCall *call, guint run, cJSON *message);
char *lsp_server_name(const LspServer *server, guint run);
void lsp_server_end(LspServer *server, KerfCall *call, guint run, const char *how);
void lsp_use_begin_run(LspUse *use, LspState state);
