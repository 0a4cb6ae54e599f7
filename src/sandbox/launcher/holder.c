#include "holder.h"

#include "../protocol.h"
#include "report.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REMOVAL_ATTEMPTS = 20, REMOVAL_PAUSE_US = 50 * 1000 };

static void
write_file(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0 || write(fd, text, strlen(text)) < 0)
        fail("write %s", path);
    close(fd);
}

static void
map_to_itself(const char *map, unsigned id)
{
    char line[32];
    snprintf(line, sizeof line, "%u %u 1", id, id);
    write_file(map, line);
}

static void
raise_loopback(void)
{
    struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
    int fd = must(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "open a socket");
    must(ioctl(fd, SIOCSIFFLAGS, &request), "bring up the loopback interface");
    close(fd);
}

/* Goes by descriptor, so that a link planted by a command cannot lead it elsewhere. */
static bool
remove_tree(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return true;
    fchmodat(parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (folder == NULL)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_tree(fd, entry->d_name);
    }
    closedir(folder);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

void
create_session_namespaces(void)
{
    uid_t uid = geteuid();
    gid_t gid = getegid();
    must(unshare(CLONE_NEWUSER), "create a user namespace");
    write_file("/proc/self/setgroups", "deny");
    map_to_itself("/proc/self/uid_map", uid);
    map_to_itself("/proc/self/gid_map", gid);
    must(unshare(CLONE_NEWNET), "create a network namespace");
    raise_loopback();
}

/* If there is none to send, the answer is a bare byte. */
static void
send_socket(int family)
{
    int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = { 0 };
    struct msghdr reply = { .msg_iov = &(struct iovec){ "", 1 }, .msg_iovlen = 1 };
    if (fd >= 0) {
        reply.msg_control = control;
        reply.msg_controllen = sizeof control;
        struct cmsghdr *header = CMSG_FIRSTHDR(&reply);
        *header = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof fd),
                                    .cmsg_level = SOL_SOCKET,
                                    .cmsg_type = SCM_RIGHTS };
        memcpy(CMSG_DATA(header), &fd, sizeof fd);
    }
    sendmsg(KERF_FD_SESSION, &reply, MSG_NOSIGNAL);
    if (fd >= 0)
        close(fd);
}

void
hold_session(const char *tmp)
{
    /* A logout signals kerf too, and this process must last long enough to clean up after it. */
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    must(chdir("/"), "leave the working folder");
    close(KERF_FD_REPORT);

    for (char family; read(KERF_FD_SESSION, &family, 1) > 0;)
        send_socket(family);

    /* If kerf was killed, its commands may still be writing their last files. */
    for (int i = 0; i < REMOVAL_ATTEMPTS && !remove_tree(AT_FDCWD, tmp); i++)
        usleep(REMOVAL_PAUSE_US);
}
