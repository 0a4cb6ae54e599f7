#include "terminal/subprocess.h"

#include "base/error.h"
#include "base/fd.h"

#include <glib-unix.h>
#include <sys/mman.h>

enum { CHUNK = 64 * 1024, MAX_COMPLAINT = 1024 };

struct KerfSubprocess {
    KerfSubprocessFunc on_end;
    gpointer data;
    gsize limit;
    GPid pid;           /* 0 once it has been reaped */
    KerfFd out, errors; /* a pipe, and a file in memory */
    guint watch, timer; /* the first is on its output, and then on its exit */
    GString *output;
    char *failure;
};

static void
on_reaped(G_GNUC_UNUSED GPid pid, G_GNUC_UNUSED int status, G_GNUC_UNUSED gpointer data)
{
}

static void
stop(KerfSubprocess *process)
{
    g_clear_handle_id(&process->watch, g_source_remove);
    g_clear_handle_id(&process->timer, g_source_remove);
    if (process->pid != 0) {
        kill(process->pid, SIGKILL);
        g_child_watch_add(process->pid, on_reaped, NULL);
    }
    process->pid = 0;
}

/* Takes `failure`. */
static void
end(KerfSubprocess *process, char *failure)
{
    stop(process);
    process->failure = failure;
    process->on_end(process->output, failure, process->data);
}

static void
on_exit_status(G_GNUC_UNUSED GPid pid, int status, gpointer data)
{
    KerfSubprocess *process = data;
    process->pid = 0;
    char complaint[MAX_COMPLAINT];
    gssize length = pread(process->errors, complaint, sizeof complaint, 0);
    end(process, status == 0  ? NULL
                 : length > 0 ? g_strstrip(g_utf8_make_valid(complaint, length))
                              : g_strdup("It failed without a word."));
}

static gboolean
on_readable(int fd, G_GNUC_UNUSED GIOCondition condition, gpointer data)
{
    KerfSubprocess *process = data;
    char chunk[CHUNK];
    gssize length = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
    if (length <= 0) {
        process->watch = g_child_watch_add(process->pid, on_exit_status, process);
        return G_SOURCE_REMOVE;
    }
    if (g_string_append_len(process->output, chunk, length)->len > process->limit)
        end(process, NULL);
    return G_SOURCE_CONTINUE;
}

static void
on_timeout(gpointer process)
{
    end(process, g_strdup("It gave no answer in time."));
}

KerfSubprocess *
kerf_subprocess_start(char **argv, gsize limit, guint patience_ms, KerfSubprocessFunc on_end,
                      gpointer data, GError **error)
{
    g_autoptr(KerfSubprocess) process = g_new(KerfSubprocess, 1);
    *process = (KerfSubprocess){ on_end,
                                 data,
                                 limit,
                                 .out = -1,
                                 .errors = memfd_create("errors", MFD_CLOEXEC),
                                 .output = g_string_new(NULL) };
    if (process->errors < 0) {
        kerf_fail_errno(error, "Cannot start %s", argv[0]);
        return NULL;
    }
    if (!g_spawn_async_with_pipes_and_fds("/", (const char *const *)argv, NULL,
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                          NULL, -1, -1, process->errors, NULL, NULL, 0,
                                          &process->pid, NULL, &process->out, NULL, error))
        return NULL;
    process->watch = g_unix_fd_add(process->out, G_IO_IN, on_readable, process);
    process->timer = g_timeout_add_once(patience_ms, on_timeout, process);
    return g_steal_pointer(&process);
}

void
kerf_subprocess_free(KerfSubprocess *process)
{
    stop(process);
    g_auto(KerfFd) out = process->out, errors = process->errors;
    g_string_free(process->output, TRUE);
    g_free(process->failure);
    g_free(process);
}
