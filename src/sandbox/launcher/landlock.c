#include "landlock.h"

#include "../protocol.h"
#include "grants.h"
#include "report.h"

#include <errno.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than the kernel headers of the oldest supported distribution. */
enum { ACCESS_RESOLVE_UNIX = 1 << 16, SCOPE_ABSTRACT_UNIX = 1 << 0, SCOPE_SIGNAL = 1 << 1 };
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

static int
find_abi(Level level)
{
    int abi = must(syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION),
                   "use Landlock");
    errno = EOPNOTSUPP;
    if (abi < ABI_REFER)
        fail("move files between folders under the Landlock of kernels before 5.19");
    if (abi < KERF_BASIC_LANDLOCK_ABI && level == LEVEL_BASIC)
        fail("stop files being truncated under the Landlock of kernels before 6.2");
    return abi;
}

static void
grant_writable_mounts(int ruleset, const Plan *plan, uint64_t rights)
{
    for (const char *const *folder = own_folders; *folder != NULL; folder++)
        grant_folder(ruleset, *folder, rights);
    for (size_t i = 0; i < plan->n_mounts; i++) {
        if (plan->mounts[i].kind == MOUNT_WRITE)
            grant_folder(ruleset, plan->mounts[i].path, rights);
    }
}

bool
apply_landlock(const Plan *plan)
{
    int abi = find_abi(plan->level);
    bool basic = plan->level == LEVEL_BASIC;
    bool isolated = plan->isolated_seconds > 0;
    Ruleset handled = { .files = write_rights(abi) | (basic ? LANDLOCK_ACCESS_FS_READ_FILE : 0) };
    if (isolated)
        handled.files |= LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
    if (abi >= ABI_SCOPES)
        handled.scopes = SCOPE_SIGNAL | (basic ? SCOPE_ABSTRACT_UNIX : 0);
    int ruleset = must(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0),
                       "create a Landlock ruleset");
    /* With no mounts to cover the host's sockets, none is granted. A command's own need no grant.
     */
    if (basic || isolated)
        grant_plan(ruleset, plan, handled.files & ~(uint64_t)ACCESS_RESOLVE_UNIX);
    else
        grant_writable_mounts(ruleset, plan, handled.files);
    must(syscall(SYS_landlock_restrict_self, ruleset, 0), "enforce the Landlock ruleset");
    return abi >= ABI_RESOLVE_UNIX;
}
