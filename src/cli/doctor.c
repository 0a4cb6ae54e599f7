/* kerf doctor: says what works, what does not, and how to mend it. */
#include "console.h"
#include "headless.h"
#include "subcommands.h"

static gboolean
is_in_state(const cJSON *check, const char *state)
{
    return strcmp(kerf_json_get_string(check, "state", ""), state) == 0;
}

static gboolean
fails(const cJSON *event)
{
    KERF_JSON_FOREACH(check, kerf_json_get(event, "result")) {
        if (is_in_state(check, "error"))
            return TRUE;
    }
    return FALSE;
}

static void
show(const cJSON *event)
{
    KERF_JSON_FOREACH(check, kerf_json_get(event, "result")) {
        g_auto(GStrv) lines = g_strsplit(kerf_json_get_string(check, "detail", ""), "\n", -1);
        g_autofree char *detail = g_strjoinv("\n              ", lines);
        kerf_console_say("%s %-11s %s",
                         is_in_state(check, "ok")      ? "✓"
                         : is_in_state(check, "error") ? "✗"
                                                       : "!",
                         kerf_json_get_string(check, "name", ""), detail);
    }
}

int
kerf_cli_doctor(KerfInvocation *invocation, char **words)
{
    if (words[0] != NULL)
        return kerf_console_misuse("kerf doctor takes no arguments.");
    return kerf_headless_run(invocation, kerf_json_typed("check", "id", kerf_json_int(1), NULL),
                             (KerfReporter){ .show = show, .fails = fails });
}
