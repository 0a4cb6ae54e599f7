#include "manual.h"

#include "base/setting.h"
#include "console.h"
#include "subcommands.h"

#include <string.h>

#define SUMMARY "a coding agent that shows you each change before it lands"

enum { TERM_WIDTH = 26 };

typedef void EntryFunc(const char *term, const char *meaning);

static void
list_commands(EntryFunc *print)
{
    for (const KerfSubcommand *at = kerf_subcommands(); at->name != NULL; at++) {
        const KerfForm *form;
        for (gsize i = 0; (form = kerf_subcommand_form(at, i)) != NULL; i++) {
            g_autofree char *term =
                g_strconcat("kerf ", at->name, *at->name ? " " : "", form->usage, NULL);
            print(g_strchomp(term), form->help);
        }
    }
}

static char *
spell_flag(const KerfFlag *flag)
{
    GString *term = g_string_new(NULL);
    if (flag->letter != '\0')
        g_string_printf(term, "-%c, ", flag->letter);
    g_string_append_printf(term, "--%s", flag->name);
    if (flag->value != NULL)
        g_string_append_printf(term, " %s", flag->value);
    return g_string_free(term, FALSE);
}

static void
print_columns(const char *term, const char *meaning)
{
    if (strlen(term) > TERM_WIDTH) {
        kerf_console_say("  %s", term);
        term = "";
    }
    kerf_console_say("  %-*s %s", TERM_WIDTH, term, meaning);
}

void
kerf_manual_print_help(void)
{
    kerf_console_say("kerf: " SUMMARY "\n\nUsage:");
    list_commands(print_columns);
    kerf_console_say("\nFlags:");
    for (const KerfFlag *flag = kerf_flags(); flag->name != NULL; flag++) {
        g_autofree char *term = spell_flag(flag);
        print_columns(term, flag->help);
    }
    kerf_console_say("\nExit status: 0 done, 1 failed, 2 wrong usage, 130 interrupted.");
}

/* The \& keeps a leading dot from being a request. */
static char *
to_roff(const char *text)
{
    GString *roff = g_string_new(text);
    g_string_replace(roff, "\\", "\\e", 0);
    g_string_replace(roff, "-", "\\-", 0);
    g_string_replace(roff, "'", "\\(aq", 0);
    g_string_replace(roff, "~", "\\(ti", 0);
    return g_string_free(g_string_prepend(roff, "\\&"), FALSE);
}

static void
print_paragraph(const char *term, const char *meaning)
{
    g_autofree char *head = to_roff(term), *body = to_roff(meaning);
    kerf_console_say(".TP\n\\fB%s\\fR\n%s", head, body);
}

static void
print_options(void)
{
    for (const KerfFlag *flag = kerf_flags(); flag->name != NULL; flag++) {
        g_autofree char *term = spell_flag(flag), *takers = kerf_subcommands_taking(flag->group);
        gboolean common = flag->group == KERF_FLAGS_EVERYWHERE || flag->group == KERF_FLAGS_ENGINE;
        g_autofree char *meaning =
            common ? g_strdup(flag->help) : g_strdup_printf("%s (for %s)", flag->help, takers);
        print_paragraph(term, meaning);
    }
}

static void
print_settings(void)
{
    for (const KerfSetting *setting = kerf_setting_table(); setting->name != NULL; setting++) {
        g_autofree char *term = g_strjoin(", $", setting->name, setting->variable, NULL);
        g_autoptr(GString) meaning = g_string_new(setting->help);
        if (setting->choices != NULL)
            g_string_append_printf(meaning, ": %s", setting->choices);
        if (setting->fallback != NULL)
            g_string_append_printf(meaning, " (default %s)", setting->fallback);
        if (setting->with_model)
            g_string_append(meaning, "; the variable counts only beside $MODEL");
        print_paragraph(term, meaning->str);
    }
}

static const char opening[] =
    ".TH KERF 1 \"\" \"kerf " KERF_VERSION "\" \"User Commands\"\n"
    ".ad l\n"
    ".nh\n"
    ".SH NAME\n"
    "kerf \\- " SUMMARY "\n"
    ".SH SYNOPSIS\n"
    "\\fBkerf\\fR [\\fIFLAG\\fR...] [\\fIPROMPT\\fR]\n"
    ".br\n"
    "\\fBkerf\\fR \\fICOMMAND\\fR [\\fIFLAG\\fR...] [\\fIARGUMENT\\fR...]\n"
    ".SH DESCRIPTION\n"
    "kerf lets a language model work on the files of the current folder.\n"
    "It runs commands in a sandbox, and shows every change as a diff for you to answer.\n"
    "Any turn can be undone.\n"
    "On the full screen, \\fB/help\\fR lists the commands and keys.\n"
    "Without it nobody can be asked, so what would ask is denied.\n"
    ".SH COMMANDS";

static void
print_surroundings(void)
{
    kerf_console_say(".SH ENVIRONMENT");
    print_paragraph("KERF_HOME",
                    "one folder for configuration, state and cache, in place of XDG's");
    print_paragraph("KERF_PROFILE", "as --profile");
    print_paragraph("KERF_PASSPHRASE", "opens the encrypted file of keys");
    kerf_console_say(".SH FILES");
    print_paragraph("~/.config/kerf/settings.json", "your settings");
    print_paragraph("~/.local/state/kerf", "keys, prompt history, trust and undo records");
    print_paragraph("~/.agents/extension", "your extensions");
    print_paragraph("AGENTS.md", "a project's instructions for the model");
    print_paragraph(".agents", "a project's sessions, plans and memories; its settings and "
                               "extensions count only once you trust it");
    kerf_console_say(".SH EXIT STATUS\n0 done, 1 failed, 2 wrong usage, 130 interrupted.");
    kerf_console_say(".SH EXAMPLES");
    print_paragraph("kerf --continue", "reopen the latest session here");
    print_paragraph("kerf exec --auto 'fix the failing test'", "no screen, and no questions");
    kerf_console_say(".SH SEE ALSO\nThe full manual begins at \\fIshare/doc/kerf/README.md\\fR, "
                     "under the prefix where kerf is installed.");
}

void
kerf_manual_print_page(void)
{
    kerf_console_say("%s", opening);
    list_commands(print_paragraph);
    kerf_console_say(
        ".SH OPTIONS\nFlags may come before or after the command; \\fB\\-\\-\\fR ends them.");
    print_options();
    kerf_console_say(".SH SETTINGS\nStrongest first: a flag, a variable, a trusted project\\(aqs "
                     "\\fI.agents/settings.json\\fR, and your own \\fIsettings.json\\fR.");
    print_settings();
    print_surroundings();
}
