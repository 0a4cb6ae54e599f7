#include "terminal/items/context.h"
#include "terminal/commands/groups.h"
#include "terminal/items/usage.h"
#include "terminal/sessions.h"

static void
run_compact(KerfApp *app, const char *focus)
{
    kerf_sessions_start_model_turn(
        app, kerf_json_typed("compact", "focus", *focus ? kerf_json_string(focus) : NULL, NULL));
}

static void
show(KerfChat *chat, KerfItem *item)
{
    kerf_transcript_add(chat->transcript, item);
    kerf_chat_follow(chat);
}

static void
on_context(const cJSON *result, const char *error, gpointer chat)
{
    show(chat, error != NULL ? kerf_message_new(KERF_MESSAGE_ERROR, error)
                             : kerf_context_item_new(result));
}

static void
run_context(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    kerf_link_query(app->chat->link, kerf_json_typed("context", NULL), on_context, app->chat);
}

static void
run_usage(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    show(app->chat, kerf_usage_item_new(&app->chat->tally.spending));
}

const KerfSlashCommand kerf_commands_context[] = {
    { "compact", "replace earlier messages with a summary", run_compact, .usage = "[focus]" },
    { "context", "show what fills the model's window", .run = run_context },
    { "usage", "show tokens, cost and time by turn, model and subagent", .run = run_usage,
      .reads_history = TRUE },
    { 0 },
};
