/* kerf batch: runs those tasks of a list that are not done yet, and sums them all up. */
#include "base/error.h"
#include "base/fd.h"
#include "base/passphrase.h"
#include "base/servers.h"
#include "base/text.h"
#include "batch/child.h"
#include "batch/list.h"
#include "batch/parallel.h"
#include "batch/results.h"
#include "batch/summary.h"
#include "console.h"
#include "subcommands.h"
#include "unlock.h"

enum { USUAL_JOBS = 4, MOST_JOBS = 100 };

/* ssh can hand a host's name to a shell, as for a ProxyCommand. */
#define HOST_PATTERN "^[A-Za-z0-9_][A-Za-z0-9_.@:/\\[\\]-]*\\z"

/* By the names that Parallel knows them by. */
static cJSON *
read_hosts(const char *given, GError **error)
{
    g_autoptr(cJSON) hosts = cJSON_CreateObject();
    g_auto(GStrv) names = g_strsplit(given != NULL ? given : "", ",", -1);
    for (int i = 0; given != NULL && (i == 0 || names[i] != NULL); i++) {
        const char *name = names[i] != NULL ? g_strstrip(names[i]) : "";
        if (!g_str_is_ascii(name) || !g_regex_match_simple(HOST_PATTERN, name, 0, 0)) {
            kerf_fail(error, KERF_ERROR_INVALID,
                      "--hosts: \"%s\" is not HOST, USER@HOST or ssh://USER@HOST:PORT.", name);
            return NULL;
        }
        g_autofree char *alias = g_strdup_printf("host%d", i + 1);
        kerf_json_set(hosts, alias, kerf_json_string(name));
    }
    return g_steal_pointer(&hosts);
}

static const char *
find_misuse(const KerfInvocation *invocation, char **words)
{
    const cJSON *flags = kerf_json_get(invocation->session, "flags");
    if (words[0] == NULL || (words[1] != NULL && words[2] != NULL))
        return "kerf batch takes a list of prompts, or a list of repositories and one quoted "
               "prompt.";
    if (words[1] != NULL && (*g_strstrip(words[1]) == '\0' || !g_utf8_validate(words[1], -1, NULL)))
        return "The prompt must be UTF-8 text, and not empty.";
    if (g_str_equal(kerf_json_get_string(invocation->session, "mode", ""), "plan"))
        return "kerf batch runs its tasks in Auto mode, so it cannot take --plan.";
    if (kerf_json_get(invocation->session, "remote_session") || kerf_json_get(flags, "remote_env"))
        return "kerf batch reaches other machines with --hosts, not --remote-session or "
               "--remote-env.";
    if (invocation->hosts != NULL && kerf_json_get(flags, "api_key") != NULL)
        return "kerf sends no key to a host, so --api-key cannot go with --hosts. Use kerf login "
               "there, or --remote-provider.";
    return NULL;
}

/* By default tasks.txt has tasks-results beside it. */
static char *
choose_folder(const char *given, const char *list)
{
    if (given != NULL)
        return g_canonicalize_filename(given, NULL);
    g_autofree char *path = g_canonicalize_filename(g_str_equal(list, "-") ? "batch" : list, NULL);
    char *dot = strrchr(strrchr(path, '/'), '.');
    if (dot != NULL)
        *dot = '\0';
    return g_strconcat(path, "-results", NULL);
}

/* What a task needs of this process. The passphrase of the keys stays on this machine. */
static void
complete_plan(cJSON *plan, KerfInvocation *invocation)
{
    cJSON *session = kerf_json_pick(invocation->session, "flags", "trust", "saved", NULL);
    kerf_json_set(session, "mode", kerf_json_string("auto"));
    kerf_json_set(plan, "session", session);
    kerf_json_set(plan, "profile", kerf_json_string(invocation->profile));
    const char *server =
        kerf_json_get_string(kerf_json_get(session, "flags"), "remote_provider", NULL);
    if (invocation->hosts == NULL) {
        g_autofree char *passphrase = kerf_passphrase_get();
        kerf_json_set(plan, "passphrase", kerf_json_string(passphrase));
    } else if (server != NULL) {
        g_autofree char *own = kerf_servers_token(server);
        const char *given = g_getenv("KERF_TOKEN");
        kerf_json_set(plan, "token", kerf_json_string(given != NULL && *given ? given : own));
    }
}

static GPtrArray *
find_unfinished(const char *folder, const cJSON *tasks)
{
    GPtrArray *unfinished = g_ptr_array_new();
    KERF_JSON_FOREACH(task, tasks) {
        g_autoptr(cJSON) result = kerf_results_get(folder, task);
        if (!g_str_equal(kerf_json_get_string(result, "state", ""), "done"))
            g_ptr_array_add(unfinished, task);
    }
    return unfinished;
}

static void
announce(const KerfParallelRun *run, const char *folder)
{
    gboolean local = FALSE;
    for (guint i = 0; i < run->tasks->len; i++)
        local |= kerf_json_get(run->tasks->pdata[i], "commit") != NULL;
    g_autofree char *all = kerf_text_count(run->all, "task", "tasks");
    kerf_console_note("kerf: %u of %s to run%s. Results are in %s.", run->tasks->len, all,
                      local ? ", without any uncommitted changes" : "", folder);
}

static int
run_list(KerfInvocation *invocation, const char *list, const cJSON *tasks, cJSON *plan, guint jobs)
{
    const char *folder = kerf_json_get_string(plan, "folder", "");
    g_autoptr(GError) error = NULL;
    g_auto(KerfFd) lock = kerf_results_open(folder, &error);
    if (lock < 0)
        return kerf_console_outcome(error);
    g_autoptr(GPtrArray) unfinished = find_unfinished(folder, tasks);
    if (invocation->hosts == NULL && unfinished->len > 0)
        kerf_cli_unlock(invocation);
    kerf_json_set(plan, "lock", kerf_json_int(lock));
    complete_plan(plan, invocation);

    kerf_child_watch(-1);
    KerfParallelRun run = { plan, unfinished, jobs, cJSON_GetArraySize(tasks) };
    if (!kerf_batch_list_pin(unfinished, list, &error)) {
        if (kerf_child_stopping())
            return KERF_EXIT_INTERRUPTED;
        kerf_console_outcome(error);
        return KERF_EXIT_USAGE;
    }
    announce(&run, folder);
    if (unfinished->len > 0 && !kerf_parallel_run(&run, &error) && !kerf_child_stopping())
        return kerf_console_outcome(error);
    g_clear_error(&error);

    guint left = kerf_summary_give(folder, tasks, invocation->json, &error);
    int status = kerf_console_outcome(error);
    if (left == 0)
        return status;
    g_autofree char *count = kerf_text_count(left, "task is", "tasks are");
    kerf_console_note("kerf: %s not done. Run the same command again to resume.", count);
    return kerf_child_stopping() ? KERF_EXIT_INTERRUPTED : KERF_EXIT_FAILED;
}

int
kerf_cli_batch(KerfInvocation *invocation, char **words)
{
    const char *misuse = find_misuse(invocation, words);
    if (misuse != NULL)
        return kerf_console_misuse(misuse);
    guint64 jobs = USUAL_JOBS;
    if (invocation->jobs != NULL &&
        !g_ascii_string_to_unsigned(invocation->jobs, 10, 1, MOST_JOBS, &jobs, NULL))
        return kerf_console_misuse("--jobs must be a whole number from 1 to 100.");
    g_autofree char *folder = choose_folder(invocation->results, words[0]);
    if (!g_utf8_validate(folder, -1, NULL))
        return kerf_console_misuse("The path of the results must be UTF-8: give --results.");
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) plan = kerf_json_object("folder", kerf_json_string(folder), "hosts",
                                             read_hosts(invocation->hosts, &error), NULL);
    if (error != NULL)
        return kerf_console_misuse(error->message);

    g_autoptr(cJSON) tasks = kerf_batch_list_read(words[0], words[1], &error);
    if (tasks != NULL)
        return run_list(invocation, words[0], tasks, plan, (guint)jobs);
    kerf_console_outcome(error);
    return KERF_EXIT_USAGE;
}
