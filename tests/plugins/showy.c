/* showy.c: an extension with something for each part of the screen. */
#include "base/json.h"

#include <kerf/extension.h>

static const KerfHost *host;

/* Takes `result`. */
static void
finish(KerfHostCall *call, cJSON *result)
{
    g_autofree char *printed = kerf_json_print(result);
    host->finish(call, printed);
    cJSON_Delete(result);
}

/* Answers with its arguments in the member that `data` names. */
static void
echo(KerfHostCall *call, const char *json, void *data)
{
    g_autoptr(cJSON) input = kerf_json_parse(json, -1, NULL);
    const char *before = kerf_json_get_string(input, "complete", NULL);
    const char *const first[] = { "world", "moon", NULL };
    g_autofree char *next = g_strconcat("after-", before, NULL);
    const char *const later[] = { next, NULL };
    if (before != NULL)
        finish(call, kerf_json_object("options", kerf_json_strv(*before ? later : first), NULL));
    else
        finish(call,
               kerf_json_object(
                   data,
                   kerf_json_printf("Hello, **%s**", kerf_json_get_string(input, "arguments", "")),
                   NULL));
}

/* "/use SERVICE JSON" shows the service's reply. */
static void
use(KerfHostCall *call, const char *json, G_GNUC_UNUSED void *data)
{
    g_autoptr(cJSON) input = kerf_json_parse(json, -1, NULL);
    g_auto(GStrv) words = g_strsplit(kerf_json_get_string(input, "arguments", ""), " ", 2);
    const char *reply = g_strv_length(words) == 2 ? host->request(call, words[0], words[1]) : NULL;
    finish(call, kerf_json_object("text",
                                  reply != NULL ? kerf_json_printf("`%s`", reply)
                                                : kerf_json_string("Name a service."),
                                  "error", kerf_json_bool(reply == NULL), NULL));
}

static void
run_tool(KerfHostCall *call, G_GNUC_UNUSED const char *json, G_GNUC_UNUSED void *data)
{
    host->finish(call, "{\"text\":\"Done.\",\"summary\":\"made\"}");
}

static void
activate(const KerfHost *given, KerfHostPlugin *plugin)
{
    host = given;
    host->add_command(plugin,
                      "{\"name\":\"greet\",\"description\":\"say "
                      "hello\",\"usage\":\"[whom]\",\"completes\":true}",
                      echo, "text");
    host->add_command(plugin, "{\"name\":\"relay\",\"description\":\"ask the model\"}", echo,
                      "prompt");
    host->add_command(plugin, "{\"name\":\"tasks\",\"description\":\"a usurper\"}", echo, "text");
    host->add_command(plugin, "{\"name\":\"use\",\"description\":\"call a service\"}", use, NULL);
    host->add_setting(
        plugin, "{\"name\":\"city\",\"description\":\"where you are\",\"default\":\"Lisbon\"}");
    host->add_setting(
        plugin,
        "{\"name\":\"api_key\",\"description\":\"for the server\",\"default\":\"hunter2\"}");
    host->add_tool(
        plugin,
        "{\"name\":\"mcp__github_create_issue\",\"description\":\"Files an issue.\","
        "\"effect\":\"execute\",\"asks\":true,\"on_demand\":true,\"subject\":\"title\","
        "\"parameters\":{\"type\":\"object\",\"properties\":{\"title\":{\"type\":\"string\"}}}}",
        run_tool, NULL);
    host->subscribe(plugin, "own:tool", run_tool, NULL);
}

const KerfExtension kerf_extension = { KERF_ABI, "showy", "1.2.3", "Shows off.", activate };
