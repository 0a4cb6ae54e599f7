/* outlet.h: sends one session's updates to the editor. */
#pragma once

#include "rpc/rpc.h"

typedef struct {
    KerfRpc *rpc;
    gboolean shows_notices, shows_forms;
} AcpEditor;

typedef struct {
    const AcpEditor *editor;
    char *session;        /* NULL until the editor knows it */
    char *cwd;            /* as the editor spells it */
    char *message;        /* the id of the one that is being sent, or NULL */
    gboolean after_words; /* the latest thing shown is text of the agent's */
    gboolean prompted;    /* a prompt awaits its answer */
    GString *held;        /* notices that wait for one; may be NULL */
} AcpOutlet;

void acp_outlet_clear(AcpOutlet *outlet);

/* Takes `update`. */
void acp_outlet_update(AcpOutlet *outlet, const char *kind, cJSON *update);

/* More Markdown for the current message, which the first of these begins. */
void acp_outlet_say(AcpOutlet *outlet, const char *text);
void acp_outlet_think(AcpOutlet *outlet, const char *text);
void acp_outlet_end_message(AcpOutlet *outlet);

/* Whole messages. */
void acp_outlet_echo(AcpOutlet *outlet, const char *prompt);
void acp_outlet_remark(AcpOutlet *outlet, const char *markdown);

/* Plain text. An editor that has no place for notices gets it as a message, during a prompt. */
void acp_outlet_notice(AcpOutlet *outlet, const char *level, const char *text);
void acp_outlet_set_prompted(AcpOutlet *outlet, gboolean prompted);

/* For a tool call's `content`. The second shows plain text as it is. */
cJSON *acp_content_markdown(const char *markdown);
cJSON *acp_content_verbatim(const char *text);
