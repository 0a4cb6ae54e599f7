/* reader.h: reads a Messages reply. wire.h has the contract. */
#pragma once

#include "provider/reply.h"

gpointer kerf_anthropic_open_reader(KerfReply *reply);
void kerf_anthropic_read_event(gpointer reader, const cJSON *event);
gboolean kerf_anthropic_read_unstreamed(gpointer reader, const cJSON *body);
void kerf_anthropic_close_reader(gpointer reader);
