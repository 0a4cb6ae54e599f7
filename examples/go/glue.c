/* What Go cannot do: export a constant, and call through a C function pointer. */
#include "_cgo_export.h"

static const KerfHost *host;

void
finish(KerfHostCall *call, const char *result)
{
    host->finish(call, result);
}

static void
run(KerfHostCall *call, const char *json, void *data)
{
    (void)data;
    runTool(call, (char *)json);
}

static void
activate(const KerfHost *given, KerfHostPlugin *plugin)
{
    host = given;
    host->add_tool(plugin, definition(), run, NULL);
}

const KerfExtension kerf_extension = { KERF_ABI, "words", "0.1", "Counts words", activate };
