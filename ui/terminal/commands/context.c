#include "terminal/items/context.h"
#include "terminal/commands/groups.h"
#include "terminal/items/glossary.h"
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
    if (chat->approval.request == NULL)
        kerf_transcript_follow(chat->transcript);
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

/* With its share of `whole`, which is named `of`, if that is more than 0. */
static void
add_tokens(KerfItem *table, const char *name, gint64 tokens, gint64 whole, const char *of)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" G_GINT64_FORMAT, tokens);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    g_string_append(text, " tokens");
    if (whole > 0)
        g_string_append_printf(text, ", %.0f%% of %s", 100.0 * (double)tokens / (double)whole, of);
    kerf_glossary_add(table, name, text->str);
}

static void
run_usage(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    KerfChat *chat = app->chat;
    const KerfTally *tally = &chat->tally;
    const cJSON *prices = kerf_json_get(chat->session, "prices");
    KerfItem *table = kerf_glossary_new("Usage, with subagents and summaries");
    add_tokens(table, "Input", tally->input, 0, NULL);
    add_tokens(table, "From the cache", tally->cache_read, tally->input, "the input");
    add_tokens(table, "Output", tally->output, 0, NULL);
    add_tokens(table, "Context", tally->context_tokens,
               kerf_json_get_int(chat->session, "context_window", 0), "the window");
    g_autofree char *cost = g_strdup_printf("$%.4f", kerf_tally_cost(tally, prices));
    kerf_glossary_add(table, "Cost", prices != NULL ? cost : "not known: set prices in /settings");
    show(chat, table);
}

const KerfSlashCommand kerf_commands_context[] = {
    { "compact", "replace earlier messages with a summary", run_compact, .usage = "[focus]" },
    { "context", "show what fills the model's window", .run = run_context },
    { "usage", "show tokens, cache hits and cost", .run = run_usage },
    { 0 },
};
