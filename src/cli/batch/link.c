/* kerf --batch-link: hands one task to its worker, here or through ssh, and keeps what comes back.
 * It fails only if another host might do better, since Parallel then tries one. */
#include "../console.h"
#include "../invocation.h"
#include "base/error.h"
#include "base/fd.h"
#include "base/file.h"
#include "child.h"
#include "results.h"
#include "roles.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <unistd.h>

enum { SSH_FAILED = 255, TASK_MB = 128 };

static void
add_words(GStrvBuilder *builder, const char *const *words)
{
    g_strv_builder_addv(builder, (const char **)words);
}

/* ssh keeps the first value of an option, so those in PARALLEL_SSH win. */
static GStrv
make_command(const char *host, char **remote_words, GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    if (host == NULL) {
        add_words(command, KERF_ARGV(g_getenv(KERF_BATCH_SELF), KERF_BATCH_WORKER_FLAG));
        return g_strv_builder_end(command);
    }
    const char *own = g_getenv("PARALLEL_SSH");
    g_auto(GStrv) ssh = NULL;
    if (!g_shell_parse_argv(own != NULL && *own != '\0' ? own : "ssh", NULL, &ssh, error)) {
        g_prefix_error(error, "PARALLEL_SSH: ");
        return NULL;
    }
    add_words(command, (const char *const *)ssh);
    add_words(command,
              KERF_ARGV("-T", "-oBatchMode=yes", "-oConnectTimeout=20", "-oServerAliveInterval=10",
                        "-oServerAliveCountMax=3", "--", host));
    add_words(command, (const char *const *)remote_words + (g_strcmp0(*remote_words, "--") == 0));
    return g_strv_builder_end(command);
}

/* Returns FALSE if the repository could not be read, when the worker would wait for it forever. */
static gboolean
send_task(const cJSON *plan, const cJSON *task, int line, int log)
{
    g_autoptr(cJSON) request = kerf_json_pick(plan, "session", "profile", "token", NULL);
    kerf_json_set(request, "task", kerf_json_copy(task));
    g_autofree char *printed = kerf_json_print(request);
    g_autofree char *message = g_strdup_printf(KERF_BATCH_HEADER "%s", strlen(printed), printed);
    const char *commit = kerf_json_get_string(task, "commit", NULL);
    if (!kerf_fd_write(line, message, strlen(message)) || commit == NULL)
        return TRUE;

    g_autoptr(GBytes) wanted =
        g_bytes_new_take(g_strconcat(commit, "\n", NULL), strlen(commit) + 1);
    g_auto(KerfFd) in = kerf_fd_sealed(wanted);
    pid_t packer = kerf_child_spawn(
        KERF_ARGV("git", "-C", kerf_json_get_string(task, "repository", ""), "pack-objects",
                  "--revs", "--delta-base-offset", "--quiet", "--stdout"),
        (KerfStreams){ in, line, log });
    int status = kerf_child_wait(packer, NULL);
    return status == 0 || status == 128 + SIGPIPE;
}

/* Returns the exit status of the worker, or of ssh; -1 if the fault is this machine's. */
static int
converse(const cJSON *plan, const cJSON *task, char **command, const KerfAttempt *attempt)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL))
        return -1;
    g_auto(KerfFd) line = ends[1];
    pid_t worker = kerf_child_spawn((const char *const *)command,
                                    (KerfStreams){ ends[0], attempt->received, attempt->log });
    close(ends[0]);
    gboolean sent = send_task(plan, task, line, attempt->log);
    if (!sent) {
        close(line);
        line = -1;
    }
    int status = kerf_child_wait(worker, &line);
    return sent ? status : -1;
}

static int
run_job(const cJSON *plan, const char *job, char **words, GError **error)
{
    const char *folder = kerf_json_get_string(plan, "folder", "");
    const char *host = kerf_json_get_string(kerf_json_get(plan, "hosts"), words[0], NULL);
    g_autofree char *mark = g_build_filename(folder, KERF_BATCH_QUEUE, words[0], NULL);
    if (host != NULL && g_file_test(mark, G_FILE_TEST_EXISTS))
        return KERF_EXIT_FAILED;

    g_autofree char *file = g_strdup_printf("%s/" KERF_BATCH_QUEUE "/%s.json", folder, job);
    g_autofree char *text = kerf_file_read(file, TASK_MB, NULL, error);
    g_autoptr(cJSON) task = text != NULL ? kerf_json_parse(text, -1, error) : NULL;
    kerf_child_pause((int)kerf_json_get_int(task, "wait_ms", 0));
    if (kerf_child_stopping())
        return KERF_EXIT_FAILED;
    g_auto(GStrv) command = task != NULL ? make_command(host, words + 1, error) : NULL;
    g_auto(KerfAttempt) attempt = { .received = -1, .log = -1 };
    if (command == NULL || !kerf_attempt_begin(&attempt, folder, task, host, error))
        return KERF_EXIT_FAILED;
    if (kerf_json_get(plan, "passphrase") != NULL)
        g_setenv("KERF_PASSPHRASE", kerf_json_get_string(plan, "passphrase", ""), TRUE);

    int status = converse(plan, task, command, &attempt);
    if (!kerf_attempt_read(&attempt, error))
        return KERF_EXIT_DONE;
    gboolean stopped = kerf_child_stopping();
    gboolean lost = host != NULL && !stopped && !attempt.whole && status >= 0 &&
                    (status == SSH_FAILED || !attempt.greeted);
    if (lost)
        g_file_set_contents(mark, "", 0, NULL);
    if (kerf_attempt_end(&attempt, lost ? "lost" : stopped ? "stopped" : "failed", error))
        kerf_console_say("%s", job);
    return lost || stopped ? KERF_EXIT_FAILED : KERF_EXIT_DONE;
}

int
kerf_batch_link(char **words)
{
    const char *given = g_getenv(KERF_BATCH_PLAN);
    g_autoptr(cJSON) plan = given != NULL ? kerf_json_parse(given, -1, NULL) : NULL;
    if (plan == NULL || words[0] == NULL)
        return kerf_console_misuse(KERF_BATCH_LINK_FLAG " is for kerf batch's own use.");
    /* Parallel counts the logins that a host allows at once, and waits forever if none has any. */
    const char *last = words[g_strv_length(words) - 1];
    if (g_str_has_suffix(last, "simultaneouslogin")) {
        kerf_console_say("simultaneouslogin");
        return KERF_EXIT_DONE;
    }

    g_unsetenv(KERF_BATCH_PLAN);
    int lifeline = (int)kerf_json_get_int(plan, "lifeline", -1);
    fcntl(lifeline, F_SETFD, FD_CLOEXEC);
    fcntl((int)kerf_json_get_int(plan, "lock", -1), F_SETFD, FD_CLOEXEC);
    kerf_child_watch(lifeline);
    g_autofree char *job = g_strdup(g_getenv("PARALLEL_SEQ"));
    g_autoptr(GError) error = NULL;
    int status = run_job(plan, job != NULL ? job : "", words, &error);
    kerf_console_outcome(error);
    return status;
}
