#include "terminal/commands.h"
#include "terminal/items/glossary.h"
#include "terminal/panes/pager.h"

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

const KerfSlashCommand kerf_commands_help[] = {
    { "help", "show commands and keys", .run = run_help },
    { NULL },
};
