/* chat.h: one session that the editor has open: its opening, its prompts and its approvals. */
#pragma once

#include "acp/outlet.h"

#include <kerf/session.h>

typedef struct AcpChat AcpChat;

typedef enum {
    ACP_NEW,
    ACP_LOAD,
    ACP_RESUME, /* as ACP_LOAD, without the replay */
    ACP_LIST,   /* only to list the folder's sessions */
} AcpPurpose;

typedef struct {
    const KerfSessionOps *engine;
    AcpEditor editor;
    /* It is of no more use, and must be freed at once. */
    void (*on_over)(AcpChat *chat, gpointer data);
    gpointer data;
} AcpHost;

/* Answers the editor's `request` once it is open. Only `host` must outlive the call. */
AcpChat *acp_chat_open(const AcpHost *host, AcpPurpose purpose, const cJSON *request,
                       const cJSON *options);

/* Stops its work, and answers what awaits an answer. */
void acp_chat_free(AcpChat *chat);

/* NULL while the editor does not know it. */
const char *acp_chat_id(const AcpChat *chat);

void acp_chat_warn(AcpChat *chat, const char *text);

/* These two answer `request`. */
void acp_chat_prompt(AcpChat *chat, const cJSON *request, const cJSON *blocks);
void acp_chat_set_mode(AcpChat *chat, const cJSON *request, const char *mode);

/* Whether that is one of its prompts. */
gboolean acp_chat_has_request(const AcpChat *chat, const cJSON *request);

void acp_chat_cancel(AcpChat *chat);
