#include "landlock.h"

#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than the kernel headers of the oldest supported distribution. */
enum { ACCESS_TRUNCATE = 1 << 14, ACCESS_RESOLVE_UNIX = 1 << 16, SCOPE_SIGNAL = 1 << 1 };
enum { ABI_REFER = 2, ABI_TRUNCATE = 3, ABI_SCOPES = 6, ABI_RESOLVE_UNIX = 9 };

typedef struct {
    uint64_t files, network, scopes;
} Ruleset;

static const char *const own_folders[] = { "/tmp", "/var/tmp", "/dev", "/proc", NULL };

static uint64_t
write_rights(int abi)
{
    uint64_t rights = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                      LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
                      LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
                      LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO |
                      LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM |
                      LANDLOCK_ACCESS_FS_REFER;
    if (abi >= ABI_TRUNCATE)
        rights |= ACCESS_TRUNCATE;
    if (abi >= ABI_RESOLVE_UNIX)
        rights |= ACCESS_RESOLVE_UNIX;
    return rights;
}

static void
grant(int ruleset, const char *path, uint64_t rights)
{
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    struct landlock_path_beneath_attr rule = { .allowed_access = rights, .parent_fd = folder };
    if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0)
        fail("add a Landlock rule for %s", path);
    close(folder);
}

void
apply_landlock(const Plan *plan)
{
    int abi = must(syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION),
                   "use Landlock");
    if (abi < ABI_REFER) {
        errno = EOPNOTSUPP;
        fail("move files between folders under the Landlock of kernels before 5.19");
    }
    Ruleset handled = { .files = write_rights(abi),
                        .scopes = abi >= ABI_SCOPES ? SCOPE_SIGNAL : 0 };
    int ruleset = must(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0),
                       "create a Landlock ruleset");
    for (const char *const *folder = own_folders; *folder != NULL; folder++)
        grant(ruleset, *folder, handled.files);
    for (size_t i = 0; i < plan->n_mounts; i++) {
        if (plan->mounts[i].kind == MOUNT_WRITE)
            grant(ruleset, plan->mounts[i].path, handled.files);
    }
    must(syscall(SYS_landlock_restrict_self, ruleset, 0), "enforce the Landlock ruleset");
}
