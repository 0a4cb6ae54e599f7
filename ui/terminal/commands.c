#include "terminal/commands.h"

#include "base/text.h"
#include "terminal/items/glossary.h"
#include "terminal/panes/pager.h"
#include "terminal/tty.h"

static KerfItem *
describe_scope(KerfScope scope)
{
    KerfItem *keys = kerf_glossary_new(kerf_scope_title(scope));
    for (KerfAction action = KERF_ACTION_NONE + 1; action < KERF_N_ACTIONS; action++) {
        const KerfActionInfo *info = kerf_action_info(action);
        if (info->scope == scope)
            kerf_glossary_add(keys, info->keys, info->help);
    }
    return keys;
}

static void
run_help(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    KerfTranscript *page = kerf_pager_open(app, "Help");
    KerfItem *list = kerf_transcript_add(page, kerf_glossary_new("Commands"));
    for (const KerfSlashCommand *command = kerf_commands(); command->name != NULL; command++) {
        g_autofree char *typed = g_strconcat("/", command->name, NULL);
        kerf_glossary_add(list, typed, command->help);
    }
    for (KerfScope scope = 0; scope < KERF_N_SCOPES; scope++)
        kerf_transcript_add(page, describe_scope(scope));
}

static void
run_stop(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    if (!kerf_chat_stop(app->chat))
        kerf_app_flash(app, "Nothing is running.");
}

static void
run_mouse(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    kerf_tty_set_mouse(!kerf_tty_get_mouse());
    kerf_app_flash(app, "%s",
                   kerf_tty_get_mouse() ? "The wheel scrolls. Hold Shift to select text."
                                        : "The mouse is left to the terminal.");
}

static void
run_quit(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    kerf_app_quit(app, 0);
}

static const KerfSlashCommand commands[] = {
    { "help", "show commands and keys", run_help },
    { "stop", "stop the turn", run_stop },
    { "mouse", "switch between wheel scrolling and plain selection", run_mouse },
    { "quit", "leave; the session can be resumed", run_quit },
    { "exit", "the same as /quit", run_quit },
    { NULL, NULL, NULL },
};

const KerfSlashCommand *
kerf_commands(void)
{
    return commands;
}

static gsize
name_length(const char *text)
{
    return strspn(text + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
}

gboolean
kerf_is_command(const char *text)
{
    if (text[0] != '/' || name_length(text) == 0)
        return FALSE;
    char after = text[1 + name_length(text)];
    return after == '\0' || g_ascii_isspace(after);
}

gboolean
kerf_command_run(KerfApp *app, const char *text)
{
    g_autofree char *name = g_ascii_strdown(text + 1, name_length(text));
    g_autofree char *arguments = g_strstrip(g_strdup(text + 1 + strlen(name)));
    const char *names[G_N_ELEMENTS(commands)] = { NULL };
    for (gsize i = 0; commands[i].name != NULL; i++) {
        names[i] = commands[i].name;
        if (g_str_equal(name, names[i])) {
            commands[i].run(app, arguments);
            return TRUE;
        }
    }
    const char *nearest = kerf_text_nearest(name, names);
    if (nearest != NULL)
        kerf_app_flash(app, "There is no /%s. Did you mean /%s?", name, nearest);
    else
        kerf_app_flash(app, "There is no /%s. To send it as text, start with a space.", name);
    return FALSE;
}
