/* kerf serve: this folder, its sessions and the user's models, over HTTP. */
#include "console.h"
#include "engine.h"
#include "serve/module.h"
#include "subcommands.h"
#include "unlock.h"

static void
on_ready(const char *url, const char *token, gpointer data G_GNUC_UNUSED)
{
    kerf_console_say("%s/%s%s", url, token != NULL ? "#token=" : "", token != NULL ? token : "");
    kerf_console_note(
        "kerf is serving this folder. Whoever has %s can act as you. Ctrl+C stops it.",
        token != NULL ? "that address" : "KERF_TOKEN");
}

int
kerf_cli_serve(KerfInvocation *invocation, char **words)
{
    if (*words != NULL)
        return kerf_console_misuse(
            "kerf serve takes only flags. To send that as a prompt, quote all of it.");
    if (kerf_json_get(invocation->session, "remote_session") != NULL)
        return kerf_console_misuse(
            "kerf serve runs its sessions itself, so it cannot take --remote-session. It can take "
            "--remote-env and --remote-provider.");
    kerf_cli_unlock(invocation);
    g_auto(GStrv) origins =
        g_strsplit(invocation->origins != NULL ? invocation->origins : "", ",", -1);
    g_autoptr(GError) error = NULL;
    KerfServeFunc *serve = kerf_engine_load("libkerf-serve.so", KERF_SERVE_SYMBOL, &error);
    if (serve != NULL)
        serve(&(KerfServeOptions){ invocation->session, invocation->listen, invocation->port,
                                   invocation->certificate, invocation->key,
                                   (const char *const *)origins, on_ready, NULL },
              &error);
    return kerf_console_outcome(error);
}
