/* calls.h: the client's tool calls, from request to result. Those that only read run at once, and
 * the others one after another. */
#pragma once

#include "rpc/conduit.h"
#include "rpc/rpc.h"

typedef struct McpCalls McpCalls;

/* All borrowed. */
typedef struct {
    const cJSON *id, *params;
    gboolean modern;  /* of 2026-07-28, where a question ends the request, and a retry answers it */
    gboolean may_ask; /* the client shows forms */
} McpRequest;

McpCalls *mcp_calls_new(KerfRpc *rpc, KerfConduit *conduit);

/* Once the conduit has been closed. Those that await a result fail with `problem`. */
void mcp_calls_free(McpCalls *calls, const char *problem);

void mcp_calls_start(McpCalls *calls, const McpRequest *request, gboolean only_reads);
void mcp_calls_cancel(McpCalls *calls, const cJSON *id);

/* Any event. */
void mcp_calls_take(McpCalls *calls, const cJSON *event);

/* Takes `result`, and adds what the request's era requires. */
void mcp_reply(KerfRpc *rpc, const cJSON *id, gboolean modern, cJSON *result);

cJSON *mcp_server_info(void);
