#include "terminal/modes.h"

#include "terminal/alarm.h"

enum { KEY_REST = 700 * KERF_MS };

/* The one that the user last chose, though the engine may not have it yet. */
static const char *
mode_of(const KerfChat *chat)
{
    return chat->mode.chosen != NULL ? chat->mode.chosen
                                     : kerf_json_get_string(chat->session, "mode", "normal");
}

gboolean
kerf_mode_is(const KerfChat *chat, const char *mode)
{
    return g_str_equal(mode_of(chat), mode);
}

static void
on_set(G_GNUC_UNUSED const cJSON *result, const char *error, gpointer user_data)
{
    KerfChat *chat = user_data;
    if (--chat->mode.unanswered == 0 && chat->mode.rest == NULL)
        chat->mode.chosen = NULL;
    if (error != NULL && chat->fatal == NULL)
        kerf_chat_say(chat, KERF_MESSAGE_ERROR, error);
}

void
kerf_mode_set(KerfChat *chat, const char *mode)
{
    g_clear_pointer(&chat->mode.rest, kerf_alarm_free);
    chat->mode.chosen = mode;
    chat->mode.unanswered++;
    kerf_link_query(chat->link, kerf_json_typed("set_mode", "mode", kerf_json_string(mode), NULL),
                    on_set, chat);
}

static void
on_rested(gpointer chat)
{
    kerf_mode_set(chat, "auto");
}

static gboolean
is_at_work(const KerfChat *chat)
{
    /* A session that is opening may have a prompt to send, or a call to run again. */
    return !chat->open || g_hash_table_size(chat->feed.calls) > 0 || chat->turn != KERF_TURN_NONE ||
           chat->approval.request != NULL || kerf_tasks_count_live(&chat->tasks, FALSE) > 0;
}

void
kerf_mode_cycle(KerfChat *chat)
{
    if (!kerf_mode_is(chat, "normal")) {
        kerf_mode_set(chat, kerf_mode_is(chat, "auto") ? "plan" : "normal");
    } else if (!is_at_work(chat)) {
        kerf_mode_set(chat, "auto");
    } else {
        chat->mode.chosen = "auto";
        chat->mode.rest = kerf_alarm_new(on_rested, chat);
        kerf_alarm_set(chat->mode.rest, g_get_monotonic_time() + KEY_REST);
    }
}

/* The phase of its plan: "off" if it has none. */
static const char *
phase_of(const KerfChat *chat)
{
    return kerf_json_get_string(chat->plan.about, "phase",
                                kerf_mode_is(chat, "plan") ? "planning" : "off");
}

gboolean
kerf_plan_is_in(const KerfChat *chat, const char *phase)
{
    return g_str_equal(phase_of(chat), phase);
}
