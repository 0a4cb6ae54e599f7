/* deed.h: a turn that the user starts and the model has no part in, shown as calls of one name. */
#pragma once

#include "session/parts.h"

typedef struct {
    KerfParts *parts;
    const char *name;
    GCancellable *cancellable;
    char *call_id; /* of the open call, or NULL */
} KerfDeed;

/* Starts the turn. */
KerfDeed kerf_deed_begin(KerfParts *parts, const char *name, GCancellable *cancellable);

/* Ends it, and takes `error`, which may be NULL. */
void kerf_deed_end(KerfDeed *deed, GError *error);

/* A call is not taken up again after a restart. */
void kerf_deed_start_call(KerfDeed *deed, const char *subject);

/* Takes `approval`, and returns the answer, or NULL once cancelled. */
cJSON *kerf_deed_ask(KerfDeed *deed, cJSON *approval);

typedef enum { KERF_DEED_DONE, KERF_DEED_FAILED, KERF_DEED_DECLINED } KerfDeedOutcome;

/* `summary` may be NULL. */
void kerf_deed_end_call(KerfDeed *deed, KerfDeedOutcome outcome, const char *text,
                        const char *summary);

/* Takes `text`, and tells the model, if the conversation has begun. */
void kerf_deed_note(KerfDeed *deed, cJSON *text);

/* The first few of `paths`, as people should see them. */
char *kerf_deed_list(const KerfWorkspace *workspace, const GPtrArray *paths, guint most);
