/* Tools that hand their arguments to a service, and return its reply as `data`. */
#include <kerf/extension.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef PROBE_ABI
#define PROBE_ABI KERF_ABI
#endif
#ifndef PROBE_PREFIX
#define PROBE_PREFIX ""
#endif

static const KerfHost *host;
static pthread_barrier_t pair;

static void
forward(KerfHostCall *call, const char *json, void *service)
{
    char *result;
    if (asprintf(&result, "{\"text\":\"forwarded\",\"data\":%s}",
                 host->request(call, service, json)) < 0)
        abort();
    host->finish(call, result);
    free(result);
}

/* Returns only when another call of it is running too. */
static void
meet(KerfHostCall *call, const char *json, void *data)
{
    (void)json, (void)data;
    pthread_barrier_wait(&pair);
    host->finish(call, "{\"text\":\"met\"}");
}

static void
recurse(KerfHostCall *call, const char *json, void *data)
{
    (void)json, (void)data;
    forward(call, "{\"name\":\"recurse\"}", "tools.call");
}

static void
say_nothing(KerfHostCall *call, const char *json, void *data)
{
    (void)call, (void)json, (void)data;
}

static void
on_turn_end(KerfHostCall *call, const char *json, void *data)
{
    (void)json, (void)data;
    host->request(call, "state.set", "{\"key\":\"ended\",\"value\":true}");
}

static void
add(KerfHostPlugin *plugin, const char *name, const char *effect, KerfHandler run, char *service)
{
    char definition[256];
    snprintf(definition, sizeof definition,
             "{\"name\":\"" PROBE_PREFIX "%s\",\"description\":\"A probe.\",\"effect\":\"%s\","
             "\"parameters\":{\"type\":\"object\"}}",
             name, effect);
    host->add_tool(plugin, definition, run, service);
}

static void
activate(const KerfHost *given, KerfHostPlugin *plugin)
{
    host = given;
    pthread_barrier_init(&pair, NULL, 2);
    if (getenv("PROBE_ANNOUNCES") != NULL)
        fputs("probe opened\n", stderr);
    else
        host->subscribe(plugin, "turn:end", on_turn_end, NULL);
    add(plugin, "propose", "write", forward, "changes.propose");
    add(plugin, "propose_as_reader", "read", forward, "changes.propose");
    add(plugin, "run_as_writer", "write", forward, "process.run");
    add(plugin, "inspect", "read", forward, "process.inspect");
    add(plugin, "get_state", "read", forward, "state.get");
    add(plugin, "set_state", "state", forward, "state.set");
    add(plugin, "embed", "read", forward, "model.embed");
    add(plugin, "no_service", "read", forward, "no.such");
    add(plugin, "meet", "read", meet, NULL);
    add(plugin, "recurse", "execute", recurse, NULL);
    add(plugin, "say_nothing", "read", say_nothing, NULL);
}

const KerfExtension kerf_extension = { PROBE_ABI, "probe", "1", "For tests.", activate };
