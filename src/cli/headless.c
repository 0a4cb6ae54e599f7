#include "headless.h"

#include "console.h"
#include "engine.h"

#include <errno.h>
#include <glib-unix.h>

typedef struct {
    const KerfInvocation *invocation;
    KerfReporter reporter;
    int status;
    gboolean failed;
    gint ended, interrupted;
    cJSON *approval; /* handed to the main thread */
} Run;

static int
status_of_ending(const cJSON *event)
{
    const char *reason = kerf_json_get_string(event, "reason", "");
    if (strcmp(reason, "done") == 0)
        return (int)kerf_json_get_int(event, "exit_code", KERF_EXIT_DONE);
    return kerf_json_get(event, "result") != NULL ? KERF_EXIT_DONE : KERF_EXIT_FAILED;
}

static void
on_event(cJSON *given, gpointer data)
{
    Run *run = data;
    g_autoptr(cJSON) event = given;
    if (run->invocation->json)
        kerf_console_json(event);
    else if (kerf_json_has_type(event, "notice"))
        kerf_console_note("kerf: %s", kerf_json_get_string(event, "text", ""));
    else
        run->reporter.show(event);
    run->failed |= run->reporter.fails != NULL && run->reporter.fails(event);

    if (kerf_json_has_type(event, "approval")) {
        g_atomic_pointer_set(&run->approval, g_steal_pointer(&event));
        g_main_context_wakeup(NULL);
        return;
    }
    gboolean ends = kerf_json_has_type(event, "turn_end") || kerf_json_has_type(event, "reply") ||
                    kerf_json_has_type(event, "fatal");
    if (ends) {
        const cJSON *error = kerf_json_get(event, "error");
        const char *message = kerf_json_get_string(error ? error : event, "message", NULL);
        if (message != NULL)
            kerf_console_note("kerf: %s", message);
        run->status = status_of_ending(event);
    }
    if (ends || kerf_console_fault() != 0) {
        g_atomic_int_set(&run->ended, TRUE);
        g_main_context_wakeup(NULL);
    }
}

static gboolean
on_signal(gpointer data)
{
    ((Run *)data)->interrupted = TRUE;
    return G_SOURCE_CONTINUE;
}

static void
drive(Run *run, const KerfSessionOps *engine, cJSON *command)
{
    const guint signals[] = { g_unix_signal_add(SIGINT, on_signal, run),
                              g_unix_signal_add(SIGTERM, on_signal, run),
                              g_unix_signal_add(SIGHUP, on_signal, run) };
    kerf_json_set(run->invocation->session, "interactive",
                  kerf_json_bool(run->reporter.allows != NULL));
    KerfSession *session = engine->open(run->invocation->session, on_event, run);
    engine->send(session, command);
    while (!g_atomic_int_get(&run->ended) && !run->interrupted) {
        g_autoptr(cJSON) approval = g_atomic_pointer_exchange(&run->approval, NULL);
        if (approval == NULL)
            g_main_context_iteration(NULL, TRUE);
        else
            engine->send(
                session,
                kerf_json_typed("answer", "id", kerf_json_steal(approval, "id"), "allow",
                                kerf_json_bool(run->reporter.allows(run->invocation, approval)),
                                NULL));
    }

    /* From here a second signal ends kerf at once. */
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        g_source_remove(signals[i]);
    engine->close(session);
    cJSON_Delete(run->approval);
}

int
kerf_headless_run(const KerfInvocation *invocation, cJSON *command, KerfReporter reporter)
{
    g_autoptr(GError) error = NULL;
    const KerfSessionOps *engine = kerf_engine_connect(&error);
    if (engine == NULL) {
        cJSON_Delete(command);
        kerf_console_note("kerf: %s", error->message);
        return KERF_EXIT_FAILED;
    }

    Run run = { invocation, reporter, .status = KERF_EXIT_FAILED };
    drive(&run, engine, command);
    int fault = kerf_console_fault();
    if (fault != 0 && fault != EPIPE)
        kerf_console_note("kerf: Cannot write standard output: %s.", g_strerror(fault));
    return run.interrupted            ? KERF_EXIT_INTERRUPTED
           : run.failed || fault != 0 ? KERF_EXIT_FAILED
                                      : run.status;
}
