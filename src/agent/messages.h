/* messages.h: a conversation, as provider.h describes it. A compaction is a note with `compaction`,
 * and with `kept`: how many of the messages before it the model still sees. Those that it no longer
 * sees can be put away, so that a long session does not fill memory. Has no lock. */
#pragma once

#include "base/spool.h"

typedef struct KerfMessages KerfMessages;

/* Borrows `spool`. */
KerfMessages *kerf_messages_new(KerfSpool *spool);
void kerf_messages_free(KerfMessages *messages);

/* The latest turn and all that the model sees are whole. Of an earlier message there may be only
 * the `type` of a user's, and the `archive` of a compaction. */
const GPtrArray *kerf_messages_list(const KerfMessages *messages);

/* A whole copy of any of them. */
cJSON *kerf_messages_recall(const KerfMessages *messages, guint index);

/* Takes `message`. */
void kerf_messages_add(KerfMessages *messages, cJSON *message);
void kerf_messages_truncate(KerfMessages *messages, guint length);
void kerf_messages_put_away(KerfMessages *messages);

gboolean kerf_message_is_compaction(const cJSON *message);

/* In a list, the index after the latest compaction, or 0; and of the first that the model sees. */
guint kerf_messages_after_compaction(const GPtrArray *list);
guint kerf_messages_first_seen(const GPtrArray *list);
