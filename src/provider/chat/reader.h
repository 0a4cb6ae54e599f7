/* reader.h: reads a Chat Completions reply. wire.h has the contract. */
#pragma once

#include "provider/reply.h"

gpointer kerf_chat_open_reader(KerfReply *reply);
gboolean kerf_chat_read_event(gpointer reader, const char *name, const char *data, gsize length);
gboolean kerf_chat_read_unstreamed(gpointer reader, const cJSON *body);
void kerf_chat_close_reader(gpointer reader);
