#include "background.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/passphrase.h"
#include "base/paths.h"
#include "base/servers.h"
#include "base/settings.h"
#include "console.h"
#include "engine.h"

#include <fcntl.h>
#include <unistd.h>

#define LINGER_S "60"

enum { MOST_SETUP_MB = 16 };

static void
leave_terminal(gpointer unused G_GNUC_UNUSED)
{
    setsid();
}

/* Flags can hold keys, so none goes on the command line. */
static int
write_setup(const cJSON *options)
{
    g_autofree char *passphrase = kerf_passphrase_get();
    g_autoptr(cJSON) setup = kerf_json_pick(options, "flags", NULL);
    kerf_json_set(setup, "trust",
                  kerf_json_bool(g_str_equal(kerf_json_get_string(options, "trust", ""), "yes")));
    kerf_json_set(setup, "passphrase", kerf_json_string(passphrase));
    char *text = kerf_json_print(setup);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    return kerf_fd_sealed(bytes);
}

/* Waits until it listens or has ended. Returns what it said. */
static char *
start_server(const cJSON *options, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (program == NULL)
        return NULL;
    const char *argv[] = { program, "serve",     KERF_BACKGROUND_WORD, "--port",
                           "0",     "--profile", kerf_path_profile(),  NULL };
    g_auto(KerfFd) setup = write_setup(options);
    g_auto(KerfFd) complaints = -1;
    if (setup < 0) {
        kerf_fail_errno(error, "Cannot start a server");
        return NULL;
    }
    if (!g_spawn_async_with_pipes_and_fds(NULL, argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL,
                                          leave_terminal, NULL, setup, -1, -1, NULL, NULL, 0, NULL,
                                          NULL, NULL, &complaints, error))
        return NULL;
    g_autoptr(GIOChannel) channel = g_io_channel_unix_new(complaints);
    char *said = NULL;
    gsize length;
    g_io_channel_set_encoding(channel, NULL, NULL);
    g_io_channel_read_to_end(channel, &said, &length, error);
    return said;
}

static char *
find_server(const cJSON *options)
{
    g_autoptr(cJSON) servers = kerf_servers_list(kerf_json_get_string(options, "cwd", "."));
    return kerf_json_first(servers) != NULL ? kerf_servers_address(kerf_json_first(servers)) : NULL;
}

static char *
obtain_server(const cJSON *options, GError **error)
{
    g_auto(KerfFd) claim = kerf_servers_claim(error);
    char *address = claim >= 0 ? find_server(options) : NULL;
    if (claim < 0 || address != NULL)
        return address;
    g_autofree char *said = start_server(options, error);
    address = said != NULL ? find_server(options) : NULL;
    if (said != NULL && address == NULL)
        kerf_fail(error, KERF_ERROR_FAILED, "The server did not start. %s", g_strstrip(said));
    return address;
}

static cJSON *
post(const cJSON *request, const char *path, GError **error)
{
    g_autofree char *address = obtain_server(kerf_json_get(request, "started_with"), error);
    return address != NULL
               ? kerf_engine_call(address, "POST", path, kerf_json_get(request, "options"), error)
               : NULL;
}

cJSON *
kerf_background_try(const cJSON *request, GError **error)
{
    return post(request, "/api/agent/terms", error);
}

cJSON *
kerf_background_hand_over(const cJSON *request, GError **error)
{
    return post(request, "/api/agent/handovers", error);
}

gboolean
kerf_background_inherit(KerfInvocation *invocation, GError **error)
{
    g_autofree char *text = kerf_console_argument((char *[]){ "-", NULL }, MOST_SETUP_MB, error);
    if (text == NULL)
        return FALSE;
    g_autoptr(cJSON) setup = kerf_json_parse(text, -1, NULL);
    cJSON *flags = kerf_json_get(setup, "flags");
    if (!cJSON_IsObject(flags))
        return kerf_fail(error, KERF_ERROR_INVALID, "kerf serve - is only for /detach to run.");
    g_autoptr(KerfSettings) settings = kerf_settings_load(flags, error);
    if (settings == NULL)
        return FALSE;
    if (kerf_json_get(kerf_settings_values(settings), "server_linger") == NULL)
        kerf_json_set(flags, "server_linger", kerf_json_string(LINGER_S));
    kerf_json_set(invocation->session, "flags", kerf_json_steal(setup, "flags"));
    if (kerf_json_get_bool(setup, "trust", FALSE))
        kerf_json_set(invocation->session, "trust", kerf_json_string("yes"));
    kerf_passphrase_keep(kerf_json_get_string(setup, "passphrase", NULL));
    return TRUE;
}

void
kerf_background_part(void)
{
    g_auto(KerfFd) nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
}
