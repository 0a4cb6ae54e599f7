/* compile.c: has esbuild turn a script into JavaScript. */
#include "base/error.h"
#include "script.h"

enum { COMPILER_MB = 512 };

/* The output and the errors, by channel. */
static int
collect(int channel, const char *bytes, size_t length, void *data)
{
    GString **streams = data;
    g_string_append_len(streams[channel == KERF_CHANNEL_ERR], bytes, (gssize)length);
    return TRUE;
}

/* What is left open is noticed on the wrapper's line, after the script's last. */
static gint64
clamp_line(const char *typescript, gint64 line)
{
    gint64 last = 1;
    for (const char *at = typescript; *at != '\0'; at++)
        last += *at == '\n' && at[1] != '\0';
    return MIN(line, last);
}

static gboolean
blame(CodemodeScript *script, const char *typescript, const char *report, GError **error)
{
    g_autoptr(GRegex) form =
        g_regex_new("\\[ERROR\\] (.*)\\s+<stdin>:(\\d+):", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, report, 0, &match))
        return kerf_fail(error, KERF_ERROR_FAILED, "esbuild failed. %s", report);
    g_autofree char *message = g_match_info_fetch(match, 1), *line = g_match_info_fetch(match, 2);
    return codemode_fail(script, clamp_line(typescript, g_ascii_strtoll(line, NULL, 10)),
                         "SyntaxError: %s", message);
}

char *
codemode_compile(CodemodeScript *script, const char *typescript, GError **error)
{
    static const char *const argv[] = {
        "esbuild",
        "--loader=ts",
        "--target=es2022",
        "--supported:dynamic-import=false",
        "--sourcemap=inline",
        "--sources-content=false",
        "--log-level=error",
        "--log-limit=1",
        NULL,
    };
    cJSON *params = codemode_server(script, argv, COMPILER_MB, CODEMODE_SECONDS);
    /* On the script's first line, so that the lines keep their numbers. */
    kerf_json_set(params, "input",
                  kerf_json_printf("globalThis.main = async () => {%s\n}", typescript));
    g_autoptr(GString) output = g_string_new(NULL), report = g_string_new(NULL);
    g_autoptr(cJSON) end = kerf_call_stream(script->call, "server.run", params, collect,
                                            (GString *[]){ output, report }, error);
    if (end == NULL)
        return NULL;
    if (kerf_json_get_int(end, "exit_code", 0) == 0)
        return g_strdup(output->str);
    if (kerf_call_cancelled(script->call))
        codemode_fail(script, 0, "The script was aborted.");
    else
        blame(script, typescript, report->str, error);
    return NULL;
}
