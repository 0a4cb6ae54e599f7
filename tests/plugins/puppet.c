/* Does what a test tells it to: by its setting `answers`, or by a call's arguments. It appends each
 * event to the file that $PUPPET_LOG names. */
#include "base/json.h"

#include <kerf/tool.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

static void
note(const char *line)
{
    FILE *log = fopen(g_getenv("PUPPET_LOG"), "ae");
    if (log != NULL && (fprintf(log, "%s\n", line) < 0 || fclose(log) != 0))
        abort();
}

static void
drop(gpointer data)
{
    note("{\"event\":\"dropped\"}");
    g_free(data);
}

static gpointer
make(void)
{
    return g_new0(int, 1);
}

static int
gather(int channel, const char *bytes, size_t length, void *heard)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes, length);
    cJSON_AddItemToArray(heard, kerf_json_printf("%d %s", channel, encoded));
    return g_strstr_len(bytes, (gssize)length, "ENOUGH") == NULL;
}

/* A result with what was streamed as `heard`. */
static cJSON *
stream(KerfCall *call, const char *service, cJSON *params, GError **error)
{
    g_autoptr(cJSON) heard = cJSON_CreateArray();
    cJSON *result = kerf_call_stream(call, service, params, gather, heard, error);
    if (result != NULL)
        kerf_json_set(result, "heard", g_steal_pointer(&heard));
    return result;
}

/* {requests?: [[service, params, streamed?]], ...the result}. The replies become its `data`. */
static char *
obey(KerfCall *call, const cJSON *script)
{
    cJSON *replies = cJSON_CreateArray();
    KERF_JSON_FOREACH(request, kerf_json_get(script, "requests")) {
        g_autoptr(GError) error = NULL;
        cJSON *result = (cJSON_GetArraySize(request) > 2 ? stream : kerf_call_request)(
            call, request->child->valuestring, kerf_json_copy(request->child->next), &error);
        cJSON_AddItemToArray(replies, result != NULL ? result : kerf_json_error(error));
    }
    g_autofree char *printed = kerf_json_print(replies);
    kerf_call_set_data(call, replies);
    KERF_JSON_FOREACH(member, script)
        kerf_call_answer(call, member->string, kerf_json_copy(member));
    return g_strdup(kerf_json_get_string(script, "text", printed));
}

static char *
on_event(KerfCall *call, GError **error)
{
    g_autoptr(cJSON) event = cJSON_CreateObject();
    for (const char *const *key = (const char *const[]){ "event", "args", "files", "data", "model",
                                                         "changes", "path", NULL };
         *key; key++)
        kerf_json_set(event, *key, kerf_json_copy(kerf_call_get(call, *key)));
    g_autofree char *printed = kerf_json_print(event);
    note(printed);
    g_autoptr(cJSON) answers = kerf_call_request(
        call, "settings.get", kerf_json_object("name", kerf_json_string("answers"), NULL), error);
    return obey(call, kerf_json_get(kerf_json_get(answers, "value"),
                                    kerf_call_get_string(call, "event", "")));
}

static char *
on_own_tool(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    if (kerf_json_get(kerf_call_get(call, "arguments"), "requests") != NULL)
        return obey(call, kerf_call_get(call, "arguments"));
    g_autofree char *arguments = kerf_json_print(kerf_call_get(call, "arguments"));
    int *calls = kerf_call_session_data(call, make, drop);
    return g_strdup_printf("%s %s #%d", kerf_call_get_string(call, "name", ""), arguments,
                           ++*calls);
}

static int
hear(int channel, const char *bytes, size_t length, void *call)
{
    g_autofree char *text = g_strndup(bytes, length);
    if (channel == KERF_CHANNEL_START || length > 0)
        kerf_call_warn(call, "heard %d %s", channel, text);
    return TRUE;
}

static char *
on_worker(KerfCall *call, GError **error)
{
    const cJSON *server = kerf_call_get(call, "server");
    if (server != NULL)
        cJSON_Delete(
            kerf_call_stream(call, "server.run", kerf_json_copy(server), hear, call, error));
    else
        poll(&(struct pollfd){ kerf_call_cancel_fd(call), POLLIN, 0 }, 1, -1);
    note("{\"event\":\"worker ended\"}");
    return NULL;
}

static char *
run_command(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(cJSON) script =
        kerf_json_parse(kerf_call_get_string(call, "arguments", ""), -1, NULL);
    return obey(call, script);
}

static GStrv
complete(KerfCall *call G_GNUC_UNUSED, const char *before)
{
    return g_strsplit(*before == '\0' ? "one two" : "three", " ", -1);
}

static void
activate(const KerfHost *host, KerfHostPlugin *plugin)
{
    static const KerfHook hooks[] = {
        { "*", .run = on_event },
        { "own:tool", .run = on_own_tool },
        { "own:command", .run = run_command },
        { "own:worker", .run = on_worker },
        { 0 },
    };
    static const KerfSlash slashes[] = { { "puppet", "obey", "JSON", run_command, complete },
                                         { 0 } };
    kerf_hooks_add(host, plugin, hooks);
    kerf_slashes_add(host, plugin, slashes);
    host->add_setting(plugin,
                      "{\"name\":\"answers\",\"description\":\"by event\",\"type\":\"object\"}");
}

const KerfExtension kerf_extension = { KERF_ABI, "puppet", "1", "For tests.", activate };
