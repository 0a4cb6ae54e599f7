/* run.c: runs a script in node, and makes its calls. runtime.js has the protocol.
 * The script can write that protocol itself, so every limit and permission is kept on this side. */
#include "base/sse.h"
#include "base/text.h"
#include "script.h"

enum { LARGEST_MESSAGE_MB = 8, CRASH_BYTES = 2000, NAME_CHARACTERS = 64 };

typedef struct {
    CodemodeScript *script;
    const char *javascript;
    KerfSse *lines;
    GString *crash; /* the start of node's own standard error */
} Run;

/* Takes `message`. If node has ended, server.run is about to say how. */
static void
send_message(CodemodeScript *script, cJSON *message)
{
    g_autofree char *line = kerf_json_print(message);
    cJSON_Delete(message);
    cJSON *params = kerf_json_object("name", kerf_json_printf("%p", (void *)script), "text",
                                     kerf_json_printf("%s\n", line), NULL);
    cJSON_Delete(kerf_call_request(script->call, "server.send", params, NULL));
}

static void
make_call(CodemodeScript *script, cJSON *request)
{
    if (script->calls == script->most_calls) {
        codemode_fail(script, 0, "The script was stopped at its limit of %d calls.", script->calls);
        return;
    }
    g_autofree char *name =
        kerf_text_headline(kerf_json_get_string(request, "name", ""), NAME_CHARACTERS);
    cJSON *progress = kerf_json_printf("call %d: %s\n", ++script->calls, name);
    cJSON_Delete(kerf_call_request(script->call, "call.progress",
                                   kerf_json_object("text", progress, NULL), NULL));

    g_autoptr(GError) error = NULL;
    cJSON *params = kerf_json_pick(request, "name", "arguments", NULL);
    kerf_json_set(params, "unseen", kerf_json_bool(TRUE));
    g_autoptr(cJSON) result = kerf_call_request(script->call, "tools.call", params, &error);
    send_message(script, result != NULL ? kerf_json_pick(result, "text", "error", "data", NULL)
                                        : kerf_json_object("text", kerf_json_string(error->message),
                                                           "error", kerf_json_bool(TRUE), NULL));
}

static void
take_line(const char *name G_GNUC_UNUSED, const char *line, gsize length, gpointer data)
{
    CodemodeScript *script = data;
    if (script->outcome != NULL || kerf_call_cancelled(script->call))
        return;
    g_autoptr(cJSON) message = kerf_json_parse(line, (gssize)length, NULL);
    const char *text = kerf_json_get_string(message, "text", "");
    if (kerf_json_has_type(message, "log"))
        kerf_clipping_add(script->logs, text, strlen(text));
    else if (kerf_json_has_type(message, "call"))
        make_call(script, message);
    else if (kerf_json_has_type(message, "return"))
        script->outcome = kerf_json_pick(message, "result", NULL);
    else if (kerf_json_has_type(message, "throw"))
        codemode_fail(script, kerf_json_get_int(message, "line", 0), "%s", text);
    else
        codemode_fail(script, 0,
                      "The script wrote to descriptor 1, or sent a value that is nested too "
                      "deeply. Print with console.log.");
}

static int
take_output(int channel, const char *bytes, size_t length, void *data)
{
    Run *run = data;
    if (channel == KERF_CHANNEL_START)
        send_message(run->script, kerf_json_string(run->javascript));
    else if (channel == KERF_CHANNEL_ERR)
        g_string_append_len(run->crash, bytes, (gssize)MIN(length, CRASH_BYTES - run->crash->len));
    else if (!kerf_sse_feed(run->lines, bytes, length))
        codemode_fail(run->script, 0, "The script printed, passed or returned over %d MB at once.",
                      LARGEST_MESSAGE_MB);
    return run->script->outcome == NULL;
}

static void
explain_end(const Run *run, const cJSON *end)
{
    const char *how = kerf_json_get_string(end, "end", "");
    g_autofree char *crash = kerf_text_from_bytes(run->crash->str, run->crash->len);
    if (kerf_call_cancelled(run->script->call))
        codemode_fail(run->script, 0, "The script was aborted.");
    else if (g_str_equal(how, "timed_out"))
        codemode_fail(run->script, 0, "The script was stopped at its limit of %d s.",
                      run->script->seconds);
    else if (g_str_equal(kerf_json_get_string(end, "limit", ""), "memory") ||
             strstr(crash, "out of memory") != NULL)
        codemode_fail(run->script, 0, "The script was stopped at its limit of %d MB of memory.",
                      CODEMODE_MB);
    else
        codemode_fail(run->script, 0, "node exited with code %d before the script returned.\n%s",
                      (int)kerf_json_get_int(end, "exit_code", 0), crash);
}

static char *
read_runtime(KerfCall *call, GError **error)
{
    g_autoptr(cJSON) session = kerf_call_request(call, "session.info", NULL, NULL);
    g_autofree char *path =
        g_build_filename(kerf_json_get_string(session, "bundled", ""), "codemode.js", NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, error);
    return text;
}

gboolean
codemode_run(CodemodeScript *script, const char *javascript, GError **error)
{
    g_autofree char *runtime = read_runtime(script->call, error);
    if (runtime == NULL)
        return FALSE;
    /* With a heap that fits the limit, garbage is collected before it counts against the script. */
    g_autofree char *heap = g_strdup_printf("--max-old-space-size=%d", CODEMODE_MB * 3 / 4);
    const char *argv[] = { "node", heap, "--max-semi-space-size=4", "--eval", runtime, NULL };
    cJSON *params = codemode_server(script, argv, CODEMODE_MB, script->seconds);
    /* node does not start if it may not read OpenSSL's settings. */
    kerf_json_set(params, "env",
                  kerf_json_object("OPENSSL_CONF", kerf_json_string("/dev/null"), NULL));

    g_autoptr(KerfSse) lines = kerf_sse_new((gsize)LARGEST_MESSAGE_MB << 20, take_line, script);
    kerf_sse_take_lines(lines);
    g_autoptr(GString) crash = g_string_new(NULL);
    Run run = { script, javascript, lines, crash };
    g_autoptr(cJSON) end =
        kerf_call_stream(script->call, "server.run", params, take_output, &run, error);
    if (end != NULL && script->outcome == NULL)
        explain_end(&run, end);
    return end != NULL;
}
