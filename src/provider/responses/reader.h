/* reader.h: reads a Responses reply. wire.h has the contract. */
#pragma once

#include "provider/reply.h"

gpointer kerf_responses_open_reader(KerfReply *reply);
void kerf_responses_read_event(gpointer reader, const cJSON *event);
gboolean kerf_responses_read_unstreamed(gpointer reader, const cJSON *body);
void kerf_responses_close_reader(gpointer reader);
