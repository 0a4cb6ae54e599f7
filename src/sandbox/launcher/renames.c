#include "renames.h"

#include "../protocol.h"
#include "report.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Newer architectures have only the later calls. */
#ifndef SYS_renameat
#define SYS_renameat SYS_renameat2
#endif
#ifndef SYS_rename
#define SYS_rename SYS_renameat
#endif

#define SCRATCH_NAME ".kerf-renaming"

/* In an unused argument, it lets init's own renames through. A command gains nothing by it. */
enum { OWN_MARK = 0x6b657266 };

int
intercept_renames(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_renameat2, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_renameat, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rename, 2, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[5])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_MARK, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = { sizeof steps / sizeof *steps, steps };
    /* libseccomp 2.5 lacks the second flag, without which a signal would interrupt the rename. */
    unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    return must(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program),
                KERF_STEP_STAGE " and watch for renames");
}

static bool
move(int from, const char *name, int to, const char *new_name)
{
    uint64_t mark = (uint64_t)OWN_MARK << 32 | OWN_MARK;
    return syscall(SYS_renameat2, from, name, to, new_name, 0, mark) == 0;
}

static int
open_child(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static int
is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool lift(int parent, const char *name);

/* Stops at the first entry that will not move. The kernel copies a file up as it is moved. */
static bool
move_entries(int from, int to)
{
    struct dirent **entries = NULL;
    int count = scandirat(from, ".", &entries, is_child, NULL);
    bool moved = count >= 0;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        moved = moved && (move(from, name, to, name) ||
                          (errno == EXDEV && lift(from, name) && move(from, name, to, name)));
        free(entries[i]);
    }
    free(entries);
    return moved;
}

/* Replaces a folder with a like one that is wholly in the upper layer, or leaves it as it was. */
static bool
lift(int parent, const char *name)
{
    if (mkdirat(parent, SCRATCH_NAME, 0700) < 0)
        return false;
    int old = open_child(parent, name), new = open_child(parent, SCRATCH_NAME);
    struct stat status;
    bool lifted = fstat(old, &status) == 0 && move_entries(old, new) &&
                  move(parent, SCRATCH_NAME, parent, name);
    if (lifted) {
        fchmod(new, status.st_mode);
        futimens(new, (struct timespec[]){ status.st_atim, status.st_mtim });
    } else {
        move_entries(new, old);
        unlinkat(parent, SCRATCH_NAME, AT_REMOVEDIR);
    }
    close(old);
    close(new);
    return lifted;
}

/* Only trying tells whether a folder has a part in the lower layer. */
static void
make_movable(int parent, const char *name)
{
    if (faccessat(parent, SCRATCH_NAME, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return;
    if (move(parent, name, parent, SCRATCH_NAME))
        move(parent, SCRATCH_NAME, parent, name);
    else if (errno == EXDEV)
        lift(parent, name);
}

/* One of a rename's two paths. */
typedef struct {
    char path[PATH_MAX];
    const char *name;
    int parent;
} End;

/* Looks the path up as the process `pid` would from its descriptor `base`. */
static bool
find_end(End *end, pid_t pid, int base, uint64_t address)
{
    struct iovec here = { end->path, sizeof end->path - 1 };
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process. */
    struct iovec there = { (void *)(uintptr_t)address, here.iov_len };
    if (process_vm_readv(pid, &here, 1, &there, 1, 0) <= 0)
        return false;
    for (size_t length = strlen(end->path); length > 1 && end->path[length - 1] == '/';)
        end->path[--length] = '\0';
    char *slash = strrchr(end->path, '/');
    end->name = slash != NULL ? slash + 1 : end->path;
    const char *folder = slash == NULL ? "." : slash == end->path ? "/" : end->path;
    if (slash != NULL)
        *slash = '\0';

    char link[64];
    if (base == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%d/cwd", pid);
    else
        snprintf(link, sizeof link, "/proc/%d/fd/%d", pid, base);
    int start = open(link, O_PATH | O_CLOEXEC);
    /* Through /proc/self, a path would lead to init's descriptors and not the command's. */
    struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
                            .resolve = RESOLVE_NO_MAGICLINKS };
    end->parent = (int)syscall(SYS_openat2, start, folder, &how, sizeof how);
    close(start);
    return end->parent >= 0;
}

static bool
is_folder(const End *end)
{
    struct stat status;
    return fstatat(end->parent, end->name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

static uint64_t
mount_of(const End *end)
{
    struct statx status = { 0 };
    statx(end->parent, "", AT_EMPTY_PATH, STATX_MNT_ID, &status);
    return status.stx_mnt_id;
}

static void
prepare_for(const struct seccomp_notif *request)
{
    const __u64 *given = request->data.args;
    bool plain = request->data.nr != SYS_renameat && request->data.nr != SYS_renameat2;
    const __u64 *words = plain ? (__u64[]){ AT_FDCWD, given[0], AT_FDCWD, given[1] } : given;
    bool swaps = request->data.nr == SYS_renameat2 && (given[4] & RENAME_EXCHANGE) != 0;

    End from = { .parent = -1 }, to = { .parent = -1 };
    pid_t pid = (pid_t)request->pid;
    if (find_end(&from, pid, (int)words[0], words[1]) && (swaps || is_folder(&from)) &&
        find_end(&to, pid, (int)words[2], words[3]) && mount_of(&from) == mount_of(&to)) {
        if (is_folder(&from))
            make_movable(from.parent, from.name);
        if (swaps && is_folder(&to))
            make_movable(to.parent, to.name);
    }
    close(from.parent);
    close(to.parent);
}

/* The kernel then makes the call itself, with the command's own rights. */
static void *
serve(void *data)
{
    int listener = *(int *)data;
    for (;;) {
        struct seccomp_notif request = { 0 };
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) == 0) {
            prepare_for(&request);
            struct seccomp_notif_resp response = { .id = request.id,
                                                   .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };
            ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
        } else if (errno != EINTR && errno != ENOENT) {
            close(listener);
            return NULL;
        }
    }
}

void
serve_renames(int listener)
{
    static int kept;
    kept = listener;
    pthread_t thread;
    errno = pthread_create(&thread, NULL, serve, &kept);
    must(-errno, KERF_STEP_STAGE " and see to renames");
}
