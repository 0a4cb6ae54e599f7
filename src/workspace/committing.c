#include "workspace/committing.h"

#include "base/error.h"
#include "base/paths.h"
#include "workspace/capture.h"
#include "workspace/plumbing.h"
#include "workspace/status.h"

enum { MAX_ID = 1024 };

/* Scripts get their values as arguments, never in their text. `g` is git without hooks. */
#define PLAIN_GIT                                                                                  \
    "g() { git -c core.hooksPath=/dev/null -c core.fsmonitor= --literal-pathspecs \"$@\"; }\n"
#define OWN_INDEX                                                                                  \
    "scratch=$(mktemp -d) || exit\n"                                                               \
    "trap 'rm -rf \"$scratch\"' EXIT\n"                                                            \
    "export GIT_INDEX_FILE=\"$scratch/index\"\n"

/* PARENT NAME... */
static const char stage_script[] =
    PLAIN_GIT OWN_INDEX "g read-tree \"${1:---empty}\" && shift &&\n"
                        "g update-index --add --remove --replace -- \"$@\" && g write-tree";

/* PARENT TREE MESSAGE. `git commit` would take whatever a hook adds to the index. */
static const char create_script[] = PLAIN_GIT OWN_INDEX
    "export GIT_EDITOR=:\n"
    "hook() { name=$1; shift; git hook run --ignore-missing \"$name\" -- \"$@\"; }\n"
    "file=$(git rev-parse --git-path COMMIT_EDITMSG) && printf '%s\\n' \"$3\" >\"$file\" || exit\n"
    "g read-tree \"$2\" || exit\n"
    "g update-index -q --refresh >/dev/null\n"
    "hook pre-commit || exit 10\n"
    "hook prepare-commit-msg \"$file\" message || exit 11\n"
    "hook commit-msg \"$file\" || exit 12\n"
    "[ \"$(g write-tree)\" = \"$2\" ] || exit 13\n"
    "git stripspace <\"$file\" >\"$scratch/message\" || exit\n"
    "[ \"$(git config --type=bool commit.gpgSign)\" = true ] && sign=-S || sign=\n"
    "git commit-tree $sign ${1:+-p \"$1\"} -F \"$scratch/message\" \"$2\" || exit ${sign:+14}";

enum { FIRST_REFUSAL = 10 };
static const char *const refusals[] = {
    "The pre-commit hook refused it.",
    "The prepare-commit-msg hook refused it.",
    "The commit-msg hook refused it.",
    "A hook changed what would be committed. Run /commit again to see the result.",
    ("git could not sign it, and the sandbox keeps keys out of reach. Commit it in your own "
     "terminal; the message is in git's COMMIT_EDITMSG."),
};

/* PARENT COMMIT REASON. The index comes first, since its lock is the likelier to be taken. */
static const char land_script[] =
    PLAIN_GIT "[ \"$(git rev-parse -q --verify HEAD)\" = \"$1\" ] ||\n"
              "    { echo 'HEAD has moved meanwhile. Run /commit again.' >&2; exit 1; }\n"
              "g diff-tree -r -z --root --no-commit-id --name-only --no-renames \"$2\" |\n"
              "    g reset -q \"$2\" --pathspec-from-file=- --pathspec-file-nul &&\n"
              "git update-ref -m \"$3\" HEAD \"$2\" \"$1\"";

/* Returns the top of the working tree. */
static char *
check_place(KerfWorkspace *workspace, GError **error)
{
    char *top = workspace->ops->find_commit_top(workspace, error);
    if (top == NULL || !kerf_sandbox_is_lost(workspace->sandbox))
        return top;
    g_free(top);
    kerf_fail(error, KERF_ERROR_DENIED,
              "There is no sandbox for the repository's hooks and filters. To run them "
              "without one, add --sandbox none.");
    return NULL;
}

KerfCommitting *
kerf_committing_new(KerfWorkspace *workspace, GCancellable *cancellable, GError **error)
{
    g_autoptr(KerfCommitting) committing = g_new(KerfCommitting, 1);
    *committing = (KerfCommitting){ workspace, check_place(workspace, error),
                                    .uncommitted = kerf_plumbing_new_names() };
    if (committing->top == NULL || !kerf_status_names(workspace, committing->uncommitted,
                                                      &committing->parent, cancellable, error))
        return NULL;

    g_auto(KerfPlumbing) git = { workspace, .cancellable = cancellable };
    g_autofree char *author =
        kerf_plumbing_ask(&git, (const char *[]){ "var", "GIT_AUTHOR_IDENT", NULL });
    g_autofree char *committer =
        kerf_plumbing_ask(&git, (const char *[]){ "var", "GIT_COMMITTER_IDENT", NULL });
    if (author == NULL || committer == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "git does not know who you are. Set user.name and user.email with git config.");
        return NULL;
    }
    committing->branch =
        kerf_plumbing_ask(&git, (const char *[]){ "symbolic-ref", "-q", "--short", "HEAD", NULL });
    committing->subjects =
        kerf_plumbing_ask(&git, (const char *[]){ "log", "-12", "--no-merges",
                                                  "--no-show-signature", "--format=%s", NULL });
    return g_steal_pointer(&committing);
}

void
kerf_committing_free(KerfCommitting *committing)
{
    g_free(committing->top);
    g_free(committing->parent);
    g_free(committing->branch);
    g_free(committing->subjects);
    g_free(committing->tree);
    g_clear_pointer(&committing->changes, kerf_changeset_free);
    g_hash_table_unref(committing->uncommitted);
    g_free(committing);
}

static const char *
name_of(const KerfCommitting *committing, const char *path)
{
    const char *rest = path + strlen(committing->top);
    return rest + (*rest == '/');
}

gboolean
kerf_committing_covers(const KerfCommitting *committing, const char *path)
{
    return kerf_path_is_within(path, committing->top) &&
           g_hash_table_contains(committing->uncommitted, name_of(committing, path));
}

/* Its first argument is the parent, or empty. */
static GStrvBuilder *
start_script(const KerfCommitting *committing, const char *script)
{
    GStrvBuilder *words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", script, "git",
                            committing->parent != NULL ? committing->parent : "", NULL);
    return words;
}

static char *
run_script(const KerfCommitting *committing, GStrvBuilder *words, GCancellable *cancellable,
           GError **error)
{
    g_auto(GStrv) argv = g_strv_builder_end(words);
    KerfHelper helper = { (const char *const *)argv, .cwd = committing->top, .limit = MAX_ID,
                          .writes = TRUE, .name = "git" };
    GString *output = kerf_capture_helper(committing->workspace, &helper, cancellable, error);
    return output != NULL ? g_strchomp(g_string_free(output, FALSE)) : NULL;
}

gboolean
kerf_committing_stage(KerfCommitting *committing, const GPtrArray *paths, GCancellable *cancellable,
                      GError **error)
{
    g_autoptr(GStrvBuilder) words = start_script(committing, stage_script);
    for (guint i = 0; i < paths->len; i++)
        g_strv_builder_add(words, name_of(committing, paths->pdata[i]));
    committing->tree = run_script(committing, words, cancellable, error);
    KerfWorkspace *workspace = committing->workspace;
    if (committing->tree != NULL)
        committing->changes =
            workspace->ops->compare(workspace, committing->parent, committing->tree, error);
    return committing->changes != NULL;
}

typedef struct {
    const KerfHookRunner *hooks;
    GString *id;
} Listener;

/* git sends all that hooks print to standard error. */
static gboolean
listen_to(int channel, const char *bytes, gsize length, gpointer data)
{
    const Listener *listener = data;
    if (channel != 1 || length == 0)
        return listener->hooks->on_output(channel, bytes, length, listener->hooks->data);
    return g_string_append_len(listener->id, bytes, (gssize)length)->len <= MAX_ID;
}

static char *
run_hooks(const KerfCommitting *committing, const char *const *argv, const KerfHookRunner *hooks,
          GError **error)
{
    g_autoptr(GString) id = g_string_new(NULL);
    KerfCommand command = { .argv = argv,
                            .cwd = committing->top,
                            .on_output = listen_to,
                            .data = &(Listener){ hooks, id } };
    KerfExit exit;
    if (!hooks->run(&command, &exit, hooks->data, error))
        return NULL;
    guint refusal = exit.code - FIRST_REFUSAL;
    if (exit.end == KERF_END_EXITED && exit.code == 0)
        return g_strchomp(g_string_free(g_steal_pointer(&id), FALSE));
    if (exit.end == KERF_END_CANCELLED)
        kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user.");
    else if (refusal < G_N_ELEMENTS(refusals))
        kerf_fail(error, KERF_ERROR_FAILED, "%s", refusals[refusal]);
    else
        kerf_fail(error, KERF_ERROR_FAILED, "git ended with %d.", exit.code);
    return NULL;
}

char *
kerf_committing_finish(KerfCommitting *committing, const char *message, const KerfHookRunner *hooks,
                       GError **error)
{
    g_autofree char *top = check_place(committing->workspace, error);
    g_autoptr(GStrvBuilder) create = start_script(committing, create_script);
    g_strv_builder_add_many(create, committing->tree, message, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(create);
    g_autofree char *id =
        top != NULL ? run_hooks(committing, (const char *const *)argv, hooks, error) : NULL;
    if (id == NULL)
        return NULL;

    g_autofree char *reason = g_strdup_printf("commit: %.*s", (int)strcspn(message, "\n"), message);
    g_autoptr(GStrvBuilder) land = start_script(committing, land_script);
    g_strv_builder_add_many(land, id, reason, NULL);
    g_autofree char *landed = run_script(committing, land, NULL, error);
    if (landed == NULL)
        return NULL;
    g_free(
        run_hooks(committing,
                  (const char *[]){ "git", "hook", "run", "--ignore-missing", "post-commit", NULL },
                  hooks, NULL));
    return g_steal_pointer(&id);
}
