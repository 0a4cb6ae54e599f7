/* chat_approval.c: the part of chat.h that holds a pending approval. */
#include "terminal/chat.h"

#include "base/text.h"
#include "terminal/items/call.h"
#include "terminal/widgets/progress.h"

enum { ASKER_CHARACTERS = 200 };

gboolean
kerf_chat_asks(const KerfChat *chat, const char *kind)
{
    return g_str_equal(kerf_json_get_string(chat->approval.request, "kind", ""), kind);
}

static const cJSON *
asking_task(const KerfChat *chat)
{
    const KerfTask *task =
        kerf_tasks_find(&chat->tasks, kerf_json_get_string(chat->approval.request, "task", NULL));
    return task != NULL ? task->about : NULL;
}

gboolean
kerf_chat_is_asked_in_background(const KerfChat *chat)
{
    return asking_task(chat) != NULL && !kerf_task_is_agent(asking_task(chat));
}

/* The row of a task's call may be far above, or still to come, so it asks on one of its own.
 * The question of trust has no call at all, nor has that of an extension's worker. */
static KerfItem *
new_asker(const KerfChat *chat)
{
    const cJSON *about = asking_task(chat);
    g_autofree char *title =
        kerf_text_headline(kerf_json_get_string(about, "title", ""), ASKER_CHARACTERS);
    g_autoptr(cJSON) start = kerf_json_object(
        "name",
        about != NULL ? kerf_json_printf("%s: %s", kerf_task_noun(about), title)
                      : kerf_json_string(kerf_chat_asks(chat, "trust") ? "trust"
                                         : kerf_json_get(chat->approval.request, "task") != NULL
                                             ? "A task"
                                             : "An extension"),
        NULL);
    KerfItem *row = kerf_call_item_new();
    kerf_call_item_start(row, start);
    return row;
}

void
kerf_chat_ask(KerfChat *chat, const cJSON *request)
{
    KerfApproval *approval = &chat->approval;
    kerf_chat_end_approval(chat);
    approval->request = kerf_json_copy(request);
    gboolean budget = kerf_chat_asks(chat, "budget");
    approval->transient = budget || kerf_chat_asks(chat, "trust") ||
                          kerf_json_get(request, "task") != NULL ||
                          *kerf_json_get_string(request, "call_id", "") == '\0';
    if (budget)
        approval->call = kerf_message_new(
            KERF_MESSAGE_WARNING, kerf_json_get_string(request, "why", "A budget is spent."));
    else if (approval->transient)
        approval->call = new_asker(chat);
    else
        approval->call = kerf_feed_call(&chat->feed, request);
    if (approval->transient)
        kerf_transcript_add(chat->transcript, approval->call);
    if (!budget)
        kerf_call_item_ask(approval->call, approval->request);
    if (kerf_chat_asks(chat, "question"))
        approval->form = kerf_form_new(request);
    kerf_transcript_reveal(chat->transcript, approval->call);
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
    if (approval->transient)
        kerf_item_erase(approval->call);
    else
        kerf_call_item_ask(approval->call, NULL);
    kerf_transcript_follow(chat->transcript);
    cJSON_Delete(approval->request);
    g_clear_pointer(&approval->reason, kerf_editor_free);
    g_clear_pointer(&approval->form, kerf_form_free);
    *approval = (KerfApproval){ 0 };
}
