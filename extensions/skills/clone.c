#include "clone.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MB = 200, MOST_ENTRIES = 50000, SECONDS = 180, TIMED_OUT = 124, SAID_BYTES = 2000 };

typedef struct {
    KerfCall *call;
    const char *scratch;
    GString *said, *line;
    gint64 entries, bytes;
} Git;

static gboolean
fits(const Git *git)
{
    return git->entries <= MOST_ENTRIES && git->bytes <= (gint64)MOST_MB << 20;
}

/* Only ls-tree has output, whose lines are "MODE TYPE HASH SIZE\tPATH". */
static int
receive(int channel, const char *bytes, size_t length, void *data)
{
    Git *git = data;
    if (channel == KERF_CHANNEL_ERR)
        g_string_append_len(git->said, bytes, MIN(length, SAID_BYTES - git->said->len));
    for (gsize i = 0; channel == KERF_CHANNEL_OUT && i < length; i++) {
        if (bytes[i] == '\t') {
            const char *size = strrchr(git->line->str, ' ');
            git->bytes += size != NULL ? CLAMP(strtoll(size, NULL, 10), 0, G_MAXINT32) : 0;
            git->entries++;
        }
        if (bytes[i] == '\t' || bytes[i] == '\n')
            g_string_truncate(git->line, 0);
        else
            g_string_append_c(git->line, bytes[i]);
    }
    return fits(git);
}

/* The user named the address, so git runs as theirs would, with their keys and proxy. */
static gboolean
run(Git *git, const char *const *arguments, GError **error)
{
    g_autofree char *limits = g_strdup_printf(
        "ulimit -f %d; exec timeout %d git -c core.hooksPath=/dev/null -c core.fsmonitor=false "
        "\"$@\" </dev/null",
        MOST_MB * 1024, SECONDS);
    cJSON *argv = kerf_json_strv((const char *[]){ "bash", "-c", limits, "git", NULL });
    for (; *arguments != NULL; arguments++)
        cJSON_AddItemToArray(argv, kerf_json_string(*arguments));
    cJSON *env =
        kerf_json_object("GIT_ALLOW_PROTOCOL", kerf_json_string("https:http:ssh:git:file"), NULL);
    g_string_truncate(git->said, 0);
    g_autoptr(cJSON) result = kerf_call_stream(
        git->call, "server.run",
        kerf_json_object("name", kerf_json_string("git"), "argv", argv, "env", env, "cwd",
                         kerf_json_string(git->scratch), "local", kerf_json_bool(TRUE),
                         "outside_sandbox", kerf_json_bool(TRUE), NULL),
        receive, git, error);
    if (result == NULL)
        return FALSE;
    if (kerf_call_cancelled(git->call))
        return kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user.");
    if (!fits(git))
        return kerf_fail(error, KERF_ERROR_TOO_LARGE,
                         "It has over %d files or %d MB. Clone it yourself, and name the folder.",
                         MOST_ENTRIES, MOST_MB);
    gint64 code = kerf_json_get_int(result, "exit_code", -1);
    if (code == TIMED_OUT)
        return kerf_fail(error, KERF_ERROR_FAILED, "git took over %d seconds.", SECONDS);
    g_autofree char *said = g_strstrip(kerf_text_from_bytes(git->said->str, git->said->len));
    return code == 0 || kerf_fail(error, KERF_ERROR_FAILED, "git failed: %s", said);
}

/* It outranks the repository's .gitattributes, which could name a filter of the user's. */
static gboolean
forbid_filters(const char *scratch, GError **error)
{
    g_autofree char *folder = g_build_filename(scratch, ".git", "info", NULL);
    g_autofree char *path = g_build_filename(folder, "attributes", NULL);
    g_mkdir_with_parents(folder, 0700);
    return g_file_set_contents_full(path, "* -filter -text -ident -working-tree-encoding\n", -1,
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
}

gboolean
clone_fetch(KerfCall *call, const char *url, const char *branch, const char *scratch,
            const char *tree, GError **error)
{
    g_autoptr(GString) said = g_string_new(NULL), line = g_string_new(NULL);
    Git git = { call, scratch, said, line, 0, 0 };
    g_autofree char *which =
        branch != NULL ? g_strconcat("--branch=", branch, NULL) : g_strdup("--single-branch");
    const char *clone[] = { "clone", "--quiet", "--bare", "--depth=1", "--no-tags", "--template=",
                            which,   "--",      url,      ".git",      NULL };
    /* A few small objects can stand for a huge tree, so it is measured before it is written. */
    const char *measure[] = { "--git-dir=.git", "ls-tree", "-r", "-t", "-l", "HEAD", NULL };
    const char *write[] = {
        "--git-dir=.git",          "--work-tree", tree, "read-tree", "--reset", "-u",
        "--no-recurse-submodules", "HEAD",        NULL
    };
    return run(&git, clone, error) && run(&git, measure, error) && forbid_filters(scratch, error) &&
           (g_mkdir_with_parents(tree, 0700) == 0 ||
            kerf_fail_errno(error, "Cannot make %s", tree)) &&
           run(&git, write, error);
}
