/* example: a kerf extension with a tool, a command, a setting and a hook.
 *
 * In a folder of extensions, kerf compiles this file; /reload picks up changes. To build it
 * yourself: cc -shared -fPIC example.c -o example.so $(pkg-config --cflags --libs kerf libcjson)
 *
 * kerf-packages: libcjson
 */
#include <cJSON.h>
#include <kerf/extension.h>
#include <stdio.h>
#include <stdlib.h>

static const KerfHost *host;

static const char *
get_string(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text != NULL ? text : "";
}

static void
finish(KerfHostCall *call, const char *text, int failed)
{
    cJSON *result = cJSON_CreateObject();
    cJSON_AddStringToObject(result, "text", text);
    cJSON_AddBoolToObject(result, "error", failed);
    char *printed = cJSON_PrintUnformatted(result);
    host->finish(call, printed);
    free(printed);
    cJSON_Delete(result);
}

/* Finishes with `text`, unless the service has failed. Frees `reply`. */
static void
finish_unless_failed(KerfHostCall *call, cJSON *reply, const char *text)
{
    const cJSON *error = cJSON_GetObjectItem(reply, "error");
    finish(call, error != NULL ? get_string(error, "message") : text, error != NULL);
    cJSON_Delete(reply);
}

static int
count_newlines(int channel, const char *bytes, size_t length, void *lines)
{
    (void)channel;
    for (size_t i = 0; i < length; i++)
        *(long *)lines += bytes[i] == '\n';
    return 1;
}

/* The tool's arguments, {"path": ...}, are just what fs.read takes. */
static void
run_tool(KerfHostCall *call, const char *arguments, void *data)
{
    (void)data;
    long lines = 0;
    cJSON *reply = cJSON_Parse(host->stream(call, "fs.read", arguments, count_newlines, &lines));
    char text[32];
    (void)snprintf(text, sizeof text, "Lines: %ld", lines);
    finish_unless_failed(call, reply, text);
}

static void
run_command(KerfHostCall *call, const char *json, void *data)
{
    (void)json, (void)data;
    cJSON *reply = cJSON_Parse(host->request(call, "settings.get", "{\"name\":\"greeting\"}"));
    finish_unless_failed(call, reply, get_string(cJSON_GetObjectItem(reply, "result"), "value"));
}

static void
on_start(KerfHostCall *call, const char *event, void *data)
{
    (void)event, (void)data;
    host->request(call, "ui.status", "{\"text\":\"example is on\"}");
}

static void
activate(const KerfHost *given, KerfHostPlugin *plugin)
{
    host = given;
    host->add_tool(plugin,
                   "{\"name\":\"example_lines\",\"description\":\"Count the lines of a file.\","
                   "\"effect\":\"read\",\"subject\":\"path\",\"parameters\":{\"type\":\"object\","
                   "\"properties\":{\"path\":{\"type\":\"string\"}},\"required\":[\"path\"]}}",
                   run_tool, NULL);
    host->add_command(plugin, "{\"name\":\"example\",\"description\":\"say hello\"}", run_command,
                      NULL);
    host->add_setting(plugin, "{\"name\":\"greeting\",\"description\":\"what /example says\","
                              "\"type\":\"string\",\"default\":\"Hello from **example**.\"}");
    host->subscribe(plugin, "session:start", on_start, NULL);
}

const KerfExtension kerf_extension = { KERF_ABI, "example", "0.1", "Counts lines", activate };
