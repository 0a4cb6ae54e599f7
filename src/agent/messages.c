#include "agent/messages.h"

#include <malloc.h>

struct KerfMessages {
    KerfSpool *spool;
    GPtrArray *list;
    GArray *away;                  /* the KerfSpooled of each of the first so many */
    cJSON *prompt, *steer, *other; /* each stands in for all of its kind that are away */
};

KerfMessages *
kerf_messages_new(KerfSpool *spool)
{
    KerfMessages *messages = g_new(KerfMessages, 1);
    *messages = (KerfMessages){ spool,
                                g_ptr_array_new(),
                                g_array_new(FALSE, FALSE, sizeof(KerfSpooled)),
                                kerf_json_typed("user", "turn", kerf_json_string(""), NULL),
                                kerf_json_typed("user", NULL),
                                kerf_json_typed("note", NULL) };
    return messages;
}

static void
replace(KerfMessages *messages, guint index, cJSON *message)
{
    cJSON *old = messages->list->pdata[index];
    if (old != messages->prompt && old != messages->steer && old != messages->other)
        cJSON_Delete(old);
    messages->list->pdata[index] = message;
}

void
kerf_messages_free(KerfMessages *messages)
{
    kerf_messages_truncate(messages, 0);
    g_ptr_array_unref(messages->list);
    g_array_unref(messages->away);
    cJSON_Delete(messages->prompt);
    cJSON_Delete(messages->steer);
    cJSON_Delete(messages->other);
    g_free(messages);
}

const GPtrArray *
kerf_messages_list(const KerfMessages *messages)
{
    return messages->list;
}

cJSON *
kerf_messages_recall(const KerfMessages *messages, guint index)
{
    cJSON *whole =
        index < messages->away->len
            ? kerf_spool_get(messages->spool, g_array_index(messages->away, KerfSpooled, index))
            : NULL;
    return whole != NULL ? whole : kerf_json_copy(messages->list->pdata[index]);
}

void
kerf_messages_add(KerfMessages *messages, cJSON *message)
{
    g_ptr_array_add(messages->list, message);
}

gboolean
kerf_message_is_compaction(const cJSON *message)
{
    return kerf_json_get(message, "compaction") != NULL;
}

guint
kerf_messages_after_compaction(const GPtrArray *list)
{
    guint at = list->len;
    while (at > 0 && !kerf_message_is_compaction(list->pdata[at - 1]))
        at--;
    return at;
}

guint
kerf_messages_first_seen(const GPtrArray *list)
{
    guint after = kerf_messages_after_compaction(list);
    gint64 kept = after > 0 ? kerf_json_get_int(list->pdata[after - 1], "kept", 0) : 0;
    return after > 0 ? after - 1 - CLAMP(kept, 0, after - 1) : 0;
}

static guint
first_needed(const GPtrArray *list)
{
    guint prompt = list->len - MIN(list->len, 1), seen = kerf_messages_first_seen(list);
    while (prompt > 0 && kerf_json_get(list->pdata[prompt], "turn") == NULL)
        prompt--;
    return MIN(prompt, seen);
}

void
kerf_messages_truncate(KerfMessages *messages, guint length)
{
    for (guint i = length; i < messages->list->len; i++)
        replace(messages, i, NULL);
    g_ptr_array_set_size(messages->list, (gint)length);
    if (messages->away->len == 0)
        return;
    guint needed = first_needed(messages->list);
    for (guint i = needed; i < MIN(length, messages->away->len); i++)
        replace(messages, i, kerf_messages_recall(messages, i));
    g_array_set_size(messages->away, MIN(needed, messages->away->len));
}

static cJSON *
stand_in(const KerfMessages *messages, const cJSON *message)
{
    if (kerf_message_is_compaction(message))
        return kerf_json_typed(
            "note", "kept", kerf_json_copy(kerf_json_get(message, "kept")), "compaction",
            kerf_json_pick(kerf_json_get(message, "compaction"), "archive", NULL), NULL);
    if (!kerf_json_has_type(message, "user"))
        return messages->other;
    return kerf_json_get(message, "turn") != NULL ? messages->prompt : messages->steer;
}

void
kerf_messages_put_away(KerfMessages *messages)
{
    guint first = messages->away->len, needed = first_needed(messages->list);
    for (guint i = first; i < needed; i++) {
        KerfSpooled spooled = kerf_spool_put(messages->spool, messages->list->pdata[i]);
        g_array_append_val(messages->away, spooled);
        replace(messages, i, stand_in(messages, messages->list->pdata[i]));
    }
    if (first < needed)
        malloc_trim(0);
}
