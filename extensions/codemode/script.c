#include "script.h"

gboolean
codemode_fail(CodemodeScript *script, gint64 line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cJSON *fault = kerf_json_object("message", kerf_json_string(message), "line",
                                    line > 0 ? kerf_json_int(line) : NULL, NULL);
    cJSON_Delete(script->outcome);
    script->outcome = kerf_json_object("error", fault, NULL);
    return FALSE;
}

cJSON *
codemode_server(CodemodeScript *script, const char *const *argv, gint64 megabytes, gint64 seconds)
{
    cJSON *limits = kerf_json_object("memory_mb", kerf_json_int(megabytes), "timeout_ms",
                                     kerf_json_int(seconds * 1000), NULL);
    return kerf_json_object("name", kerf_json_printf("%p", (void *)script), "argv",
                            kerf_json_strv(argv), "isolated", limits, NULL);
}
