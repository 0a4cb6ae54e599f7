/* shell.c: the extension, and its tool that runs a command. */
#include "background.h"
#include "base/json.h"
#include "base/output.h"
#include "base/text.h"
#include "denial.h"

#include <string.h>

enum { DEFAULT_TIMEOUT_MS = 120 * 1000 };

static const KerfParam params[] = {
    { "command", KERF_PARAM_STRING, KERF_REQUIRED, NULL, "{\"minLength\":1}" },
    { "cwd", KERF_PARAM_STRING, KERF_OPTIONAL, NULL, NULL },
    { "env", KERF_PARAM_OBJECT, KERF_OPTIONAL, NULL,
      "{\"additionalProperties\":{\"type\":\"string\"}}" },
    { "timeout", KERF_PARAM_INT, KERF_OPTIONAL, "Milliseconds; default 120000",
      "{\"minimum\":1000}" },
    { "run_in_background", KERF_PARAM_BOOL, KERF_OPTIONAL,
      "For a server or a long job: returns a jobId at once", NULL },
    { "secrets", KERF_PARAM_ARRAY, KERF_OPTIONAL,
      "Withheld files that it needs, such as .env. Asks the user",
      "{\"items\":{\"type\":\"string\"}}" },
    { "outside_sandbox", KERF_PARAM_BOOL, KERF_OPTIONAL,
      "Only for what the sandbox blocks, such as ssh or Docker. Asks the user", NULL },
};

static cJSON *
describe_process(KerfCall *call, gint64 default_timeout)
{
    cJSON *process = kerf_json_object(
        "timeout_ms", kerf_json_int(kerf_call_get_int(call, "timeout", default_timeout)), NULL);
    for (const char *const *name =
             (const char *const[]){ "command", "cwd", "env", "secrets", "outside_sandbox", NULL };
         *name != NULL; name++)
        kerf_json_set(process, *name, kerf_json_copy(kerf_call_get(call, *name)));
    return process;
}

/* Says how the command ended, and returns whether it succeeded. */
static gboolean
report_ending(KerfCall *call, const cJSON *ending, gint64 lines, GString *notes)
{
    const char *end = kerf_json_get_string(ending, "end", "");
    int code = (int)kerf_json_get_int(ending, "exit_code", -1);
    g_autofree char *count = kerf_text_count(lines, "line", "lines");
    const char *place =
        kerf_call_get_bool(call, "outside_sandbox", FALSE) ? ", outside the sandbox" : "";
    const char *limit = kerf_json_get_string(ending, "limit", NULL);
    if (limit != NULL) {
        kerf_call_set_summary(call, "killed at the limit on %s", limit);
    } else if (strcmp(end, "timed_out") == 0) {
        g_string_append_printf(notes,
                               "[Timed out after %g s and was killed. If it needs longer, pass a "
                               "larger timeout.]\n",
                               (double)kerf_call_get_int(call, "timeout", DEFAULT_TIMEOUT_MS) /
                                   1000);
        kerf_call_set_summary(call, "timed out");
    } else if (strcmp(end, "exited") != 0) {
        g_string_append(notes, "[Interrupted by the user.]\n");
        kerf_call_set_summary(call, "aborted");
    } else if (code != 0) {
        g_string_append_printf(notes, "[Exit code %d]\n", code);
        kerf_call_set_summary(call, "exit %d, %s%s", code, count, place);
    } else {
        gint64 ignored = kerf_json_get_int(ending, "ignored", 0);
        g_autofree char *files = kerf_text_count(ignored, "ignored file", "ignored files");
        kerf_call_set_summary(call, "%s%s%s", lines > 0 ? count : "no output",
                              ignored > 0 ? ", changed " : place, ignored > 0 ? files : "");
        return TRUE;
    }
    return FALSE;
}

static gboolean
is_plain_exit(const cJSON *ending)
{
    return strcmp(kerf_json_get_string(ending, "end", ""), "exited") == 0 &&
           kerf_json_get(ending, "limit") == NULL;
}

static void
report_staging(KerfCall *call, const cJSON *ending, GString *notes)
{
    const char *note = kerf_json_get_string(ending, "note", NULL);
    if (note != NULL)
        g_string_append_printf(notes, "[%s]\n", note);
    if (!kerf_json_get_bool(ending, "discarded", FALSE))
        return;
    kerf_call_set_failed(call);
    if (strcmp(kerf_json_get_string(ending, "end", ""), "cancelled") != 0)
        kerf_call_set_summary(call, "discarded");
}

static void
set_data(KerfCall *call, const cJSON *ending, const KerfOutput *output)
{
    g_autofree char *out = kerf_output_text(output, KERF_CHANNEL_OUT);
    g_autofree char *err = kerf_output_text(output, KERF_CHANNEL_ERR);
    cJSON *code = kerf_json_copy(kerf_json_get(ending, "exit_code"));
    kerf_call_set_data(call, kerf_json_object("exitCode", code, "stdout", kerf_json_string(out),
                                              "stderr", kerf_json_string(err), "note",
                                              kerf_json_copy(kerf_json_get(ending, "note")), NULL));
}

static void
show(const char *text, gpointer call)
{
    cJSON *progress = kerf_json_object("text", kerf_json_string(text), NULL);
    cJSON_Delete(kerf_call_request(call, "call.progress", progress, NULL));
}

static char *
run_command(KerfCall *call, GError **error)
{
    if (kerf_call_get_bool(call, "run_in_background", FALSE))
        return background_start(call, describe_process(call, 0), error);
    g_autoptr(KerfOutput) output = kerf_output_new(show, call);
    g_autoptr(cJSON) ending =
        kerf_call_stream(call, "process.run", describe_process(call, DEFAULT_TIMEOUT_MS),
                         kerf_output_receive, output, error);
    if (ending == NULL)
        return NULL;
    kerf_output_finish(output);
    set_data(call, ending, output);

    g_autofree char *whole = kerf_output_text(output, KERF_OUTPUT_BOTH);
    g_autoptr(GString) notes = g_string_new(NULL);
    if (!report_ending(call, ending, kerf_output_lines(output), notes)) {
        kerf_call_set_failed(call);
        if (is_plain_exit(ending) && !kerf_json_get_bool(ending, "read_only", FALSE))
            explain_denials(call, kerf_json_get_string(ending, "sandbox", "none"), whole, notes);
    }
    report_staging(call, ending, notes);
    gboolean blank = whole[strspn(whole, " \t\n")] == '\0';
    g_autofree char *text = blank ? g_strdup("(no output)") : kerf_call_spill(call, whole);
    gboolean needs_newline = notes->len > 0 && !g_str_has_suffix(text, "\n");
    return g_strconcat(text, needs_newline ? "\n" : "", notes->str, NULL);
}

static const KerfTool tool = {
    .name = "run_command",
    .summary = "Run a bash command in the workspace. Each call is a new shell with no stdin or "
               "terminal, and what it starts with & ends with it.",
    .effect = KERF_EFFECT_EXECUTE,
    .gated = TRUE,
    .subject = "command",
    .params = params,
    .n_params = G_N_ELEMENTS(params),
    .run = run_command,
};

static void
activate(const KerfHost *host, KerfHostPlugin *plugin)
{
    static const KerfTool *const tools[] = { &tool, &background_output, &background_kill, NULL };
    kerf_tools_add(host, plugin, tools);
}

const KerfExtension kerf_extension = {
    .abi = KERF_ABI,
    .name = "shell",
    .version = KERF_VERSION,
    .description = "Runs commands in the sandbox",
    .activate = activate,
};
