/* The least front end: session-driver OPTIONS. Commands come on standard input and events go to
 * standard output, one a line. With the option "abort_on", it aborts from inside each event of that
 * type. */
#include "base/json.h"
#include "base/paths.h"

#include <dlfcn.h>
#include <kerf/session.h>
#include <stdio.h>
#include <stdlib.h>

static const KerfSessionOps *engine;
static KerfSession *session;

static void
on_event(cJSON *given, gpointer abort_on)
{
    g_autoptr(cJSON) event = given;
    g_autofree char *line = kerf_json_print(event);
    puts(line);
    fflush(stdout);
    if (kerf_json_has_type(event, abort_on))
        engine->send(session, kerf_json_typed("abort", NULL));
}

int
main(int argc, char **argv)
{
    g_autoptr(cJSON) options = argc == 2 ? kerf_json_parse(argv[1], -1, NULL) : NULL;
    gboolean remote = kerf_json_get(options, "remote_session") != NULL;
    g_autofree char *path = kerf_path_bundled(remote ? "libkerf-remote.so" : "libkerf.so");
    void *library = dlopen(path, RTLD_NOW);
    const KerfSessionOps *(*find)(void) =
        library != NULL ? dlsym(library, remote ? KERF_REMOTE_ENGINE_SYMBOL : KERF_ENGINE_SYMBOL)
                        : NULL;
    if (options == NULL || find == NULL)
        return EXIT_FAILURE;
    engine = find();
    session =
        engine->open(options, on_event, (gpointer)kerf_json_get_string(options, "abort_on", ""));
    g_autofree char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;)
        engine->send(session, kerf_json_parse(line, -1, NULL));
    engine->close(session);
    return EXIT_SUCCESS;
}
