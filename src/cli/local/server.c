#include "server.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/text.h"
#include "provider/fetch.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOST "127.0.0.1"
#define WINDOW "32768"

enum { KEY_BYTES = 24, TAIL_BYTES = 4096, TAIL_LINES = 12, ASK_EVERY_US = 100 * 1000 };

struct KerfLocalServer {
    GPid pid;
    int log;
};

/* What llama.cpp and the drivers under it read. /proc shows the rest, which may hold keys. */
static const char *const passed_prefixes[] = {
    "PATH=", "HOME=", "TMPDIR=", "LANG=", "LC_",  "LD_", "XDG_",    "LLAMA_ARG_", "GGML_",
    "CUDA_", "HIP_",  "HSA_",    "ROCR_", "OMP_", "VK_", "ONEAPI_", "MKL_",       "OPENBLAS_",
};

static GStrv
make_environment(void)
{
    g_autoptr(GStrvBuilder) passed = g_strv_builder_new();
    for (char **variable = environ; *variable != NULL; variable++) {
        for (gsize i = 0; i < G_N_ELEMENTS(passed_prefixes); i++) {
            if (g_str_has_prefix(*variable, passed_prefixes[i]))
                g_strv_builder_add(passed, *variable);
        }
    }
    /* Left alone, it takes all that the model was trained for, and shares that among four calls. */
    GStrv environment = g_strv_builder_end(passed);
    environment = g_environ_setenv(environment, "LLAMA_ARG_CTX_SIZE", WINDOW, FALSE);
    return g_environ_setenv(environment, "LLAMA_ARG_N_PARALLEL", "1", FALSE);
}

static char *
find_port(GError **error)
{
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
    socklen_t size = sizeof address;
    g_auto(KerfFd) fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0 &&
        getsockname(fd, (struct sockaddr *)&address, &size) == 0)
        return g_strdup_printf("%d", ntohs(address.sin_port));
    kerf_fail_errno(error, "Cannot find a free port");
    return NULL;
}

static char *
make_key(GError **error)
{
    guchar bytes[KEY_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) == sizeof bytes)
        return g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, sizeof bytes);
    kerf_fail_errno(error, "Cannot make a key");
    return NULL;
}

/* In a session of its own, the terminal's Ctrl+C and Ctrl+Z do not reach it. */
static void
tie_to_parent(gpointer parent)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != GPOINTER_TO_INT(parent))
        _exit(1);
}

/* The key goes through a pipe, since arguments and variables show in a process list. */
static gboolean
spawn(KerfLocalServer *server, const char *const *argv, const char *key, GError **error)
{
    int ends[2];
    server->log = memfd_create("llama-server.log", MFD_CLOEXEC);
    if (server->log < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return kerf_fail_errno(error, "Cannot start llama-server");
    g_auto(KerfFd) input = ends[0];
    kerf_fd_write(ends[1], key, strlen(key));
    close(ends[1]);
    g_auto(GStrv) environment = make_environment();
    return g_spawn_async_with_pipes_and_fds(
        NULL, argv, (const char *const *)environment, G_SPAWN_DO_NOT_REAP_CHILD, tie_to_parent,
        GINT_TO_POINTER(getpid()), input, server->log, server->log, NULL, NULL, 0, &server->pid,
        NULL, NULL, NULL, error);
}

static char *
last_lines(int log)
{
    char bytes[TAIL_BYTES];
    gssize length = pread(log, bytes, sizeof bytes, MAX(lseek(log, 0, SEEK_CUR) - TAIL_BYTES, 0));
    g_autofree char *text = kerf_text_from_bytes(bytes, MAX(length, 0));
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    guint count = g_strv_length(lines);
    return g_strjoinv("\n  ", lines + (count > TAIL_LINES ? count - TAIL_LINES : 0));
}

/* It is not reaped, so its id stays ours to signal. */
static gboolean
is_running(const KerfLocalServer *server, GError **error)
{
    siginfo_t end = { 0 };
    if (waitid(P_PID, server->pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0)
        return TRUE;
    g_autofree char *lines = last_lines(server->log);
    g_autofree char *how = end.si_code == CLD_EXITED
                               ? g_strdup_printf("with status %d", end.si_status)
                               : g_strdup_printf("by a signal (%s)", g_strsignal(end.si_status));
    return kerf_fail(error, KERF_ERROR_FAILED, "llama-server ended %s.%s%s%s", how,
                     end.si_code != CLD_EXITED && end.si_status == SIGKILL
                         ? " Memory may have run out; LLAMA_ARG_CTX_SIZE sets a smaller window."
                         : "",
                     *lines != '\0' ? " Its last lines:\n  " : "", lines);
}

/* It answers with 503 until the model is loaded. */
static cJSON *
await_properties(const KerfLocalServer *server, const char *port, const char *key,
                 KerfLocalProgressFunc progress, GError **error)
{
    g_autofree char *url = g_strdup_printf("http://" HOST ":%s/props", port);
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", key, NULL);
    KerfHttpRequest request = { url, (const char *[]){ authorization, NULL },
                                .idle_timeout_us = (gint64)5 * G_USEC_PER_SEC };
    for (;; g_usleep(ASK_EVERY_US)) {
        progress("Loading the model", 0, 0);
        g_autoptr(GError) refusal = NULL;
        g_autoptr(cJSON) properties = kerf_fetch_json(request, NULL, &refusal);
        if (!is_running(server, error))
            return NULL;
        if (properties != NULL)
            return g_steal_pointer(&properties);
        if (g_error_matches(refusal, KERF_ERROR, KERF_ERROR_DENIED)) {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return NULL;
        }
    }
}

KerfLocalServer *
kerf_server_start(const char *program, const char *weights, cJSON *flags,
                  KerfLocalProgressFunc progress, GError **error)
{
    g_autofree char *port = find_port(error);
    g_autofree char *key = port != NULL ? make_key(error) : NULL;
    if (key == NULL)
        return NULL;
    const char *argv[] = { program, "--model",        weights,      "--host",  HOST, "--port",
                           port,    "--api-key-file", "/dev/stdin", "--jinja", NULL };
    KerfLocalServer *server = g_new0(KerfLocalServer, 1);
    g_autoptr(cJSON) properties = spawn(server, argv, key, error)
                                      ? await_properties(server, port, key, progress, error)
                                      : NULL;
    if (properties == NULL) {
        kerf_server_stop(server, NULL);
        return NULL;
    }
    gint64 window =
        kerf_json_get_int(kerf_json_get(properties, "default_generation_settings"), "n_ctx", 0);
    kerf_json_set(flags, "base_url", kerf_json_printf("http://" HOST ":%s/v1", port));
    kerf_json_set(flags, "api_key", kerf_json_string(key));
    if (window > 0)
        kerf_json_set(flags, "context_window", kerf_json_printf("%" G_GINT64_FORMAT, window));
    return server;
}

gboolean
kerf_server_stop(KerfLocalServer *server, GError **error)
{
    gboolean was_running = server->pid > 0 && is_running(server, error);
    if (server->pid > 0) {
        /* It has nothing to save, and at SIGTERM it would first finish reading its prompt. */
        kill(-server->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(server->pid, NULL, 0));
    }
    if (server->log >= 0)
        close(server->log);
    g_free(server);
    return was_running;
}
