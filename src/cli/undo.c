/* kerf undo: takes back the last turn's file changes in this folder, whichever session made them.
 */
#include "base/text.h"
#include "console.h"
#include "headless.h"
#include "subcommands.h"

#include <unistd.h>

static void
show_file(const cJSON *file)
{
    g_autofree char *path = kerf_text_visible(kerf_json_get_string(file, "path", ""), "");
    const char *mode = kerf_json_get_string(file, "new_mode", NULL);
    kerf_console_say("%s %s%s%s", kerf_json_get_string(file, "status", ""), path,
                     mode != NULL ? ", to mode " : "", mode != NULL ? mode : "");
    KERF_JSON_FOREACH(hunk, kerf_json_get(file, "hunks")) {
        g_auto(GStrv) lines = kerf_json_get_strv(hunk, "lines");
        g_autofree char *text = g_strjoinv("\n", lines);
        kerf_console_say("@@ line %d @@\n%s", (int)kerf_json_get_int(hunk, "old_start", 0), text);
    }
}

static gboolean
fails(const cJSON *event)
{
    return kerf_json_has_type(event, "tool_result") && kerf_json_get_bool(event, "error", FALSE);
}

static void
show(const cJSON *event)
{
    if (kerf_json_has_type(event, "tool_start"))
        kerf_console_note("Undoing: %s", kerf_json_get_string(event, "subject", ""));
    if (kerf_json_has_type(event, "tool_result"))
        kerf_console_note("%s", kerf_json_get_string(event, "text", ""));
    if (!kerf_json_has_type(event, "approval"))
        return;
    KERF_JSON_FOREACH(file, kerf_json_get(event, "files"))
        show_file(file);
    if (kerf_json_get(event, "why") != NULL)
        kerf_console_note("%s", kerf_json_get_string(event, "why", ""));
}

static gboolean
allows(const KerfInvocation *invocation, const cJSON *approval)
{
    if (invocation->yes)
        return !kerf_json_get_bool(approval, "changed_since", FALSE);
    if (!isatty(STDIN_FILENO)) {
        kerf_console_note("kerf: There is no terminal to ask on. To go ahead, add --yes.");
        return FALSE;
    }
    return kerf_console_confirm(kerf_json_get_string(approval, "question", ""));
}

int
kerf_cli_undo(KerfInvocation *invocation, char **words)
{
    if (words[0] != NULL)
        return kerf_console_misuse(
            "kerf undo takes no arguments. To send that as a prompt, quote all of it.");
    return kerf_headless_run(invocation,
                             kerf_json_typed("undo", "any_session", kerf_json_bool(TRUE), NULL),
                             (KerfReporter){ show, fails, allows });
}
