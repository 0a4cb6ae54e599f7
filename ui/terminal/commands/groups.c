#include "terminal/commands/groups.h"

static gpointer
join_groups(G_GNUC_UNUSED gpointer unused)
{
    const KerfSlashCommand *const groups[] = { kerf_commands_help,        kerf_commands_sessions,
                                               kerf_commands_modes,       kerf_commands_work,
                                               kerf_commands_context,     kerf_commands_models,
                                               kerf_commands_undo,        kerf_commands_git,
                                               kerf_commands_reading,     kerf_commands_input,
                                               kerf_commands_permissions, kerf_commands_appearance,
                                               kerf_commands_extensions };
    GArray *all = g_array_new(TRUE, TRUE, sizeof(KerfSlashCommand));
    for (gsize i = 0; i < G_N_ELEMENTS(groups); i++)
        for (const KerfSlashCommand *command = groups[i]; command->name != NULL; command++)
            g_array_append_vals(all, command, 1);
    return g_array_free(all, FALSE);
}

const KerfSlashCommand *
kerf_commands_all(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, join_groups, NULL);
}
