#include "filter.h"

#include "report.h"

#include <errno.h>
#include <linux/fs.h>
#include <sched.h>
#include <seccomp.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* ptrace is not here: LeakSanitizer and debuggers need it, and Landlock keeps it inside. */
static const int refused[] = {
    SCMP_SYS(mount),         SCMP_SYS(umount2),         SCMP_SYS(pivot_root),
    SCMP_SYS(open_tree),     SCMP_SYS(move_mount),      SCMP_SYS(fsopen),
    SCMP_SYS(fsconfig),      SCMP_SYS(fsmount),         SCMP_SYS(fspick),
    SCMP_SYS(mount_setattr), SCMP_SYS(setns),           SCMP_SYS(open_by_handle_at),
    SCMP_SYS(bpf),           SCMP_SYS(perf_event_open), SCMP_SYS(userfaultfd),
    SCMP_SYS(keyctl),        SCMP_SYS(add_key),         SCMP_SYS(request_key),
    SCMP_SYS(init_module),   SCMP_SYS(finit_module),    SCMP_SYS(delete_module),
    SCMP_SYS(kexec_load),    SCMP_SYS(syslog),          SCMP_SYS(kexec_file_load),
};

/* A filter cannot see what these are asked to do. ENOSYS makes programs use the older calls. */
static const int absent[] = { SCMP_SYS(clone3), SCMP_SYS(io_uring_setup), SCMP_SYS(io_uring_enter),
                              SCMP_SYS(io_uring_register) };

/* Without an IPC namespace, these reach the memory and queues of the user's other programs. */
static const int host_ipc[] = {
    SCMP_SYS(shmget), SCMP_SYS(shmat),      SCMP_SYS(shmctl),    SCMP_SYS(semget), SCMP_SYS(semop),
    SCMP_SYS(semctl), SCMP_SYS(semtimedop), SCMP_SYS(msgget),    SCMP_SYS(msgsnd), SCMP_SYS(msgrcv),
    SCMP_SYS(msgctl), SCMP_SYS(mq_open),    SCMP_SYS(mq_unlink),
};

/* Newer than libseccomp's table. Such calls have one number on every architecture. */
enum { FCHMODAT2 = 452, SETXATTRAT = 463, REMOVEXATTRAT = 466, FILE_SETATTR = 469 };

static const int metadata[] = {
    SCMP_SYS(chmod),       SCMP_SYS(fchmod),       SCMP_SYS(fchmodat),     FCHMODAT2,
    SCMP_SYS(chown),       SCMP_SYS(fchown),       SCMP_SYS(lchown),       SCMP_SYS(fchownat),
    SCMP_SYS(utime),       SCMP_SYS(utimes),       SCMP_SYS(futimesat),    SCMP_SYS(utimensat),
    SCMP_SYS(setxattr),    SCMP_SYS(lsetxattr),    SCMP_SYS(fsetxattr),    SETXATTRAT,
    SCMP_SYS(removexattr), SCMP_SYS(lremovexattr), SCMP_SYS(fremovexattr), REMOVEXATTRAT,
    FILE_SETATTR,
};

/* Even the full level's network has the session's servers in it. */
static const int outward[] = {
    SCMP_SYS(socket), SCMP_SYS(socketpair),  SCMP_SYS(fork),         SCMP_SYS(vfork),
    SCMP_SYS(tkill),  SCMP_SYS(setpriority), SCMP_SYS(memfd_create), SCMP_SYS(pidfd_send_signal),
};

/* Their first argument is a process. Landlock fences signals only since Linux 6.12. */
static const int signalling[] = { SCMP_SYS(kill), SCMP_SYS(tgkill), SCMP_SYS(rt_sigqueueinfo),
                                  SCMP_SYS(rt_tgsigqueueinfo) };

enum { SOCKET_TYPE_MASK = 0xf };

static void
check(int result)
{
    if (result < 0) {
        errno = -result;
        fail("set up the seccomp filter");
    }
}

static void
refuse_if(scmp_filter_ctx filter, int call, int error, struct scmp_arg_cmp condition)
{
    check(seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(error), call, 1, &condition));
}

/* Some families, such as vsock, reach past a network namespace. */
static void
refuse_other_families(scmp_filter_ctx filter)
{
    for (int family = 0; family < AF_NETLINK; family++) {
        if (family != AF_UNIX && family != AF_INET && family != AF_INET6)
            refuse_if(filter, SCMP_SYS(socket), EAFNOSUPPORT, SCMP_A0(SCMP_CMP_EQ, family, 0));
    }
    refuse_if(filter, SCMP_SYS(socket), EAFNOSUPPORT, SCMP_A0(SCMP_CMP_GT, AF_NETLINK, 0));
}

/* A pair of datagram sockets can send to any address, and the kernel takes raw for datagram. */
static void
refuse_unix_sockets(scmp_filter_ctx filter)
{
    refuse_if(filter, SCMP_SYS(socket), EACCES, SCMP_A0(SCMP_CMP_EQ, AF_UNIX, 0));
    for (int type = SOCK_DGRAM; type <= SOCK_RAW; type++)
        refuse_if(filter, SCMP_SYS(socketpair), EACCES,
                  SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_MASK, type));
}

static void
stand_in_for_namespaces(scmp_filter_ctx filter)
{
    /* The error that the full level gives, so that it reads the same. */
    refuse_if(filter, SCMP_SYS(socket), ENETUNREACH, SCMP_A0(SCMP_CMP_EQ, AF_INET, 0));
    refuse_if(filter, SCMP_SYS(socket), ENETUNREACH, SCMP_A0(SCMP_CMP_EQ, AF_INET6, 0));
    for (size_t i = 0; i < sizeof host_ipc / sizeof *host_ipc; i++)
        check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), host_ipc[i], 0));
    /* Lowering another process's limits can kill it. */
    check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(prlimit64), 2,
                           SCMP_A0(SCMP_CMP_NE, 0, 0), SCMP_A2(SCMP_CMP_NE, 0, 0)));
}

static void
keep_modes(scmp_filter_ctx filter)
{
    for (size_t i = 0; i < sizeof metadata / sizeof *metadata; i++)
        check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), metadata[i], 0));
    refuse_if(filter, SCMP_SYS(ioctl), EPERM,
              SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, FS_IOC_SETFLAGS));
    refuse_if(filter, SCMP_SYS(ioctl), EPERM,
              SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, FS_IOC_FSSETXATTR));
}

/* The kernel's limits are for each process, so there may be only one. */
static void
isolate(scmp_filter_ctx filter)
{
    for (size_t i = 0; i < sizeof outward / sizeof *outward; i++)
        check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), outward[i], 0));
    for (size_t i = 0; i < sizeof signalling / sizeof *signalling; i++)
        refuse_if(filter, signalling[i], EPERM, SCMP_A0(SCMP_CMP_NE, getpid(), 0));
    refuse_if(filter, SCMP_SYS(clone), EPERM, SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0));
}

void
apply_filter(const Plan *plan, bool unix_sockets_fenced)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    check(filter == NULL ? -ENOMEM : 0);
    check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS));
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), refused[i], 0));
    for (size_t i = 0; i < sizeof absent / sizeof *absent; i++)
        check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), absent[i], 0));

    struct scmp_arg_cmp new_user = SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER);
    refuse_if(filter, SCMP_SYS(unshare), EPERM, new_user);
    refuse_if(filter, SCMP_SYS(clone), EPERM, new_user);

    /* The kernel reads only 32 bits of an ioctl request. */
    refuse_if(filter, SCMP_SYS(ioctl), EPERM, SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, TIOCSTI));
    refuse_if(filter, SCMP_SYS(ioctl), EPERM, SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, TIOCLINUX));
    if (plan->isolated_seconds > 0)
        isolate(filter);
    refuse_other_families(filter);
    if (plan->level == LEVEL_BASIC)
        stand_in_for_namespaces(filter);
    if (plan->level == LEVEL_BASIC && !unix_sockets_fenced)
        refuse_unix_sockets(filter);
    if (plan->keep_modes || plan->isolated_seconds > 0)
        keep_modes(filter);
    check(seccomp_load(filter));
}
