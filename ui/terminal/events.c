#include "terminal/events.h"

#include "base/json.h"
#include "base/text.h"
#include "terminal/items/call.h"
#include "terminal/points.h"

enum { TITLE_CHARACTERS = 200 };

static const char *const reply_members[KERF_N_REPLY_KINDS] = {
    [KERF_REPLY_THINKING] = "thinking",
    [KERF_REPLY_TEXT] = "text",
};

static void apply(KerfChat *chat, cJSON *event, gboolean live);

static void
on_session(KerfChat *chat, cJSON *event)
{
    cJSON_Delete(chat->session);
    chat->session = kerf_json_copy(event);
    chat->open = TRUE;
    /* The question about trust is no part of the conversation. */
    KerfItem *question = g_hash_table_lookup(chat->calls, "trust");
    if (question != NULL)
        kerf_item_erase(question);
    g_hash_table_remove(chat->calls, "trust");
    const char *setup = kerf_json_get_string(event, "setup", NULL);
    if (setup != NULL)
        kerf_chat_say(chat, KERF_MESSAGE_WARNING, setup);
}

static void
on_fatal(KerfChat *chat, cJSON *event)
{
    g_free(chat->fatal);
    chat->fatal = g_strdup(kerf_json_get_string(event, "message", ""));
    kerf_chat_say(chat, KERF_MESSAGE_ERROR, chat->fatal);
}

static void
abandon_calls(KerfChat *chat)
{
    GHashTableIter calls;
    g_hash_table_iter_init(&calls, chat->calls);
    for (gpointer call; g_hash_table_iter_next(&calls, NULL, &call);)
        kerf_call_item_abandon(call);
}

static void
on_history(KerfChat *chat, cJSON *event)
{
    KERF_JSON_FOREACH(record, kerf_json_get(event, "records"))
        apply(chat, record, FALSE);
    abandon_calls(chat); /* One that is run again finds its row. */
}

static void
on_turn_start(KerfChat *chat, G_GNUC_UNUSED cJSON *event)
{
    chat->turn = KERF_TURN_RUNNING;
    chat->turn_started_at = g_get_monotonic_time();
    if (chat->stopping)
        kerf_chat_stop(chat);
}

static void
show_user(KerfChat *chat, cJSON *event)
{
    const char *text = kerf_json_get_string(event, "text", "");
    if (chat->title == NULL)
        chat->title = kerf_text_headline(text, TITLE_CHARACTERS);
    kerf_points_mark(chat, event);
    kerf_chat_say(chat, KERF_MESSAGE_PROMPT, text);
}

static void
on_title(KerfChat *chat, cJSON *event)
{
    g_free(chat->title);
    chat->title = kerf_text_headline(kerf_json_get_string(event, "title", ""), TITLE_CHARACTERS);
}

static void
on_user(KerfChat *chat, cJSON *event)
{
    g_clear_pointer(&chat->sent, g_free);
    show_user(chat, event);
}

static KerfItem *
reply_of(KerfChat *chat, KerfReplyKind kind)
{
    if (chat->replies[kind] == NULL)
        chat->replies[kind] = kerf_transcript_add(chat->transcript, kerf_reply_new(kind));
    return chat->replies[kind];
}

static void
on_delta(KerfChat *chat, cJSON *event)
{
    for (KerfReplyKind kind = 0; kind < KERF_N_REPLY_KINDS; kind++) {
        const char *text = kerf_json_get_string(event, reply_members[kind], "");
        if (*text != '\0')
            kerf_reply_append(reply_of(chat, kind), text);
    }
}

/* Replaces what was streamed with the whole `reply`, or with nothing if that is NULL. */
static void
settle_reply(KerfChat *chat, const cJSON *reply)
{
    for (KerfReplyKind kind = 0; kind < KERF_N_REPLY_KINDS; kind++) {
        const char *text = kerf_json_get_string(reply, reply_members[kind], "");
        if (*text != '\0' || chat->replies[kind] != NULL)
            kerf_reply_set(reply_of(chat, kind), text);
        chat->replies[kind] = NULL;
    }
}

static void
on_retry(KerfChat *chat, cJSON *event)
{
    settle_reply(chat, NULL);
    g_autofree char *text = g_strdup_printf(
        "%s\nTrying again in %.1fs (%d of %d).", kerf_json_get_string(event, "reason", ""),
        kerf_json_get_double(event, "delay_ms", 0) / 1000,
        (int)kerf_json_get_int(event, "attempt", 0), (int)kerf_json_get_int(event, "attempts", 0));
    kerf_chat_say(chat, KERF_MESSAGE_INFO, text);
}

static void
on_assistant(KerfChat *chat, cJSON *event)
{
    settle_reply(chat, event);
    kerf_tally_usage(&chat->tally, kerf_json_get(event, "usage"));
}

static KerfItem *
call_of(KerfChat *chat, const cJSON *event)
{
    const char *id = kerf_json_get_string(event, "call_id", "");
    KerfItem *call = g_hash_table_lookup(chat->calls, id);
    if (call == NULL) {
        call = kerf_transcript_add(chat->transcript, kerf_call_item_new());
        g_hash_table_insert(chat->calls, g_strdup(id), call);
    }
    return call;
}

static void
on_tool_start(KerfChat *chat, cJSON *event)
{
    /* Some servers number the calls of each reply afresh. */
    if (g_strcmp0(chat->ended_command_id, kerf_json_get_string(event, "call_id", "")) == 0)
        chat->ended_command = NULL;
    kerf_call_item_start(call_of(chat, event), event);
}

static void
on_tool_output(KerfChat *chat, cJSON *event)
{
    kerf_call_item_output(call_of(chat, event), event);
}

static void
on_changes(KerfChat *chat, cJSON *event)
{
    kerf_tally_files(&chat->tally, kerf_json_get(event, "files"));
    chat->disk_version++;
    gboolean late = chat->ended_command != NULL &&
                    g_str_equal(chat->ended_command_id, kerf_json_get_string(event, "call_id", ""));
    kerf_call_item_changes(late ? chat->ended_command : call_of(chat, event), event);
}

static void
on_tool_result(KerfChat *chat, cJSON *event)
{
    KerfItem *call = call_of(chat, event);
    /* A command may have written what no event tells of. */
    if (kerf_json_get(kerf_json_get(event, "data"), "exitCode") != NULL) {
        chat->disk_version++;
        chat->ended_command = call;
        g_free(chat->ended_command_id);
        chat->ended_command_id = g_strdup(kerf_json_get_string(event, "call_id", ""));
    }
    const char *const restores[] = { "undo", "redo", "rewind", NULL };
    chat->tally.files_stale |= g_strv_contains(restores, kerf_json_get_string(event, "name", ""));
    kerf_call_item_result(call, event);
    g_hash_table_remove(chat->calls, kerf_json_get_string(event, "call_id", ""));
}

static void
on_approval(KerfChat *chat, cJSON *event)
{
    kerf_chat_end_approval(chat);
    chat->approval.request = kerf_json_copy(event);
    chat->approval.call = call_of(chat, event);
    if (!chat->open) {
        g_autoptr(cJSON) title = kerf_json_object("name", kerf_json_string("trust"), NULL);
        kerf_call_item_start(chat->approval.call, title);
    }
    kerf_call_item_ask(chat->approval.call, chat->approval.request);
    kerf_transcript_reveal(chat->transcript, chat->approval.call);
    chat->tally.call = "needs your answer";
}

static void
on_approval_end(KerfChat *chat, cJSON *event)
{
    if (cJSON_Compare(kerf_json_get(event, "id"), kerf_json_get(chat->approval.request, "id"),
                      TRUE))
        kerf_chat_end_approval(chat);
}

static void
on_notice(KerfChat *chat, cJSON *event)
{
    gboolean warning = g_str_equal(kerf_json_get_string(event, "level", ""), "warning");
    kerf_chat_say(chat, warning ? KERF_MESSAGE_WARNING : KERF_MESSAGE_INFO,
                  kerf_json_get_string(event, "text", ""));
}

static void
show_turn_end(KerfChat *chat, cJSON *event)
{
    settle_reply(chat, NULL);
    abandon_calls(chat);
    g_hash_table_remove_all(chat->calls);
    const char *reason = kerf_json_get_string(event, "reason", "done");
    if (g_str_equal(reason, "aborted"))
        kerf_chat_say(chat, KERF_MESSAGE_INFO, "Stopped.");
    else if (!g_str_equal(reason, "done"))
        kerf_chat_say(chat,
                      g_str_equal(reason, "error") ? KERF_MESSAGE_ERROR : KERF_MESSAGE_WARNING,
                      kerf_json_get_string(event, "message", "The turn ended early."));
}

static void
on_turn_end(KerfChat *chat, cJSON *event)
{
    kerf_chat_end_approval(chat);
    show_turn_end(chat, event);
    if (!chat->stopping && chat->waiting.length == 0)
        chat->tally.call = kerf_json_get(event, "message") != NULL ? "has stopped" : "has finished";
    chat->turn = KERF_TURN_NONE;
    chat->stopping = FALSE;
    /* What waits was written for a turn that would succeed. */
    if (g_str_equal(kerf_json_get_string(event, "reason", "done"), "done"))
        return;
    if (chat->sent != NULL)
        g_queue_push_head(&chat->waiting, g_steal_pointer(&chat->sent));
    kerf_chat_return_prompts(chat);
}

static void
on_rewind(KerfChat *chat, cJSON *event)
{
    kerf_points_rewind(chat, event);
    kerf_points_offer_prompt(chat, event);
}

typedef void (*Handler)(KerfChat *chat, cJSON *event);

static const struct {
    const char *type;
    Handler live, recorded;
} handlers[] = {
    { "delta", on_delta, NULL },
    { "tool_output", on_tool_output, NULL },
    { "session", on_session, NULL },
    { "fatal", on_fatal, NULL },
    { "history", on_history, NULL },
    { "turn_start", on_turn_start, NULL },
    { "retry", on_retry, NULL },
    { "approval", on_approval, NULL },
    { "approval_end", on_approval_end, NULL },
    { "notice", on_notice, NULL },
    { "title", on_title, on_title },
    { "checkpoint", kerf_points_checkpoint, kerf_points_checkpoint },
    { "rewind", on_rewind, kerf_points_rewind },
    { "user", on_user, show_user },
    { "assistant", on_assistant, on_assistant },
    { "tool_start", on_tool_start, on_tool_start },
    { "changes", on_changes, on_changes },
    { "tool_result", on_tool_result, on_tool_result },
    { "turn_end", on_turn_end, show_turn_end },
};

/* A session file may have come with a repository, so its records reach only the transcript. */
static void
apply(KerfChat *chat, cJSON *event, gboolean live)
{
    const char *type = kerf_json_get_string(event, "type", "");
    for (gsize i = 0; i < G_N_ELEMENTS(handlers); i++) {
        Handler handler = live ? handlers[i].live : handlers[i].recorded;
        if (handler != NULL && g_str_equal(handlers[i].type, type)) {
            handler(chat, event);
            return;
        }
    }
}

static void
on_event(cJSON *event, gpointer user_data)
{
    apply(user_data, event, TRUE);
}

static void
on_branch(const cJSON *result, G_GNUC_UNUSED const char *error, gpointer user_data)
{
    KerfChat *chat = user_data;
    g_free(chat->tally.branch);
    chat->tally.branch = g_strdup(kerf_json_get_string(result, "name", NULL));
}

static void
on_session_diff(const cJSON *result, G_GNUC_UNUSED const char *error, gpointer user_data)
{
    KerfTally *tally = &((KerfChat *)user_data)->tally;
    g_clear_pointer(&tally->files, g_tree_unref);
    kerf_tally_files(tally, kerf_json_get(result, "files"));
}

void
kerf_events_refresh(KerfChat *chat)
{
    chat->tally.branch_version = chat->disk_version + 1;
    kerf_link_query(chat->link, kerf_json_typed("branch", NULL), on_branch, chat);
}

static void
on_batch_end(gpointer user_data)
{
    KerfChat *chat = user_data;
    kerf_chat_advance(chat);
    if (chat->open && (chat->turn == KERF_TURN_NONE || chat->tally.branch_version == 0) &&
        chat->tally.branch_version != chat->disk_version + 1)
        kerf_events_refresh(chat);
    if (chat->tally.files_stale)
        kerf_link_query(chat->link, kerf_json_typed("session_diff", NULL), on_session_diff, chat);
    chat->tally.files_stale = FALSE;
    chat->changed(chat->user_data);
}

void
kerf_events_connect(KerfChat *chat, KerfConnectFunc connect)
{
    chat->link =
        kerf_link_open(connect, chat->session, &(KerfLinkHandlers){ on_event, on_batch_end, chat });
}
