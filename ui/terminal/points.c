#include "terminal/points.h"

#include "base/json.h"

void
kerf_points_mark(KerfChat *chat, const cJSON *event)
{
    const char *turn = kerf_json_get_string(event, "turn", NULL);
    const KerfItem *typed = chat->feed.command.typed;
    guint kept = typed != NULL ? typed->index : kerf_transcript_count(chat->transcript);
    if (turn != NULL)
        g_hash_table_insert(chat->points, g_strdup(turn), GUINT_TO_POINTER(kept));
}

void
kerf_points_checkpoint(KerfChat *chat, cJSON *event)
{
    g_autofree char *text =
        g_strconcat("Checkpoint ", kerf_json_get_string(event, "name", ""), NULL);
    kerf_chat_say(chat, KERF_MESSAGE_INFO, text);
    kerf_points_mark(chat, event);
}

void
kerf_points_rewind(KerfChat *chat, cJSON *event)
{
    guint kept = GPOINTER_TO_UINT(
        g_hash_table_lookup(chat->points, kerf_json_get_string(event, "turn", "")));
    if (kept == 0)
        return;
    /* A background command's question outlives the turn, and so is asked again below. */
    g_autoptr(cJSON) asked = kerf_json_get(chat->approval.request, "task") != NULL
                                 ? kerf_json_copy(chat->approval.request)
                                 : NULL;
    kerf_chat_end_approval(chat);
    kerf_feed_forget(&chat->feed);
    for (guint i = kept; i < kerf_transcript_count(chat->transcript); i++)
        kerf_item_erase(kerf_transcript_item(chat->transcript, i));
    kerf_transcript_follow(chat->transcript);
    kerf_chat_say(chat, KERF_MESSAGE_INFO,
                  kerf_json_get_bool(event, "files", FALSE)
                      ? "Rewound to here."
                      : "The conversation was rewound to here. Files were left as they are.");
    if (asked != NULL)
        kerf_chat_ask(chat, asked);
}

void
kerf_points_offer_prompt(KerfChat *chat, const cJSON *point)
{
    const char *prompt = kerf_json_get_string(point, "prompt", NULL);
    if (prompt == NULL)
        return;
    g_queue_push_head(&chat->waiting,
                      kerf_queued_new(kerf_is_shell_command(prompt) ? " " : "", prompt));
    kerf_chat_return_prompts(chat);
}
