/* transcript.h: turns the events of a conversation into updates for the editor. */
#pragma once

#include "acp/calls.h"

typedef struct {
    AcpOutlet *outlet;
    AcpCalls *calls;
    gboolean said, thought; /* the reply has had such deltas */
    gint64 window;          /* the model's, in tokens; 0 if unknown */
    double cost;
} AcpTranscript;

/* Any event. */
void acp_transcript_take(AcpTranscript *transcript, const cJSON *event);

/* The `records` of a `history` event. */
void acp_transcript_replay(AcpTranscript *transcript, const cJSON *records);
