/* calls.h: shows a session's tool calls in the editor, with their output and diffs. */
#pragma once

#include "acp/outlet.h"

typedef struct AcpCalls AcpCalls;

AcpCalls *acp_calls_new(AcpOutlet *outlet);
void acp_calls_free(AcpCalls *calls);

/* Any event, or a record of `history`. */
void acp_calls_take(AcpCalls *calls, const cJSON *event);

/* Those without a result will get none. */
void acp_calls_end_turn(AcpCalls *calls);

/* The `toolCall` of a request for permission. One is made up if no running call asks. */
cJSON *acp_calls_present(AcpCalls *calls, const cJSON *approval);

/* Undoes that, once it has been answered. */
void acp_calls_settle(AcpCalls *calls, const cJSON *approval, gboolean allowed);
