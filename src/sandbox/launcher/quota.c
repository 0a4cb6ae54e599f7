#include "quota.h"

#include "../protocol.h"
#include "report.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { BACKSTOP_FACTOR = 2, RESERVED_PIDS = 300, MOST_PIDS = 4 << 20, TEXT_SIZE = 4096 };

/* Files that are mapped do not count, since the kernel can drop them. */
static const char *const resident_fields[] = { "\nRssAnon:", "\nRssShmem:", "\nVmSwap:", NULL };
static const char *const share_fields[] = { "\nPss_Anon:", "\nPss_Shmem:", "\nSwapPss:", NULL };

typedef struct {
    long tasks, kilobytes;
} Census;

static bool
read_text(const char *path, char text[static TEXT_SIZE])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, TEXT_SIZE - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static long
number_after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at != NULL ? strtol(at + strlen(label), NULL, 10) : 0;
}

void
limit_pid_namespace(const Plan *plan)
{
    /* Before Linux 6.14 there is one pid_max, and root would be lowering the whole machine's. */
    struct utsname system;
    long most = BACKSTOP_FACTOR * plan->max_processes + RESERVED_PIDS;
    if (uname(&system) < 0 || strverscmp(system.release, "6.14") < 0 || most > MOST_PIDS)
        return;
    int fd = open("/proc/sys/kernel/pid_max", O_WRONLY | O_CLOEXEC);
    if (fd < 0 || dprintf(fd, "%ld", most) < 0)
        fail("limit the pid namespace");
    close(fd);
}

void
set_backstop(const Plan *plan)
{
    /* The kernel counts the user's other tasks too, and the machine's are a bound on those. */
    char load[TEXT_SIZE];
    rlim_t most = BACKSTOP_FACTOR * plan->max_processes;
    if (plan->level != LEVEL_FULL && read_text("/proc/loadavg", load))
        most += number_after(load, "/");
    struct rlimit limit;
    must(getrlimit(RLIMIT_NPROC, &limit), "read the limit on processes");
    if (most < limit.rlim_cur)
        must(setrlimit(RLIMIT_NPROC, &(struct rlimit){ most, most }), "limit the processes");
}

static bool
add_memory(Census *census, const char *process, const char *file, const char *const *fields)
{
    char path[PATH_MAX], text[TEXT_SIZE];
    snprintf(path, sizeof path, "/proc/%s/%s", process, file);
    if (!read_text(path, text))
        return false;
    for (; *fields != NULL; fields++)
        census->kilobytes += number_after(text, *fields);
    return true;
}

/* A list, since a command can nest processes deeper than recursion could follow. */
typedef struct Pending {
    struct Pending *next;
    char process[16];
} Pending;

static void
add_children(Pending **pending, const char *process, const char *thread)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%s/task/%s/children", process, thread);
    FILE *list = fopen(path, "re");
    if (list == NULL)
        return;
    for (Pending found, *copy; fscanf(list, "%15s", found.process) == 1; *pending = copy) {
        if ((copy = malloc(sizeof *copy)) == NULL)
            fail("list the command's processes");
        found.next = *pending;
        *copy = found;
    }
    fclose(list);
}

/* Returns how many threads `process` has. */
static long
visit_threads(Pending **pending, const char *process)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%s/task", process);
    DIR *threads = opendir(path);
    if (threads == NULL)
        return 0;
    long count = 0;
    for (const struct dirent *thread; (thread = readdir(threads)) != NULL;) {
        if (thread->d_name[0] != '.') {
            add_children(pending, process, thread->d_name);
            count++;
        }
    }
    closedir(threads);
    return count;
}

static Census
take_census(const Plan *plan, bool exact)
{
    Census census = { 0 };
    Pending *pending = NULL;
    visit_threads(&pending, "self");
    while (pending != NULL) {
        Pending *next = pending;
        pending = next->next;
        if (census.tasks <= plan->max_processes) {
            census.tasks += visit_threads(&pending, next->process);
            if (!exact || !add_memory(&census, next->process, "smaps_rollup", share_fields))
                add_memory(&census, next->process, "status", resident_fields);
        }
        free(next);
    }
    return census;
}

const char *
exceeded_limit(const Plan *plan, long *usage)
{
    long most_kilobytes = plan->max_megabytes * 1024;
    Census census = take_census(plan, false);
    *usage = census.tasks + census.kilobytes / 1024;
    if (census.tasks > plan->max_processes)
        return KERF_LIMIT_PROCESSES;
    /* That counted a page once for each process that shares it. To share it out is slow. */
    if (census.kilobytes > most_kilobytes && take_census(plan, true).kilobytes > most_kilobytes)
        return KERF_LIMIT_MEMORY;
    return NULL;
}
