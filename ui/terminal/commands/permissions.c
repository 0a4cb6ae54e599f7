#include "terminal/commands/groups.h"
#include "terminal/panes/rules.h"
#include "terminal/sessions.h"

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
    kerf_chat_say(
        chat, KERF_MESSAGE_INFO,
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

static void
run_trust(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    if (kerf_sessions_require_room(app))
        kerf_sessions_ask_about_trust(app);
}

static void
on_ports(const cJSON *result, const char *error, gpointer chat)
{
    g_autoptr(GString) text = g_string_new(error);
    KERF_JSON_FOREACH(entry, kerf_json_get(result, "ports")) {
        int port = (int)kerf_json_get_int(entry, "port", 0);
        int host_port = (int)kerf_json_get_int(entry, "host_port", 0);
        if (host_port == 0)
            g_string_append_printf(text, "Port %d has a server. /forward %d opens it.\n", port,
                                   port);
        else
            g_string_append_printf(
                text, "Port %d is at http://127.0.0.1:%d%s\n", port, host_port,
                kerf_json_get_bool(entry, "listening", FALSE) ? "" : " (no server yet)");
    }
    kerf_chat_say(chat, error != NULL ? KERF_MESSAGE_ERROR : KERF_MESSAGE_INFO,
                  text->len > 0 ? g_strchomp(text->str)
                                : "No port of the sandbox has a server or is forwarded.");
}

static void
run_forward(KerfApp *app, const char *arguments)
{
    g_auto(GStrv) parts = g_regex_split_simple("^([1-9]\\d{0,8})(?:\\s+(\\d{1,9}|off))?$",
                                               arguments, G_REGEX_CASELESS, 0);
    guint count = g_strv_length(parts);
    if (count == 1) {
        kerf_chat_say(app->chat, KERF_MESSAGE_WARNING,
                      "/forward takes a port, and then perhaps a port of this machine, or off.");
        return;
    }
    cJSON *query = kerf_json_typed("forward", NULL);
    if (count > 0)
        kerf_json_set(query, "port", kerf_json_int(g_ascii_strtoll(parts[1], NULL, 10)));
    if (count > 0 && g_ascii_isdigit(*parts[2]))
        kerf_json_set(query, "host_port", kerf_json_int(g_ascii_strtoll(parts[2], NULL, 10)));
    else if (count > 0 && *parts[2] != '\0')
        kerf_json_set(query, "stop", kerf_json_bool(TRUE));
    kerf_link_query(app->chat->link, query, on_ports, app->chat);
}

const KerfSlashCommand kerf_commands_permissions[] = {
    { "permissions", "edit what is allowed, asked and denied", .run = kerf_rules_pane_run,
      .usage = "[VERDICT RULE]", .complete = kerf_rules_pane_complete },
    { "forward", "open a port of the sandbox on this machine", .run = run_forward,
      .usage = "[PORT [PORT|off]]" },
    { "trust", "decide again on this folder's own settings and code", .run = run_trust },
    { "review", "ask about what a command changed, or before it runs", .run = run_review,
      .usage = "[on|off]", .complete = complete_review },
    { 0 },
};
