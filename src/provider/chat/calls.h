/* calls.h: joins the fragments in which Chat Completions streams tool calls. */
#pragma once

#include "provider/reply.h"

typedef struct KerfChatCalls KerfChatCalls;

/* The calls are added to `reply`. */
KerfChatCalls *kerf_chat_calls_new(KerfReply *reply);
void kerf_chat_calls_free(KerfChatCalls *calls);

/* `fragment` is one item of "tool_calls". If `is_whole`, it never continues an earlier call. */
void kerf_chat_calls_add(KerfChatCalls *calls, const cJSON *fragment, gboolean is_whole);
