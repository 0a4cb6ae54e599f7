/* pieces.h: a reply as the list of blocks, items or parts that its format wants back. */
#pragma once

#include "provider/reply.h"

/* Adds to the reply's opaque `pieces`, and takes `piece`, which must be an object. */
void kerf_pieces_add(KerfReply *reply, cJSON *piece);

/* Keeps the place of the reply's next call, whose arguments are stored only once. Takes `members`,
 * an object of what goes back with the call. */
void kerf_pieces_add_call(KerfReply *reply, cJSON *members);

/* Forgets them, for a reply that its text and calls describe in full. */
void kerf_pieces_clear(KerfReply *reply);

typedef struct {
    cJSON *(*text)(const cJSON *record);
    cJSON *(*call)(const cJSON *call);
    /* Reasoning that nothing follows is refused. May be NULL. */
    gboolean (*is_reasoning)(const cJSON *piece);
} KerfPieceWriters;

/* Appends a repaired `assistant` record to `list`: its pieces, or else its text and calls. */
void kerf_pieces_write(const cJSON *record, const KerfPieceWriters *writers, cJSON *list);
