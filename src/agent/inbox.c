#include "agent/inbox.h"

#include "agent/tether.h"

enum { MAX_PROMPT = 16 << 20 };

struct KerfInbox {
    GMutex lock;
    GCond changed;
    gboolean open, hurried, on_hold, parked;
    GQueue messages;
    GHashTable *given; /* the ids of those that were taken */
    KerfTether step;   /* its child is NULL between steps */
};

KerfInbox *
kerf_inbox_new(void)
{
    KerfInbox *inbox = g_new0(KerfInbox, 1);
    g_mutex_init(&inbox->lock);
    g_cond_init(&inbox->changed);
    inbox->given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return inbox;
}

void
kerf_inbox_free(KerfInbox *inbox)
{
    kerf_inbox_set_open(inbox, FALSE);
    g_hash_table_unref(inbox->given);
    g_cond_clear(&inbox->changed);
    g_mutex_clear(&inbox->lock);
    g_free(inbox);
}

void
kerf_inbox_set_open(KerfInbox *inbox, gboolean open)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    g_queue_clear_full(&inbox->messages, (GDestroyNotify)cJSON_Delete);
    inbox->open = open;
    inbox->hurried = FALSE;
}

const char *
kerf_prompt_fault(const char *text)
{
    if (strlen(text) > MAX_PROMPT)
        return "The prompt is over 16 MB.";
    return text[strspn(text, " \t\r\n")] == '\0' ? "The prompt is empty." : NULL;
}

void
kerf_inbox_add(KerfInbox *inbox, const char *id, const char *text, cJSON *images)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    if (inbox->open)
        g_queue_push_tail(&inbox->messages,
                          kerf_json_typed("user", "text", kerf_json_string(text), "message",
                                          kerf_json_string(id), "images", images, NULL));
    else
        cJSON_Delete(images);
}

gboolean
kerf_inbox_withdraw(KerfInbox *inbox, const char *id)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    for (GList *link = inbox->messages.head; link != NULL; link = link->next) {
        if (strcmp(kerf_json_get_string(link->data, "message", ""), id) == 0) {
            cJSON_Delete(link->data);
            g_queue_delete_link(&inbox->messages, link);
            return TRUE;
        }
    }
    return FALSE;
}

cJSON *
kerf_inbox_take(KerfInbox *inbox)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    cJSON *message = g_queue_pop_head(&inbox->messages);
    if (message != NULL)
        g_hash_table_add(inbox->given, g_strdup(kerf_json_get_string(message, "message", "")));
    return message;
}

gboolean
kerf_inbox_has_given(KerfInbox *inbox, const char *id)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    return id != NULL && g_hash_table_contains(inbox->given, id);
}

void
kerf_inbox_hold(KerfInbox *inbox, gboolean on)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    inbox->on_hold = on;
    g_cond_broadcast(&inbox->changed);
}

gboolean
kerf_inbox_is_on_hold(KerfInbox *inbox)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    return inbox->on_hold;
}

gboolean
kerf_inbox_is_parked(KerfInbox *inbox)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    return inbox->on_hold && inbox->parked;
}

void
kerf_inbox_park(KerfInbox *inbox, KerfHistory *history, GCancellable *turn)
{
    g_mutex_lock(&inbox->lock);
    gboolean parks = inbox->parked = inbox->on_hold;
    g_mutex_unlock(&inbox->lock);
    if (!parks)
        return;
    kerf_history_emit(history, kerf_json_typed("held", NULL));
    gulong handler = kerf_wake_on_cancel(turn, &inbox->lock, &inbox->changed);
    g_mutex_lock(&inbox->lock);
    while (inbox->on_hold && !g_cancellable_is_cancelled(turn))
        g_cond_wait(&inbox->changed, &inbox->lock);
    inbox->parked = FALSE;
    g_mutex_unlock(&inbox->lock);
    g_cancellable_disconnect(turn, handler);
}

gboolean
kerf_inbox_hurry(KerfInbox *inbox)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    inbox->hurried = inbox->open;
    g_cancellable_cancel(inbox->step.child);
    return inbox->open;
}

gboolean
kerf_inbox_is_hurried(KerfInbox *inbox)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    return inbox->hurried;
}

GCancellable *
kerf_inbox_begin_step(KerfInbox *inbox, GCancellable *turn)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    inbox->step = kerf_tether(turn, NULL);
    if (inbox->hurried)
        g_cancellable_cancel(inbox->step.child);
    return inbox->step.child;
}

void
kerf_inbox_end_step(KerfInbox *inbox)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->lock);
    kerf_tether_clear(&inbox->step);
}
