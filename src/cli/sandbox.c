/* kerf sandbox: runs a program as the agent would, passing on its output and exit status. */
#include "console.h"
#include "headless.h"
#include "subcommands.h"

static void
show(const cJSON *event)
{
    if (!kerf_json_has_type(event, "bytes"))
        return;
    gsize length;
    g_autofree guchar *bytes = g_base64_decode(kerf_json_get_string(event, "base64", ""), &length);
    kerf_console_bytes((int)kerf_json_get_int(event, "channel", 1), bytes, length);
}

int
kerf_cli_sandbox(KerfInvocation *invocation, char **words)
{
    if (words[0] == NULL)
        return kerf_console_misuse("kerf sandbox needs a command, after --.");
    for (char **word = words; *word != NULL; word++) {
        if (!g_utf8_validate(*word, -1, NULL))
            return kerf_console_misuse("The command's arguments must be UTF-8.");
    }
    cJSON *argv = kerf_json_strv((const char *const *)words);
    return kerf_headless_run(invocation, kerf_json_typed("run_program", "argv", argv, NULL),
                             (KerfReporter){ .show = show });
}
