#include "terminal/commands/groups.h"

static void
on_review(const cJSON *result, const char *error, gpointer data)
{
    KerfChat *chat = data;
    if (error != NULL) {
        kerf_chat_say(chat, KERF_MESSAGE_ERROR, error);
        return;
    }
    gboolean on = kerf_json_get_bool(result, "on", FALSE);
    kerf_json_set(chat->session, "review", kerf_json_bool(on));
    kerf_chat_say(chat, KERF_MESSAGE_INFO,
                  on ? "Review is on: in Normal mode a command runs at once, on a copy, and you are "
                       "asked about what it changed."
                     : "Review is off: in Normal mode you are asked before a command runs on your "
                       "files.");
}

static void
run_review(KerfApp *app, const char *word)
{
    gboolean on = g_ascii_strcasecmp(word, "on") == 0;
    if (*word != '\0' && !on && g_ascii_strcasecmp(word, "off") != 0) {
        kerf_chat_say(app->chat, KERF_MESSAGE_WARNING, "/review takes on or off.");
        return;
    }
    cJSON *query = kerf_json_typed("review", "on", *word != '\0' ? kerf_json_bool(on) : NULL, NULL);
    kerf_link_query(app->chat->link, query, on_review, app->chat);
}

static GStrv
complete_review(G_GNUC_UNUSED KerfApp *app, const char *before)
{
    return g_strsplit(*before == '\0' ? "on off" : "", " ", -1);
}

const KerfSlashCommand kerf_commands_permissions[] = {
    { "review", "ask about what a command changed, or before it runs", .run = run_review,
      .usage = "[on|off]", .complete = complete_review },
    { 0 },
};
