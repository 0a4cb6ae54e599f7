/* A Landlock rule covers all that is beneath its folder, and cannot be taken back further down. So
 * a folder that holds something with fewer rights gets no rule, and its other entries each get one.
 */
#include "grants.h"

#include "report.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/landlock.h>
#include <linux/openat2.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    READ = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    FILE_RIGHTS = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE,
};

typedef struct {
    int ruleset;
    const Mount *rules, *end;
    uint64_t all;
} Grants;

/* Takes `fd`, which is negative if the path could not be opened. */
static void
add_rule(int ruleset, int fd, const char *path, uint64_t rights)
{
    if (fd < 0)
        return;
    struct landlock_path_beneath_attr rule = { .allowed_access = rights, .parent_fd = fd };
    if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0)
        fail("add a Landlock rule for %s", path);
    close(fd);
}

void
grant_folder(int ruleset, const char *path, uint64_t rights)
{
    add_rule(ruleset, open(path, O_PATH | O_DIRECTORY | O_CLOEXEC), path, rights);
}

/* A link gets nothing: it could lead to what is hidden, and its target has rules of its own. */
static void
grant_whole(const Grants *grants, const char *path, uint64_t rights)
{
    struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };
    int fd = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
    struct stat status;
    bool folder = fd >= 0 && fstat(fd, &status) == 0 && S_ISDIR(status.st_mode);
    add_rule(grants->ruleset, fd, path, folder ? rights : rights & FILE_RIGHTS);
}

static uint64_t
rights_of(const Grants *grants, const Mount *rule)
{
    return rule->kind == MOUNT_WRITE  ? grants->all
           : rule->kind == MOUNT_READ ? grants->all & READ
                                      : 0;
}

/* What follows `folder` and a slash in `path`, or NULL if it is not beneath. */
static const char *
beneath(const char *folder, const char *path)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    bool within = strncmp(path, folder, length) == 0 && path[length] == '/';
    return within && path[length + 1] != '\0' ? path + length + 1 : NULL;
}

static bool
holds_fewer_rights(const Grants *grants, const char *folder, uint64_t rights)
{
    for (const Mount *rule = grants->rules; rule < grants->end; rule++) {
        if ((rights & ~rights_of(grants, rule)) != 0 && beneath(folder, rule->path) != NULL)
            return true;
    }
    return false;
}

static bool
has_rule(const Grants *grants, const char *path)
{
    for (const Mount *rule = grants->rules; rule < grants->end; rule++) {
        if (strcmp(rule->path, path) == 0)
            return true;
    }
    return false;
}

static void grant_tree(const Grants *grants, const char *path, uint64_t rights);

static void
grant_entry(const Grants *grants, const char *folder, const char *name, uint64_t rights)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%.*s", strcmp(folder, "/") == 0 ? "" : folder,
                          (int)strcspn(name, "/"), name);
    if (length < (int)sizeof path && !has_rule(grants, path))
        grant_tree(grants, path, rights);
}

/* /home can often be entered but not listed. The rules beneath it name some of its entries. */
static void
grant_known_entries(const Grants *grants, const char *folder, uint64_t rights)
{
    const char *last = "";
    for (const Mount *rule = grants->rules; rule < grants->end; rule++) {
        const char *rest = beneath(folder, rule->path);
        if (rest != NULL && strncmp(rest, last, strcspn(rest, "/") + 1) != 0)
            grant_entry(grants, folder, last = rest, rights);
    }
}

static void
grant_tree(const Grants *grants, const char *path, uint64_t rights)
{
    if (!holds_fewer_rights(grants, path, rights)) {
        grant_whole(grants, path, rights);
        return;
    }
    DIR *folder = opendir(path);
    if (folder == NULL) {
        grant_known_entries(grants, path, rights);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            grant_entry(grants, path, entry->d_name, rights);
    }
    closedir(folder);
}

void
grant_plan(int ruleset, const Plan *plan, uint64_t all)
{
    Grants grants = { ruleset, plan->mounts, plan->mounts + plan->n_mounts, all };
    if (plan->isolated_seconds > 0) {
        grant_whole(&grants, "/dev/null", all);
        grant_whole(&grants, "/dev/urandom", READ);
    } else if (!has_rule(&grants, "/")) {
        grant_tree(&grants, "/", all & READ);
    }
    for (const Mount *rule = grants.rules; rule < grants.end; rule++) {
        if (rights_of(&grants, rule) != 0)
            grant_tree(&grants, rule->path, rights_of(&grants, rule));
    }
}
