#include "agent/review.h"

#include "agent/window.h"
#include "base/error.h"
#include "workspace/capture.h"
#include "workspace/plumbing.h"

enum { MOST_DIFF = 200000, MOST_NAMES = 1 << 20, NAMES_LISTED = 200 };

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static gboolean
is_commit(KerfPlumbing *git, const char *name)
{
    g_autofree char *peeled = g_strconcat(name, "^{commit}", NULL);
    g_autofree char *id =
        kerf_plumbing_ask(git, WORDS("rev-parse", "--verify", "--end-of-options", peeled));
    return id != NULL;
}

static GString *
changed_names(KerfPlumbing *git, const char *range, GError **error)
{
    return kerf_plumbing_read_start(
        git, WORDS("diff", "--name-only", "-z", "--no-renames", "--relative", range, "--"),
        MOST_NAMES, error);
}

static GString *
read_diff(KerfPlumbing *git, const char *range, GStrv pathspecs, gsize limit, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "-c", "core.quotePath=false", "diff", "--no-ext-diff",
                            "--no-textconv", "--no-color", "--relative", range, "--", ".", NULL);
    g_strv_builder_addv(builder, (const char **)pathspecs);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return kerf_plumbing_read_start(git, (const char *const *)words, limit, error);
}

/* What the branch adds to the main one. If that is nothing, it is itself the base of HEAD. */
static char *
range_of(KerfPlumbing *git, const char *branch, GError **error)
{
    if (branch == NULL)
        return g_strdup(is_commit(git, "HEAD") ? "HEAD" : "--cached");
    if (*branch != '-' && strstr(branch, "..") != NULL)
        return g_strdup(branch);
    if (*branch == '-' || !is_commit(git, branch)) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no branch \"%s\".", branch);
        return NULL;
    }
    const char *const *base = WORDS("main", "master", "origin/HEAD", "HEAD");
    while (base[1] != NULL && !is_commit(git, *base))
        base++;
    g_autofree char *range = g_strconcat(*base, "...", branch, NULL);
    g_autoptr(GString) names = changed_names(git, range, NULL);
    return names != NULL && names->len > 0 ? g_steal_pointer(&range)
                                           : g_strconcat(branch, "...HEAD", NULL);
}

/* Lists the names, and adds to `pathspecs` what leaves the secret ones out. Returns how many it
 * listed. */
static guint
list_names(const KerfAgent *agent, GString *brief, const char *title, const GString *output,
           GStrvBuilder *pathspecs)
{
    g_autoptr(GPtrArray) names = kerf_capture_records(output);
    guint count = 0;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(agent->workspace->root, names->pdata[i], NULL);
        if (kerf_gate_is_secret(agent->gate, path, KERF_KIND_FILE)) {
            g_autofree char *pathspec = g_strconcat(":(exclude,literal)", names->pdata[i], NULL);
            g_strv_builder_add(pathspecs, pathspec);
        } else if (count++ < NAMES_LISTED) {
            g_string_append_printf(brief, "%s- %s\n", count == 1 ? title : "",
                                   (char *)names->pdata[i]);
        }
    }
    if (count > NAMES_LISTED)
        g_string_append_printf(brief, "and %u more\n", count - NAMES_LISTED);
    return count;
}

/* A model cannot count its way from a hunk's header. */
static void
append_numbered(GString *brief, const char *diff)
{
    g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);
    gint64 number = -1;
    for (char **line = lines; *line != NULL; line++) {
        if (g_str_has_prefix(*line, "@@") && strchr(*line, '+') != NULL)
            number = g_ascii_strtoll(strchr(*line, '+') + 1, NULL, 10);
        else if (g_str_has_prefix(*line, "diff "))
            number = -1;
        else if (number >= 0 && (**line == ' ' || **line == '+'))
            g_string_append_printf(brief, "%" G_GINT64_FORMAT ": ", number++);
        g_string_append_printf(brief, "%s\n", *line);
    }
}

char *
kerf_review_brief(const KerfAgent *agent, const char *branch, GCancellable *cancellable,
                  GError **error)
{
    g_auto(KerfPlumbing) git = { agent->workspace, .cancellable = cancellable };
    if (!kerf_plumbing_disarm(&git, error))
        return NULL;
    g_autoptr(GString) untracked = kerf_plumbing_read_start(
        &git, WORDS("ls-files", "-z", "--others", "--exclude-standard"), MOST_NAMES, error);
    g_autofree char *range = untracked != NULL ? range_of(&git, branch, error) : NULL;
    g_autoptr(GString) names = range != NULL ? changed_names(&git, range, error) : NULL;
    if (names == NULL)
        return NULL;
    if (names->len >= MOST_NAMES) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "That changes too many files to review.");
        return NULL;
    }

    g_autoptr(GString) brief = g_string_new(NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_string_printf(brief, "Review the change that `git diff %s` shows.%s\n", range,
                    branch != NULL
                        ? " The working files may be of another commit; `git show` has the others."
                        : "");
    guint count = list_names(agent, brief, "\nChanged files:\n", names, builder);
    g_auto(GStrv) pathspecs = g_strv_builder_end(builder);
    if (branch == NULL)
        count += list_names(agent, brief, "\nNew files, which are not in the diff, so read them:\n",
                            untracked, builder);
    if (count == 0) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no change to review.");
        return NULL;
    }
    KerfFill fill = kerf_window_fill(agent);
    gsize limit = MIN((double)fill.budget * fill.density / 3, MOST_DIFF);
    g_autoptr(GString) diff = read_diff(&git, range, pathspecs, limit + 1, error);
    if (diff == NULL)
        return NULL;
    gboolean cut = diff->len > limit;
    g_string_append(brief, "\nThe diff, with the new file's line numbers:\n\n");
    append_numbered(brief, g_string_truncate(diff, limit)->str);
    g_string_append(brief, cut ? "[The diff is cut here. Look at the other files yourself.]" : "");
    return g_utf8_make_valid(brief->str, (gssize)brief->len);
}
