/* reader.h: reads a Gemini reply. wire.h has the contract. */
#pragma once

#include "provider/reply.h"

gpointer kerf_gemini_open_reader(KerfReply *reply);
void kerf_gemini_read_event(gpointer reader, const cJSON *event);
gboolean kerf_gemini_read_unstreamed(gpointer reader, const cJSON *body);
void kerf_gemini_close_reader(gpointer reader);
