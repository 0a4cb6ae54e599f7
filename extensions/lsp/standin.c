/* standin.c: lets syntax trees answer for a server that is not installed. */
#include "base/error.h"
#include "base/json.h"
#include "tools.h"

char *
lsp_or_stand_in(KerfCall *call, const char *tool, char *text, GError **error)
{
    static const char *const names[] = { "path", "line", "character", "query" };
    if (!g_error_matches(*error, KERF_ERROR, KERF_ERROR_NOT_FOUND))
        return text;
    cJSON *arguments = cJSON_CreateObject();
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        kerf_json_set(arguments, names[i], kerf_json_copy(kerf_call_get(call, names[i])));
    cJSON *data = kerf_json_object("tool", kerf_json_string(tool), "arguments", arguments, NULL);
    g_autoptr(cJSON) verdict = kerf_call_request(
        call, "events.emit",
        kerf_json_object("event", kerf_json_string("syntax.standin"), "data", data, NULL), NULL);
    const char *answer = kerf_json_get_string(verdict, "appendText", NULL);
    if (answer == NULL)
        return NULL;
    g_autoptr(GError) why = g_steal_pointer(error);
    return g_strdup_printf("%s\n\n%s", answer, why->message);
}
