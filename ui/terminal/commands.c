#include "terminal/commands.h"

#include "base/text.h"

static gpointer
join_groups(G_GNUC_UNUSED gpointer unused)
{
    const KerfSlashCommand *const groups[] = {
        kerf_commands_help,  kerf_commands_sessions,    kerf_commands_modes,
        kerf_commands_work,  kerf_commands_context,     kerf_commands_models,
        kerf_commands_undo,  kerf_commands_git,         kerf_commands_reading,
        kerf_commands_input, kerf_commands_permissions, kerf_commands_appearance
    };
    GArray *all = g_array_new(TRUE, TRUE, sizeof(KerfSlashCommand));
    for (gsize i = 0; i < G_N_ELEMENTS(groups); i++)
        for (const KerfSlashCommand *command = groups[i]; command->name != NULL; command++)
            g_array_append_vals(all, command, 1);
    return g_array_free(all, FALSE);
}

const KerfSlashCommand *
kerf_commands(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, join_groups, NULL);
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

const KerfSlashCommand *
kerf_command_find(const char *text)
{
    if (!kerf_is_command(text))
        return NULL;
    g_autofree char *name = g_ascii_strdown(text + 1, name_length(text));
    for (const KerfSlashCommand *command = kerf_commands(); command->name != NULL; command++)
        if (g_str_equal(name, command->name))
            return command;
    return NULL;
}

gboolean
kerf_command_run(KerfApp *app, const char *text)
{
    g_autofree char *name = g_ascii_strdown(text + 1, name_length(text));
    g_autofree char *arguments = g_strstrip(g_strdup(text + 1 + strlen(name)));
    const KerfSlashCommand *found = kerf_command_find(text);
    if (found != NULL) {
        found->run(app, arguments);
        return TRUE;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const KerfSlashCommand *command = kerf_commands(); command->name != NULL; command++)
        g_ptr_array_add(names, (gpointer)command->name);
    const char *nearest = kerf_text_nearest(name, (const char *const *)names->pdata);
    if (nearest != NULL)
        kerf_app_flash(app, "There is no /%s. Did you mean /%s?", name, nearest);
    else
        kerf_app_flash(app, "There is no /%s. To send it as text, start with a space.", name);
    return FALSE;
}
