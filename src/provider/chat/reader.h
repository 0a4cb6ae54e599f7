/* reader.h: reads a Chat Completions reply. wire.h has the contract. */
#pragma once

#include "provider/reply.h"

gpointer kerf_chat_open_reader(KerfReply *reply);
void kerf_chat_read_event(gpointer reader, const cJSON *event);
gboolean kerf_chat_read_unstreamed(gpointer reader, const cJSON *body);
void kerf_chat_close_reader(gpointer reader);
