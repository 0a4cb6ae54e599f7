#include "workspace/runner.h"

#include "base/error.h"
#include "base/paths.h"
#include "sandbox/environment.h"
#include "sandbox/policy.h"
#include "sandbox/protocol.h"
#include "workspace/holder.h"
#include "workspace/relay.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROBE_TIMEOUT_MS = 30 * 1000, CHANNEL_ERR = 2 };

struct KerfRunner {
    char *root;
    KerfPolicy *policy;
    GStrv environment;
    KerfSandboxState state;
    char *reason, *warning;

    /* Kept open, so that neither an upgrade nor a command can put another program in its place. */
    int launcher;
    GError *no_launcher;

    GMutex lock;
    KerfHolder *holder;
};

/* Both ends of the pipes from one launcher. */
typedef struct {
    int out[2], err[2], report[2];
} Pipes;

static void
close_ends(Pipes *pipes, int end)
{
    kerf_close(&pipes->out[end]);
    kerf_close(&pipes->err[end]);
    kerf_close(&pipes->report[end]);
}

static void
close_pipes(Pipes *pipes)
{
    close_ends(pipes, 0);
    close_ends(pipes, 1);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pipes, close_pipes)

static gboolean
open_pipes(Pipes *pipes, GError **error)
{
    if (pipe2(pipes->out, O_CLOEXEC) < 0 || pipe2(pipes->err, O_CLOEXEC) < 0 ||
        pipe2(pipes->report, O_CLOEXEC | O_NONBLOCK) < 0)
        return kerf_fail_errno(error, "Cannot make a pipe");
    return TRUE;
}

static GStrv
launcher_environment(const KerfRunner *runner, const KerfCommand *command)
{
    GStrv variables = g_strdupv(runner->environment);
    for (const char *const *pair = command->env; pair != NULL && *pair != NULL; pair++) {
        g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);
        if (g_strv_length(parts) == 2)
            variables = g_environ_setenv(variables, parts[0], parts[1], TRUE);
    }
    for (char **variable = variables; *variable != NULL; variable++) {
        g_autofree char *plain = *variable;
        *variable = g_strconcat(KERF_ENV_MARK, plain, NULL);
    }
    return variables;
}

/* `layout` is NULL for no confinement. */
static GStrv
launcher_arguments(const KerfRunner *runner, const KerfCommand *command, const KerfLayout *layout)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "kerf-sandbox", layout != NULL ? KERF_MODE_RUN : KERF_MODE_BARE,
                            KERF_OPTION_CWD, command->cwd != NULL ? command->cwd : runner->root,
                            NULL);
    if (layout != NULL) {
        g_strv_builder_add_many(words, KERF_OPTION_TMP, runner->holder->tmp, NULL);
        kerf_layout_write(layout, words);
    }
    g_strv_builder_add(words, "--");
    g_strv_builder_addv(words, (const char **)command->argv);
    return g_strv_builder_end(words);
}

/* A long session can lose its holder to a stray kill, or its folder to a cleaner of /tmp. */
static gboolean
ensure_holder(KerfRunner *runner, GError **error)
{
    if (runner->holder != NULL && g_file_test(runner->holder->tmp, G_FILE_TEST_IS_DIR))
        return kerf_holder_revive(runner->holder, runner->launcher, error);
    g_clear_pointer(&runner->holder, kerf_holder_stop);
    runner->holder = kerf_holder_start(runner->launcher, error);
    return runner->holder != NULL;
}

static gboolean
launch(KerfRunner *runner, const KerfCommand *command, const Pipes *pipes, KerfWatch *watch,
       KerfChild *child, GError **error)
{
    if (runner->no_launcher != NULL)
        return kerf_fail(error, KERF_ERROR_FAILED, "%s", runner->no_launcher->message);
    KerfChildFds fds = { pipes->out[1], pipes->err[1], pipes->report[1], -1 };
    g_autoptr(KerfLayout) layout = NULL;
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&runner->lock);
    if (runner->state.level == KERF_SANDBOX_FULL) {
        if (!ensure_holder(runner, error))
            return FALSE;
        fds.session = runner->holder->process.pidfd;
        layout = kerf_policy_layout(runner->policy, command->read_only, watch);
    }
    g_auto(GStrv) arguments = launcher_arguments(runner, command, layout);
    g_auto(GStrv) environment = launcher_environment(runner, command);
    return kerf_spawn(runner->launcher, arguments, environment, fds, child, error);
}

/* An error from the set-up is only a phrase, which names the step. */
static gboolean
run(KerfRunner *runner, const KerfCommand *command, KerfExit *exit, GCancellable *cancellable,
    GError **error)
{
    g_auto(Pipes) pipes = { { -1, -1 }, { -1, -1 }, { -1, -1 } };
    g_autoptr(KerfWatch) watch = kerf_watch_new();
    KerfChild child = { 0 };
    if (!open_pipes(&pipes, error) || !launch(runner, command, &pipes, watch, &child, error))
        return FALSE;
    close_ends(&pipes, 1);
    *exit = kerf_relay(&child, pipes.out[0], pipes.err[0], command, cancellable);

    g_autofree char *failure = kerf_child_read_report(pipes.report[0]);
    if (failure != NULL)
        return kerf_fail(error, KERF_ERROR_FAILED, "%s", failure);
    g_autofree char *warnings = kerf_watch_warnings(watch);
    if (warnings != NULL && command->on_output != NULL && exit->end != KERF_END_STOPPED)
        command->on_output(CHANNEL_ERR, warnings, strlen(warnings), command->data);
    return TRUE;
}

gboolean
kerf_runner_run(KerfRunner *runner, const KerfCommand *command, KerfExit *exit,
                GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(command->argv != NULL && command->argv[0] != NULL, FALSE);
    if (g_cancellable_is_cancelled(cancellable)) {
        *exit = (KerfExit){ KERF_END_CANCELLED, 128 + SIGTERM };
        return TRUE;
    }
    g_autoptr(GError) failure = NULL;
    if (run(runner, command, exit, cancellable, &failure))
        return TRUE;
    return kerf_fail(error, failure->code, "The command did not start: %s%s", failure->message,
                     g_str_has_suffix(failure->message, ".") ? "" : ".");
}

/* Runs the whole set-up, since a system may allow a namespace and then refuse its use. */
static gboolean
probe(KerfRunner *runner, GError **error)
{
    runner->state = (KerfSandboxState){ .level = KERF_SANDBOX_FULL, .name = "full" };
    runner->environment = kerf_environment_confined(kerf_policy_prepare(runner->policy));
    KerfCommand command = { .argv = (const char *[]){ "/bin/sh", "-c", "", NULL },
                            .cwd = "/",
                            .timeout_ms = PROBE_TIMEOUT_MS };
    KerfExit exit = { 0 };
    if (!run(runner, &command, &exit, NULL, error))
        return FALSE;
    if (exit.code != 0)
        return kerf_fail(error, KERF_ERROR_FAILED, "a trial command ended with %d", exit.code);
    return TRUE;
}

static void
go_unconfined(KerfRunner *runner, const GError *why)
{
    g_clear_pointer(&runner->holder, kerf_holder_stop);
    g_strfreev(runner->environment);
    runner->environment = kerf_environment_bare();
    runner->reason = why != NULL ? g_strdup(why->message) : NULL;
    runner->state =
        (KerfSandboxState){ .level = KERF_SANDBOX_NONE, .name = "none", .reason = runner->reason };
}

static void
warn_of_foreign_workspace(KerfRunner *runner)
{
    struct stat status;
    if (geteuid() != 0 || stat(runner->root, &status) < 0 || status.st_uid == 0)
        return;
    runner->state.warning = runner->warning = g_strdup_printf(
        "This folder belongs to user %u, and root has no special rights in the sandbox, so "
        "commands may be unable to write here. Run kerf as that user.",
        status.st_uid);
}

static void
open_launcher(KerfRunner *runner)
{
    g_autofree char *path = kerf_path_bundled("kerf-sandbox");
    runner->launcher = open(path, O_PATH | O_CLOEXEC);
    if (runner->launcher < 0)
        kerf_fail_errno(&runner->no_launcher, "cannot open %s", path);
}

KerfRunner *
kerf_runner_new(const char *root, KerfSandboxLevel wanted)
{
    /* If kerf was started with SIGCHLD ignored, the kernel would discard exit codes. */
    struct sigaction inherited;
    if (sigaction(SIGCHLD, NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);

    KerfRunner *runner = g_new0(KerfRunner, 1);
    runner->root = g_strdup(root);
    runner->policy = kerf_policy_new(root);
    g_mutex_init(&runner->lock);
    open_launcher(runner);
    g_autoptr(GError) failure = NULL;
    if (wanted == KERF_SANDBOX_FULL && probe(runner, &failure))
        warn_of_foreign_workspace(runner);
    else
        go_unconfined(runner, failure);
    return runner;
}

void
kerf_runner_free(KerfRunner *runner)
{
    g_clear_pointer(&runner->holder, kerf_holder_stop);
    kerf_close(&runner->launcher);
    g_clear_error(&runner->no_launcher);
    kerf_policy_free(runner->policy);
    g_strfreev(runner->environment);
    g_mutex_clear(&runner->lock);
    g_free(runner->reason);
    g_free(runner->warning);
    g_free(runner->root);
    g_free(runner);
}

const KerfSandboxState *
kerf_runner_sandbox(KerfRunner *runner)
{
    return &runner->state;
}

gboolean
kerf_runner_hides(KerfRunner *runner, const char *path)
{
    return kerf_policy_hides(runner->policy, path);
}
