#include "parallel.h"

#include "../console.h"
#include "base/error.h"
#include "base/fd.h"
#include "base/tree.h"
#include "child.h"
#include "results.h"
#include "roles.h"
#include "summary.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/stat.h>
#include <unistd.h>

#define LINK "exec \"$" KERF_BATCH_SELF "\" " KERF_BATCH_LINK_FLAG

enum { SAFE_LOGINS = 8, LOGIN_GAP_MS = 150, MOST_FAILED_STATUS = 101 };

static gboolean
check_program(GError **error)
{
    g_autofree char *path = g_find_program_in_path("parallel");
    if (path == NULL)
        return kerf_fail(error, KERF_ERROR_NOT_FOUND,
                         "kerf batch needs GNU Parallel. Install the package parallel.");
    g_autofree char *version = kerf_child_capture(KERF_ARGV(path, "--version"), NULL);
    return (version != NULL && g_str_has_prefix(version, "GNU parallel")) ||
           kerf_fail(error, KERF_ERROR_NOT_FOUND,
                     "%s is not GNU Parallel; moreutils has a program of that name. Install the "
                     "package parallel.",
                     path);
}

/* sshd drops some logins once ten are under way, so the first ones are spread out. With --sshdelay,
 * a lost host would take every turn to start. */
static void
spread_logins(const KerfParallelRun *run)
{
    guint hosts = cJSON_GetArraySize(kerf_json_get(run->plan, "hosts"));
    for (guint i = hosts * SAFE_LOGINS; i < MIN(hosts * run->jobs, run->tasks->len); i++) {
        gint64 turn = i / hosts - SAFE_LOGINS + 1;
        kerf_json_set(run->tasks->pdata[i], "wait_ms", kerf_json_int(turn * LOGIN_GAP_MS));
    }
}

/* Returns Parallel's input: each task's line in the list, which only labels it in the job log. */
static GBytes *
fill_queue(const char *queue, const GPtrArray *tasks, GError **error)
{
    kerf_remove_tree(queue);
    g_auto(KerfFd) folder = mkdir(queue, 0700) == 0 ? open(queue, O_DIRECTORY | O_CLOEXEC) : -1;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < tasks->len; i++) {
        g_autofree char *name = g_strdup_printf("%u.json", i + 1);
        g_autofree char *printed = kerf_json_print(tasks->pdata[i]);
        if (folder < 0 || !kerf_fd_create(folder, name, printed, strlen(printed))) {
            kerf_fail_errno(error, "Cannot write in %s", queue);
            return NULL;
        }
        g_string_append_printf(lines, "%d\n", (int)kerf_json_get_int(tasks->pdata[i], "line", 0));
    }
    return g_string_free_to_bytes(g_steal_pointer(&lines));
}

/* Neither --will-cite nor --plain: both hide the citation notice, which is the user's to silence.
 */
static GStrv
make_command(const KerfParallelRun *run, const char *log)
{
    const cJSON *hosts = kerf_json_get(run->plan, "hosts");
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *jobs = g_strdup_printf("%u", MIN(run->jobs, run->tasks->len));
    g_strv_builder_add_many(command, "parallel", "--ungroup", "--jobs", jobs, "--joblog", log,
                            NULL);
    if (kerf_json_first(hosts) == NULL) {
        g_strv_builder_add(command, LINK " {}");
        return g_strv_builder_end(command);
    }
    /* It tries each host once. The wait lets a worker tidy up after its link is cut. */
    g_autofree char *tries = g_strdup_printf("%d", cJSON_GetArraySize(hosts));
    g_strv_builder_add_many(command, "--ssh", LINK, "--retries", tries, "--termseq",
                            "TERM,60000,KILL,25", NULL);
    KERF_JSON_FOREACH(host, hosts) {
        /* With a number of processors, it does not look for a Parallel there. */
        g_autofree char *login = g_strconcat("1/", host->string, NULL);
        g_strv_builder_add_many(command, "--sshlogin", login, NULL);
    }
    g_strv_builder_add(command, "exec kerf " KERF_BATCH_WORKER_FLAG " {}");
    return g_strv_builder_end(command);
}

static void
tell_of(const KerfParallelRun *run, const char *job, guint *done)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(job, 10, 1, run->tasks->len, &number, NULL))
        return;
    g_autoptr(cJSON) result = kerf_results_get(kerf_json_get_string(run->plan, "folder", ""),
                                               run->tasks->pdata[number - 1]);
    const char *state = kerf_json_get_string(result, "state", "");
    *done += g_str_equal(state, "done");
    kerf_summary_note(result, *done, run->all);
}

static gboolean
has_lost_every_host(const cJSON *plan)
{
    const cJSON *hosts = kerf_json_get(plan, "hosts");
    KERF_JSON_FOREACH(host, hosts) {
        g_autofree char *mark = g_build_filename(kerf_json_get_string(plan, "folder", ""),
                                                 KERF_BATCH_QUEUE, host->string, NULL);
        if (!g_file_test(mark, G_FILE_TEST_EXISTS))
            return FALSE;
    }
    return kerf_json_first(hosts) != NULL;
}

/* Each link prints its job's number as it ends, and the last of them closes `news`. */
static void
follow(const KerfParallelRun *run, pid_t parallel, int news, KerfFd *lifeline)
{
    guint done = run->all - run->tasks->len;
    g_autoptr(GString) line = g_string_new(NULL);
    gboolean gave_up = FALSE;
    for (char byte;;) {
        if (!kerf_child_await(news)) {
            kerf_console_note("kerf: Stopping the tasks.");
            kill(parallel, SIGINT);
            kerf_fd_close(*lifeline);
            *lifeline = -1;
        } else if (read(news, &byte, 1) != 1) {
            return;
        } else if (byte != '\n') {
            g_string_append_c(line, byte);
        } else {
            tell_of(run, line->str, &done);
            g_string_truncate(line, 0);
            /* Parallel then starts no more jobs, and lets those that run finish. */
            if (!gave_up && has_lost_every_host(run->plan)) {
                kerf_console_note("kerf: No host is left.");
                gave_up = kill(parallel, SIGHUP) == 0;
            }
        }
    }
}

static void
set_environment(const cJSON *plan, const char *self)
{
    g_autofree char *printed = kerf_json_print(plan);
    g_setenv(KERF_BATCH_PLAN, printed, TRUE);
    g_setenv(KERF_BATCH_SELF, self, TRUE);
    g_setenv("PARALLEL_SHELL", "/bin/sh", TRUE);
}

static gboolean
run_queue(const KerfParallelRun *run, GBytes *input, GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    int news[2], life[2];
    if (self == NULL || !g_unix_open_pipe(news, FD_CLOEXEC, error) ||
        !g_unix_open_pipe(life, FD_CLOEXEC, error))
        return FALSE;
    g_auto(KerfFd) in = kerf_fd_sealed(input), lifeline = life[1], news_in = news[0];
    fcntl(life[0], F_SETFD, 0);
    kerf_json_set(run->plan, "lifeline", kerf_json_int(life[0]));
    set_environment(run->plan, self);

    g_autofree char *log =
        g_build_filename(kerf_json_get_string(run->plan, "folder", ""), "joblog.tsv", NULL);
    unlink(log);
    g_auto(GStrv) command = make_command(run, log);
    pid_t parallel =
        kerf_child_spawn((const char *const *)command, (KerfStreams){ in, news[1], 0 });
    close(news[1]);
    close(life[0]);
    if (parallel < 0)
        return kerf_fail(error, KERF_ERROR_FAILED, "Cannot start a process for GNU Parallel.");
    follow(run, parallel, news_in, &lifeline);
    int status = kerf_child_wait(parallel, NULL);
    return status <= MOST_FAILED_STATUS || has_lost_every_host(run->plan) ||
           kerf_child_stopping() ||
           kerf_fail(error, KERF_ERROR_FAILED, "GNU Parallel ended with status %d.", status);
}

gboolean
kerf_parallel_run(const KerfParallelRun *run, GError **error)
{
    /* Options meant for the user's own commands. */
    g_unsetenv("PARALLEL");
    g_unsetenv("PARALLEL_CSH");
    if (!check_program(error))
        return FALSE;
    g_autofree char *queue =
        g_build_filename(kerf_json_get_string(run->plan, "folder", ""), KERF_BATCH_QUEUE, NULL);
    spread_logins(run);
    g_autoptr(GBytes) input = fill_queue(queue, run->tasks, error);
    gboolean ran = input != NULL && (kerf_child_stopping() || run_queue(run, input, error));
    kerf_remove_tree(queue);
    return ran;
}
