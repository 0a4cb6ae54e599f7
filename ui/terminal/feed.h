/* feed.h: turns the events of one conversation, a session's or a subagent's, into the items of a
 * transcript. */
#pragma once

#include "terminal/items/message.h"
#include "terminal/items/reply.h"
#include "terminal/widgets/transcript.h"

#include <cJSON.h>

/* The latest slash command of an extension's. */
typedef struct {
    char *id, *name;
    KerfItem *typed; /* until its turn ends, or goes on to the model */
    KerfItem *row;   /* NULL until it asks, prints or changes something */
    gboolean running;
} KerfFedCommand;

typedef struct {
    KerfTranscript *transcript;            /* borrowed */
    KerfItem *replies[KERF_N_REPLY_KINDS]; /* those now streaming */
    GHashTable *calls;                     /* items without a result, by call id */
    KerfItem *ended_call;                  /* whose changes, or a hook's, may follow its result */
    char *ended_call_id;
    KerfFedCommand command;
    KerfItem *compaction; /* the one under way */
    char *complaint;      /* why one failed in this turn, which may end for the same reason */
} KerfFeed;

/* The monotonic time at which it happened, which for a server's may be long ago. */
gint64 kerf_event_time(const cJSON *event);

void kerf_feed_init(KerfFeed *feed, KerfTranscript *transcript);
void kerf_feed_clear(KerfFeed *feed);

/* Ignores an event that shows nothing. Members may be stolen. Unless it is `live`, it is a record
 * of the session file. */
void kerf_feed_apply(KerfFeed *feed, cJSON *event, gboolean live);

/* The row of the event's `call_id`, which is made if need be. */
KerfItem *kerf_feed_call(KerfFeed *feed, const cJSON *event);

/* Marks the calls without a result as interrupted. One that is run again finds its row. */
void kerf_feed_abandon_calls(KerfFeed *feed);

/* Nothing more will come of what is under way. */
void kerf_feed_finish(KerfFeed *feed);

/* Lets go of its items, which are about to be erased or put away. */
void kerf_feed_forget(KerfFeed *feed);
