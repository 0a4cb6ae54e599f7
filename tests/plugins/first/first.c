/* Built against the first release's header, and uses every member of its table. */
#include <kerf/extension.h>
#include <stdio.h>
#include <string.h>

static const KerfHost *host;

static int
count(int channel, const char *bytes, size_t length, void *total)
{
    (void)bytes;
    *(size_t *)total += channel == KERF_CHANNEL_OUT ? length : 0;
    return 1;
}

static void
run(KerfHostCall *call, const char *json, void *data)
{
    size_t total = 0;
    host->stream(call, "fs.read", json, count, &total);
    int began = strstr(host->request(call, "state.get", "{\"key\":\"began\"}"), "true") != NULL;
    char result[100];
    (void)snprintf(result, sizeof result, "{\"text\":\"%s %zu %d %d\"}", (const char *)data, total,
                   began, host->cancelled(call));
    host->finish(call, result);
}

static void
on_turn_start(KerfHostCall *call, const char *json, void *data)
{
    (void)data;
    if (strstr(json, "\"type\":\"turn_start\"") != NULL)
        host->request(call, "state.set", "{\"key\":\"began\",\"value\":true}");
}

static void
activate(const KerfHost *given, KerfHostPlugin *plugin)
{
    host = given;
    host->subscribe(plugin, "turn:start", on_turn_start, NULL);
    host->add_tool(plugin,
                   "{\"name\":\"measure\",\"description\":\"Size.\",\"effect\":\"read\","
                   "\"parameters\":{\"type\":\"object\"}}",
                   run, "bytes");
}

const KerfExtension kerf_extension = { KERF_ABI, "first", "1", "For tests.", activate };
