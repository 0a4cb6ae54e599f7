#include "terminal/chat.h"

#include "base/json.h"
#include "terminal/items/call.h"
#include "terminal/items/start.h"

KerfChat *
kerf_chat_new(const cJSON *options)
{
    KerfChat *chat = g_new0(KerfChat, 1);
    chat->session = kerf_json_copy(options);
    chat->transcript = kerf_transcript_new();
    chat->calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    chat->points = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    chat->draft = kerf_editor_new_folding();
    kerf_transcript_add(chat->transcript, kerf_start_new());
    return chat;
}

void
kerf_chat_free(KerfChat *chat)
{
    g_clear_pointer(&chat->link, kerf_link_close);
    kerf_chat_end_approval(chat);
    cJSON_Delete(chat->session);
    kerf_transcript_free(chat->transcript);
    g_hash_table_unref(chat->calls);
    g_hash_table_unref(chat->points);
    g_free(chat->ended_command_id);
    kerf_composer_clear(&chat->composer);
    kerf_editor_free(chat->draft);
    g_queue_clear_full(&chat->waiting, g_free);
    g_free(chat->sent);
    g_free(chat->fatal);
    g_free(chat->title);
    kerf_tally_clear(&chat->tally);
    g_free(chat);
}

void
kerf_chat_say(KerfChat *chat, KerfMessageKind kind, const char *text)
{
    kerf_transcript_add(chat->transcript, kerf_message_new(kind, text));
}

const char *
kerf_chat_obstacle(const KerfChat *chat)
{
    if (chat->fatal != NULL)
        return "Not sent: the session could not be opened.";
    if (kerf_json_get(chat->session, "setup") != NULL)
        return "Not sent: set up a model, then start kerf again.";
    return NULL;
}

gboolean
kerf_is_shell_command(const char *text)
{
    return text[0] == '!' && (text[1] != '[' || text[2] == ' ' || text[2] == '[');
}

static void
enqueue(KerfChat *chat, const char *before, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_queue_push_tail(&chat->waiting, g_strconcat(before, valid, NULL));
    kerf_chat_advance(chat);
}

void
kerf_chat_prompt(KerfChat *chat, const char *text)
{
    enqueue(chat, kerf_is_shell_command(text) ? " " : "", text);
}

void
kerf_chat_run(KerfChat *chat, const char *command)
{
    enqueue(chat, *command == '[' ? "! " : "!", command);
}

void
kerf_chat_start_turn(KerfChat *chat, cJSON *command)
{
    chat->turn = KERF_TURN_SENT;
    chat->turn_started_at = g_get_monotonic_time();
    kerf_link_send(chat->link, command);
}

void
kerf_chat_advance(KerfChat *chat)
{
    const char *next = g_queue_peek_head(&chat->waiting);
    gboolean shell = next != NULL && kerf_is_shell_command(next);
    if (chat->fatal != NULL || (!shell && kerf_chat_obstacle(chat) != NULL))
        kerf_chat_return_prompts(chat);
    if (!chat->open || chat->turn != KERF_TURN_NONE || chat->sent || chat->waiting.length == 0)
        return;
    g_autofree char *text = g_queue_pop_head(&chat->waiting);
    kerf_chat_start_turn(chat,
                         shell ? kerf_json_typed("run_command", "command",
                                                 kerf_json_string(g_strchug(text + 1)), NULL)
                               : kerf_json_typed("prompt", "text", kerf_json_string(text), NULL));
    if (!shell)
        chat->sent = g_steal_pointer(&text);
}

void
kerf_chat_return_prompts(KerfChat *chat)
{
    if (chat->waiting.length == 0)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    /* Enter must not run what follows a command as more of it. */
    if (kerf_is_shell_command(g_queue_peek_head(&chat->waiting)) &&
        (chat->waiting.length > 1 || !kerf_editor_is_empty(chat->draft)))
        g_string_append_c(text, ' ');
    for (const GList *at = chat->waiting.head; at != NULL; at = at->next)
        g_string_append_printf(text, "%s\n", (char *)at->data);
    g_queue_clear_full(&chat->waiting, g_free);
    if (kerf_editor_is_empty(chat->draft))
        g_string_truncate(text, text->len - 1);
    gsize caret = kerf_editor_caret(chat->draft) + text->len;
    kerf_editor_replace(chat->draft, 0, 0, text->str);
    kerf_editor_replace(chat->draft, caret, caret, "");
}

gboolean
kerf_chat_stop(KerfChat *chat)
{
    if (chat->turn == KERF_TURN_NONE && chat->waiting.length == 0)
        return FALSE;
    kerf_chat_return_prompts(chat);
    chat->stopping = chat->turn != KERF_TURN_NONE;
    /* A turn that has not started is stopped when it does, so that it is sure to end. */
    if (chat->turn == KERF_TURN_RUNNING)
        kerf_link_send(chat->link, kerf_json_typed("abort", NULL));
    return TRUE;
}

void
kerf_chat_answer(KerfChat *chat, cJSON *members)
{
    kerf_json_set(members, "type", kerf_json_string("answer"));
    kerf_json_set(members, "id", kerf_json_copy(kerf_json_get(chat->approval.request, "id")));
    kerf_link_send(chat->link, members);
    kerf_chat_end_approval(chat);
}

void
kerf_chat_end_approval(KerfChat *chat)
{
    KerfApproval *approval = &chat->approval;
    if (approval->request == NULL)
        return;
    kerf_call_item_ask(approval->call, NULL);
    kerf_transcript_follow(chat->transcript);
    cJSON_Delete(approval->request);
    g_clear_pointer(&approval->reason, kerf_editor_free);
    *approval = (KerfApproval){ 0 };
}
