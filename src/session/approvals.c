#include "session/approvals.h"

struct KerfApprovals {
    GMutex turnstile; /* held for the whole of a question */

    GMutex lock; /* for the rest */
    GCond changed;
    guint serial;
    char *open_id;
    cJSON *answer;
    gboolean keep_open;
};

KerfApprovals *
kerf_approvals_new(void)
{
    KerfApprovals *approvals = g_new0(KerfApprovals, 1);
    g_mutex_init(&approvals->turnstile);
    g_mutex_init(&approvals->lock);
    g_cond_init(&approvals->changed);
    return approvals;
}

void
kerf_approvals_free(KerfApprovals *approvals)
{
    g_mutex_clear(&approvals->turnstile);
    g_mutex_clear(&approvals->lock);
    g_cond_clear(&approvals->changed);
    g_free(approvals);
}

static void
wake(GCancellable *cancellable G_GNUC_UNUSED, gpointer data)
{
    KerfApprovals *approvals = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&approvals->lock);
    g_cond_broadcast(&approvals->changed);
}

static char *
open_question(KerfApprovals *approvals)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&approvals->lock);
    approvals->open_id = g_strdup_printf("approval-%u", ++approvals->serial);
    return g_strdup(approvals->open_id);
}

static cJSON *
await_answer(KerfApprovals *approvals, GCancellable *cancellable, gboolean *keep_open)
{
    gulong handler = g_cancellable_connect(cancellable, G_CALLBACK(wake), approvals, NULL);
    g_mutex_lock(&approvals->lock);
    while (approvals->answer == NULL && !g_cancellable_is_cancelled(cancellable))
        g_cond_wait(&approvals->changed, &approvals->lock);
    cJSON *answer = g_steal_pointer(&approvals->answer);
    g_clear_pointer(&approvals->open_id, g_free);
    *keep_open = answer == NULL && approvals->keep_open;
    g_mutex_unlock(&approvals->lock);
    g_cancellable_disconnect(cancellable, handler);
    return answer;
}

cJSON *
kerf_approvals_ask(KerfApprovals *approvals, KerfHistory *history, const KerfTicket *ticket,
                   cJSON *approval)
{
    g_autoptr(cJSON) details = approval;
    g_autoptr(GMutexLocker) turn = g_mutex_locker_new(&approvals->turnstile);
    if (g_cancellable_is_cancelled(ticket->cancellable))
        return NULL;

    g_autofree char *id = open_question(approvals);
    cJSON *event = kerf_json_typed("approval", "id", kerf_json_string(id), "call_id",
                                   kerf_json_string(ticket->call_id), NULL);
    while (details->child != NULL) {
        cJSON *member = cJSON_DetachItemViaPointer(details, details->child);
        cJSON_AddItemToArray(event, member); /* It keeps its key. */
    }
    kerf_history_record(
        history, kerf_json_typed("waiting", "call_id", kerf_json_string(ticket->call_id), NULL));
    kerf_history_emit(history, event);

    gboolean keep_open;
    cJSON *answer = await_answer(approvals, ticket->cancellable, &keep_open);
    if (keep_open)
        kerf_history_seal(history);
    kerf_history_record(history, kerf_json_typed("waiting", NULL));
    kerf_history_emit(
        history, kerf_json_typed("approval_end", "id", kerf_json_string(id), "allow",
                                 kerf_json_bool(kerf_json_get_bool(answer, "allow", FALSE)), NULL));
    return answer;
}

void
kerf_approvals_answer(KerfApprovals *approvals, cJSON *answer)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&approvals->lock);
    if (approvals->answer != NULL ||
        g_strcmp0(approvals->open_id, kerf_json_get_string(answer, "id", "")) != 0) {
        cJSON_Delete(answer);
        return;
    }
    approvals->answer = answer;
    g_cond_broadcast(&approvals->changed);
}

void
kerf_approvals_keep_open(KerfApprovals *approvals)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&approvals->lock);
    approvals->keep_open = TRUE;
}
