/* main.c: the launcher, which stands between kerf and every command. See ../protocol.h.
 *
 * At the full level a command is three processes: the launcher, its child that is init in a new pid
 * namespace, and the command. When init ends, the kernel kills whatever is left. At the others, the
 * launcher adopts and kills what is left. */
#include "../protocol.h"
#include "filter.h"
#include "holder.h"
#include "landlock.h"
#include "quota.h"
#include "renames.h"
#include "report.h"
#include "supervise.h"
#include "view.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };
enum { UNTOUCHED_MB = 640 };

static const char *const mount_options[] = {
    [MOUNT_READ] = KERF_OPTION_READ,     [MOUNT_WRITE] = KERF_OPTION_WRITE,
    [MOUNT_HIDE] = KERF_OPTION_HIDE,     [MOUNT_WITHHOLD] = KERF_OPTION_WITHHOLD,
    [MOUNT_UNPLUG] = KERF_OPTION_UNPLUG,
};

static _Noreturn void
usage(void)
{
    fputs("kerf-sandbox is started by kerf. Use: kerf sandbox -- COMMAND...\n", stderr);
    _exit(EXIT_USAGE);
}

static MountKind
mount_kind(const char *option)
{
    for (MountKind kind = MOUNT_READ; kind <= MOUNT_UNPLUG; kind++) {
        if (strcmp(option, mount_options[kind]) == 0)
            return kind;
    }
    usage();
}

static Level
level_of(const char *mode)
{
    if (strcmp(mode, KERF_MODE_BARE) == 0)
        return LEVEL_NONE;
    return strcmp(mode, KERF_MODE_BASIC) == 0 ? LEVEL_BASIC : LEVEL_FULL;
}

static Plan
read_plan(const char *mode, int count, char **words)
{
    Plan plan = { .level = level_of(mode), .cwd = "/", .mounts = calloc(count, sizeof(Mount)) };
    plan.overlays = calloc(count, sizeof(Overlay));
    if (plan.mounts == NULL || plan.overlays == NULL)
        fail("read the arguments");
    int i = 0;
    for (; i + 1 < count && strcmp(words[i], "--") != 0; i += 2) {
        if (strcmp(words[i], KERF_OPTION_CWD) == 0)
            plan.cwd = words[i + 1];
        else if (strcmp(words[i], KERF_OPTION_PROCESSES) == 0)
            plan.max_processes = strtol(words[i + 1], NULL, 10);
        else if (strcmp(words[i], KERF_OPTION_MEGABYTES) == 0)
            plan.max_megabytes = strtol(words[i + 1], NULL, 10);
        else if (strcmp(words[i], KERF_OPTION_KEEP_MODES) == 0)
            plan.keep_modes = true;
        else if (strcmp(words[i], KERF_OPTION_UNMEASURED) == 0)
            plan.unmeasured = true;
        else if (strcmp(words[i], KERF_OPTION_ISOLATED) == 0)
            plan.isolated_seconds = strtol(words[i + 1], NULL, 10);
        else if (strcmp(words[i], KERF_OPTION_TMP) == 0)
            plan.tmp = words[i + 1];
        else if (strcmp(words[i], KERF_OPTION_STAGE) == 0)
            plan.overlays[plan.n_overlays] = (Overlay){ words[i + 1], .staged = true };
        else if (strcmp(words[i], KERF_OPTION_SHIELD) == 0)
            plan.overlays[plan.n_overlays].path = words[i + 1];
        else if (strcmp(words[i], KERF_OPTION_LAYER) == 0)
            plan.overlays[plan.n_overlays++].layer = words[i + 1];
        else
            plan.mounts[plan.n_mounts++] = (Mount){ mount_kind(words[i]), words[i + 1], -1 };
    }
    if (i + 1 >= count || plan.max_processes <= 0 || plan.max_megabytes <= 0)
        usage();
    plan.command = words + i + 1;
    return plan;
}

static void
drop_privileges(void)
{
    /* This also keeps root from getting its capabilities back at exec. */
    must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "set no_new_privs");
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
    must(syscall(SYS_capset, &header, none), "drop capabilities");
}

static void
unmark_environment(void)
{
    for (char **variable = environ; *variable != NULL; variable++) {
        if (**variable == KERF_ENV_MARK[0])
            (*variable)++;
    }
}

static void
set_limit(int resource, rlim_t soft, rlim_t hard)
{
    struct rlimit now;
    must(getrlimit(resource, &now), "read a limit");
    if (hard <= now.rlim_max)
        must(setrlimit(resource, &(struct rlimit){ soft, hard }), "set a limit");
}

/* The kernel counts writable memory whether or not it was touched, such as threads' stacks. */
static void
limit_isolated(const Plan *plan)
{
    rlim_t bytes = (rlim_t)(plan->max_megabytes + UNTOUCHED_MB) << 20;
    set_limit(RLIMIT_DATA, bytes, bytes);
    set_limit(RLIMIT_CPU, plan->isolated_seconds, plan->isolated_seconds + 1);
    set_limit(RLIMIT_CORE, 0, 0);
}

/* The filter is compiled while init builds the view. Nothing is run unless init says that it has.
 */
static void
await_view(const Plan *plan, const int *built)
{
    close(built[1]);
    drop_privileges();
    apply_filter(plan, true);
    if (read(built[0], &(char){ 0 }, 1) != 1)
        _exit(EXIT_CANNOT_RUN);
}

/* `built` is a pipe at the full level, and else NULL. */
static _Noreturn void
become_command(const Plan *plan, const int *built)
{
    must(setsid(), "start a session");
    if (built != NULL)
        await_view(plan, built);
    if (chdir(plan->cwd) < 0)
        fail("enter %s", plan->cwd);
    /* Opened here, since a descriptor from outside would lead to the host's writable /dev. A
     * sealed file in memory leads nowhere, and a server's socket only to kerf. */
    int seals = fcntl(STDIN_FILENO, F_GET_SEALS);
    struct stat input;
    must(fstat(STDIN_FILENO, &input), "look at stdin");
    if ((seals < 0 || (seals & F_SEAL_WRITE) == 0) && !S_ISSOCK(input.st_mode))
        must(dup2(must(open("/dev/null", O_RDONLY), "open /dev/null"), STDIN_FILENO), "set stdin");
    set_backstop(plan);
    if (plan->level == LEVEL_FULL) {
        apply_landlock(plan);
    } else if (plan->level == LEVEL_BASIC) {
        drop_privileges();
        apply_filter(plan, apply_landlock(plan));
    }
    closefrom(STDERR_FILENO + 1);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    unmark_environment();
    /* Last, since a launcher with sanitizers is past them already. */
    if (plan->isolated_seconds > 0)
        limit_isolated(plan);

    execvp(plan->command[0], plan->command);
    bool missing = errno == ENOENT;
    fprintf(stderr, "%s: %s\n", plan->command[0], missing ? "command not found" : strerror(errno));
    _exit(missing ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static pid_t
start_command(const Plan *plan, const int *built)
{
    pid_t command = must(fork(), "start the command");
    if (command == 0)
        become_command(plan, built);
    return command;
}

static int
run_as_init(Plan *plan)
{
    follow_parent(SIGKILL);
    must(unshare(CLONE_NEWNS | CLONE_NEWIPC), "create mount and IPC namespaces");
    int renames = plan->n_overlays > 0 && plan->overlays[0].staged ? intercept_renames() : -1;
    int built[2];
    must(pipe2(built, O_CLOEXEC), "make a pipe");
    pid_t command = start_command(plan, built);
    build_view(plan);
    if (renames >= 0)
        serve_renames(renames);
    must(write(built[1], "", 1), "release the command");

    unsigned char code = supervise(command, -1, plan);
    while (wait(NULL) > 0)
        continue;
    must(write(KERF_FD_ENDED, &code, 1), "report the command's end");
    return code;
}

static int
run_in_namespaces(Plan *plan)
{
    if (plan->tmp == NULL)
        usage();
    must(setns(KERF_FD_SESSION, CLONE_NEWUSER | CLONE_NEWNET), "join the session's namespaces");
    follow_parent(SIGKILL);
    must(unshare(CLONE_NEWPID), "create a pid namespace");
    pid_t init = must(fork(), "start init");
    return init == 0 ? run_as_init(plan) : supervise(init, init, NULL);
}

static int
run_as_subreaper(const Plan *plan)
{
    follow_parent(SIGHUP);
    must(prctl(PR_SET_CHILD_SUBREAPER, 1), "become a subreaper");
    pid_t command = start_command(plan, NULL);
    int code = supervise(command, -command, plan->unmeasured ? NULL : plan);
    kill_orphans();
    return code;
}

int
main(int argc, char **argv)
{
    /* Started through a descriptor, it would be listed under that number. */
    prctl(PR_SET_NAME, "kerf-sandbox");
    if (argc < 3)
        usage();
    if (strcmp(argv[1], KERF_MODE_HOLD) == 0 || strcmp(argv[1], KERF_MODE_KEEP) == 0) {
        if (strcmp(argv[1], KERF_MODE_HOLD) == 0)
            create_session_namespaces();
        hold_session(argv[2]);
        _exit(EXIT_SUCCESS);
    }
    Plan plan = read_plan(argv[1], argc - 2, argv + 2);
    block_supervised_signals();
    _exit(plan.level == LEVEL_FULL ? run_in_namespaces(&plan) : run_as_subreaper(&plan));
}
