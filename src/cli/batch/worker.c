/* kerf --batch-worker: does one task in a repository of its own, and then removes that. */
#include "../console.h"
#include "../headless.h"
#include "../subcommands.h"
#include "base/error.h"
#include "base/fd.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/settings.h"
#include "base/tree.h"
#include "child.h"
#include "roles.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SITE_PREFIX "kerf-batch-"
#define WORKSPACE_NOTE "workspace"

enum { MOST_REQUEST = 128 << 20, SHA1_LENGTH = 40, CHUNK = 64 * 1024 };

/* A repository that the agent made inside the tree would hide its files. Sessions that were
 * committed would seem deleted, since the sandbox hides them. */
static const char patch_script[] =
    "find . -mindepth 2 -name .git -prune -exec rm -rf {} +; git add --all &&"
    " exec git diff-index --cached --patch --binary \"$1\" -- :/ ':!.agents/sessions'";

/* Unbuffered, since git reads what follows. */
static char *
read_exactly(gsize length)
{
    g_autofree char *bytes = g_malloc0(length + 1);
    for (gssize count, at = 0; (gsize)at < length; at += count) {
        count = kerf_child_await(STDIN_FILENO) ? read(STDIN_FILENO, bytes + at, length - at) : 0;
        if (count <= 0)
            return NULL;
    }
    return g_steal_pointer(&bytes);
}

static cJSON *
read_request(void)
{
    g_autofree char *sample = g_strdup_printf(KERF_BATCH_HEADER, (gsize)0);
    g_autofree char *header = read_exactly(strlen(sample));
    if (header == NULL || !g_str_has_prefix(header, KERF_BATCH_GREETING " "))
        return NULL;
    gsize length = g_ascii_strtoull(header + strlen(KERF_BATCH_GREETING), NULL, 10);
    g_autofree char *text = length <= MOST_REQUEST ? read_exactly(length) : NULL;
    return text != NULL ? kerf_json_parse(text, -1, NULL) : NULL;
}

/* With the undo records, indexes and caches that kerf keeps for its workspace, each by its key. */
static void
remove_site(const char *site)
{
    g_autofree char *note = g_build_filename(site, WORKSPACE_NOTE, NULL);
    g_autofree char *workspace = kerf_file_read(note, 1, NULL, NULL);
    g_autofree char *key = kerf_path_workspace_key(workspace != NULL ? workspace : site);
    g_auto(GStrv) roots = g_new0(char *, 3);
    roots[0] = kerf_path_state(NULL);
    roots[1] = kerf_path_cache(NULL);
    for (char **root = roots; *root != NULL; root++) {
        g_autoptr(GPtrArray) kinds = kerf_sorted_names(*root);
        for (guint i = 0; i < kinds->len; i++) {
            g_autofree char *kept = g_build_filename(*root, kinds->pdata[i], key, NULL);
            kerf_remove_tree(kept);
        }
    }
    kerf_remove_tree(site);
}

/* Those of workers that were killed. A worker locks its site before it writes the note. */
static void
remove_abandoned_sites(const char *parent)
{
    g_autoptr(GPtrArray) names = kerf_sorted_names(parent);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!g_str_has_prefix(name, SITE_PREFIX))
            continue;
        g_autofree char *site = g_build_filename(parent, name, NULL);
        g_auto(KerfFd) fd = open(site, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        struct stat status;
        if (fd >= 0 && fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
            faccessat(fd, WORKSPACE_NOTE, F_OK, 0) == 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
            remove_site(site);
    }
}

/* The sessions' temporary files go in it too. g_get_tmp_dir would remember the old place. */
static char *
make_site(KerfFd *lock, GError **error)
{
    const char *given = g_getenv("TMPDIR");
    if (given == NULL || *given == '\0')
        given = "/tmp";
    g_autofree char *parent = realpath(given, NULL);
    g_autofree char *site = g_build_filename(parent, SITE_PREFIX "XXXXXX", NULL);
    if (parent == NULL || g_mkdtemp(site) == NULL) {
        kerf_fail_errno(error, "Cannot make a folder in %s", given);
        return NULL;
    }
    *lock = open(site, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(*lock, LOCK_EX);
    remove_abandoned_sites(parent);
    g_autofree char *temporary = g_build_filename(site, "tmp", NULL);
    if (mkdir(temporary, 0700) == 0)
        g_setenv("TMPDIR", temporary, TRUE);
    return g_steal_pointer(&site);
}

static gboolean
run(const char *const *argv, GError **error)
{
    g_autofree char *output = kerf_child_capture(argv, error);
    return output != NULL;
}

static gboolean
unpack(const cJSON *task, const char *tree, GError **error)
{
    const char *commit = kerf_json_get_string(task, "commit", "");
    const char *shallow = kerf_json_get_string(task, "shallow", NULL);
    g_autofree char *shallow_file = g_build_filename(tree, ".git", "shallow", NULL);
    if (!run(KERF_ARGV("git", "init", "--quiet", "--template=", "--object-format",
                       strlen(commit) == SHA1_LENGTH ? "sha1" : "sha256", tree),
             error) ||
        (shallow != NULL && !g_file_set_contents(shallow_file, shallow, -1, error)))
        return FALSE;
    g_auto(KerfFd) in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 1);
    pid_t reader = kerf_child_spawn(KERF_ARGV("git", "-C", tree, "index-pack", "--stdin"),
                                    (KerfStreams){ .in = in });
    if (kerf_child_wait(reader, NULL) != 0)
        return kerf_fail(error, KERF_ERROR_FAILED, "It did not arrive whole; see log.txt.");
    return run(KERF_ARGV("git", "-C", tree, "-c", "core.hooksPath=/dev/null", "checkout", "--quiet",
                         "--detach", commit),
               error);
}

static gboolean
clone_address(const cJSON *task, const char *tree, GError **error)
{
    const char *branch = kerf_json_get_string(task, "branch", NULL);
    g_autofree char *choice = branch != NULL ? g_strconcat("--branch=", branch, NULL) : NULL;
    g_setenv("GIT_TERMINAL_PROMPT", "0", TRUE);
    return run(KERF_ARGV("git", "-c", "core.hooksPath=/dev/null", "clone", "--quiet",
                         "--template=", choice != NULL ? choice : "--quiet", "--",
                         kerf_json_get_string(task, "repository", ""), tree),
               error);
}

/* Returns the commit. */
static char *
check_out(const cJSON *task, const char *tree, GError **error)
{
    char *commit = NULL;
    if ((kerf_json_get(task, "commit") != NULL ? unpack : clone_address)(task, tree, error))
        commit = kerf_child_capture(KERF_ARGV("git", "-C", tree, "rev-parse", "HEAD"), error);
    if (commit == NULL)
        g_prefix_error(error, "Cannot check out the repository: ");
    return commit;
}

static gboolean
check_settings(const cJSON *request, GError **error)
{
    if (!kerf_cli_use_profile(kerf_json_get_string(request, "profile", ""), error))
        return FALSE;
    if (kerf_json_get(request, "token") != NULL)
        g_setenv("KERF_TOKEN", kerf_json_get_string(request, "token", ""), TRUE);
    g_autoptr(KerfSettings) settings =
        kerf_settings_load(kerf_json_get(kerf_json_get(request, "session"), "flags"), error);
    return settings != NULL &&
           (kerf_json_get(kerf_settings_values(settings), "remote_env") == NULL ||
            kerf_fail(error, KERF_ERROR_INVALID,
                      "A task has a workspace of its own, so remote_env must not be set."));
}

/* Each session is a process, so that the tree goes even if one crashes. */
static void
run_turn(cJSON *session, const char *prompt)
{
    pid_t child = kerf_child_fork((KerfStreams){ .out = STDOUT_FILENO });
    if (child == 0)
        _exit(kerf_headless_run(&(KerfInvocation){ .session = session, .json = TRUE },
                                kerf_json_typed("prompt", "text", kerf_json_string(prompt), NULL),
                                (KerfReporter){ 0 }));
    kerf_child_wait(child, NULL);
}

/* In the sandbox, since what the agent wrote can make git run programs. */
static gboolean
make_patch(cJSON *session, const char *commit, int patch, GError **error)
{
    g_auto(KerfFd) complaints = memfd_create("complaints", MFD_CLOEXEC);
    kerf_json_set(session, "trust", NULL);
    pid_t child = kerf_child_fork((KerfStreams){ .out = patch, .err = complaints });
    if (child == 0)
        _exit(kerf_cli_sandbox(&(KerfInvocation){ .session = session },
                               (char **)KERF_ARGV("sh", "-c", patch_script, "sh", commit)));
    if (kerf_child_wait(child, NULL) == 0)
        return TRUE;
    g_autofree char *complaint = kerf_child_complaint(complaints);
    return kerf_fail(error, KERF_ERROR_FAILED, "Cannot make the patch: %s", complaint);
}

/* Returns the open patch, or -1. */
static int
work(cJSON *request, const char *site, cJSON *end, GError **error)
{
    const cJSON *task = kerf_json_get(request, "task");
    cJSON *session = kerf_json_get(request, "session");
    const char *subfolder = kerf_json_get_string(task, "subfolder", ".");
    g_autofree char *tree = g_build_filename(site, "work", NULL);
    g_autofree char *cwd = g_canonicalize_filename(subfolder, tree);
    g_autofree char *note = g_build_filename(site, WORKSPACE_NOTE, NULL);
    g_autofree char *commit =
        g_file_set_contents(note, cwd, -1, error) ? check_out(task, tree, error) : NULL;
    if (commit == NULL)
        return -1;
    kerf_json_set(end, "commit", kerf_json_string(commit));
    g_autofree char *real = realpath(cwd, NULL);
    if (g_strcmp0(real, cwd) != 0) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "The commit has no folder %s.", subfolder);
        return -1;
    }
    kerf_json_set(session, "cwd", kerf_json_string(cwd));
    run_turn(session, kerf_json_get_string(task, "prompt", ""));
    if (kerf_child_stopping())
        return -1;

    g_autofree char *path = g_build_filename(site, "patch", NULL);
    int patch = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (patch < 0)
        kerf_fail_errno(error, "Cannot write %s", path);
    else if (make_patch(session, commit, patch, error))
        return patch;
    kerf_fd_close(patch);
    return -1;
}

int
kerf_batch_worker(void)
{
    kerf_child_watch(STDIN_FILENO);
    g_autoptr(cJSON) request = read_request();
    if (request == NULL) {
        kerf_console_note("kerf: No task came that kerf " KERF_VERSION " can read.");
        return KERF_EXIT_USAGE;
    }
    kerf_console_say("\n" KERF_BATCH_GREETING);

    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) end = kerf_json_typed(KERF_BATCH_END, NULL);
    g_auto(KerfFd) lock = -1;
    g_autofree char *site = check_settings(request, &error) ? make_site(&lock, &error) : NULL;
    g_auto(KerfFd) patch = site != NULL ? work(request, site, end, &error) : -1;
    /* Before the answer, which a silent link can hold up. */
    if (site != NULL)
        remove_site(site);
    if (kerf_child_stopping())
        return KERF_EXIT_INTERRUPTED;

    kerf_json_set(end, "error", kerf_json_string(error != NULL ? error->message : NULL));
    kerf_json_set(end, "patch_size", kerf_json_int(patch >= 0 ? lseek(patch, 0, SEEK_END) : 0));
    kerf_console_say_part("\n"); /* A crash can leave a line open. */
    kerf_console_json(end);
    char chunk[CHUNK];
    for (gssize count, at = 0; (count = pread(patch, chunk, sizeof chunk, at)) > 0; at += count)
        kerf_console_bytes(STDOUT_FILENO, chunk, count);
    return kerf_console_outcome(NULL);
}
