/* past.h: the points that a conversation can be rewound to, and the extensions' state, which goes
 * back with it. Has no lock. */
#pragma once

#include "agent/messages.h"

typedef struct KerfPast KerfPast;

/* Borrows both, and shortens `messages` at a rewind. */
KerfPast *kerf_past_new(KerfMessages *messages, KerfSpool *spool);
void kerf_past_free(KerfPast *past);

/* Sees each record before it joins the messages. Takes the value out of a `state` record. */
void kerf_past_take(KerfPast *past, cJSON *record);

/* The same for a `state` record, but what it replaces is forgotten. */
void kerf_past_overwrite(KerfPast *past, cJSON *record);

/* Borrowed; NULL if it is not set. */
const cJSON *kerf_past_state(const KerfPast *past, const char *owner, const char *key);

/* Oldest first: {turn, title} for the moment before each prompt, and {turn, checkpoint}. */
cJSON *kerf_past_points(const KerfPast *past);

/* One of those, with the whole `prompt` if it has one. NULL if there is none. */
cJSON *kerf_past_point(const KerfPast *past, const char *turn);
