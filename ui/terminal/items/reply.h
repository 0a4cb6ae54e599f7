/* reply.h: the model's text or thinking, as Markdown that grows as it streams. */
#pragma once

#include "terminal/widgets/item.h"

typedef enum { KERF_REPLY_THINKING, KERF_REPLY_TEXT, KERF_N_REPLY_KINDS } KerfReplyKind;

KerfItem *kerf_reply_item_new(KerfReplyKind kind);

/* A KERF_REPLY_TEXT that is not the model's. If `indented`, it lines up with those that are. */
KerfItem *kerf_reply_item_new_unmarked(gboolean indented);

/* `text` is valid UTF-8. Only the last block is parsed again. */
void kerf_reply_item_append(KerfItem *item, const char *text);

/* Gives it its final text. A blank reply takes no room. */
void kerf_reply_item_set(KerfItem *item, const char *text);

/* Whether `item` is a reply of KERF_REPLY_TEXT. */
gboolean kerf_item_is_answer(const KerfItem *item);
