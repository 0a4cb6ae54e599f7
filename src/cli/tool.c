/* kerf tool: one tool call without a model, or the list of tools. */
#include "base/text.h"
#include "console.h"
#include "headless.h"
#include "subcommands.h"

enum { DESCRIPTION_LENGTH = 70, ARGUMENTS_MB = 128 };

static gboolean
fails(const cJSON *event)
{
    return kerf_json_has_type(event, "tool_result") && kerf_json_get_bool(event, "error", FALSE);
}

static void
show(const cJSON *event)
{
    if (kerf_json_has_type(event, "tool_result"))
        (fails(event) ? kerf_console_note
                      : kerf_console_say)("%s", kerf_json_get_string(event, "text", ""));
    KERF_JSON_FOREACH(tool, kerf_json_get(event, "result")) {
        g_autofree char *description =
            kerf_text_headline(kerf_json_get_string(tool, "description", ""), DESCRIPTION_LENGTH);
        kerf_console_say("%-16s %-8s %s", kerf_json_get_string(tool, "name", ""),
                         kerf_json_get_string(tool, "effect", ""), description);
    }
}

int
kerf_cli_tool(KerfInvocation *invocation, char **words)
{
    KerfReporter reporter = { .show = show, .fails = fails };
    if (words[0] == NULL)
        return kerf_headless_run(
            invocation, kerf_json_typed("list_tools", "id", kerf_json_int(1), NULL), reporter);
    if (g_strv_length(words) > 2)
        return kerf_console_misuse(
            "kerf tool takes a name and one JSON object. Put that in quotes.");

    g_autoptr(GError) error = NULL;
    g_autofree char *arguments = kerf_console_argument(words + 1, ARGUMENTS_MB, &error);
    if (arguments == NULL)
        return kerf_console_misuse(error->message);
    return kerf_headless_run(invocation,
                             kerf_json_typed("run_tool", "name", kerf_json_string(words[0]),
                                             "arguments", kerf_json_string(arguments), NULL),
                             reporter);
}
