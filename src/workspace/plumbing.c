#include "workspace/plumbing.h"

#include "base/error.h"
#include "base/text.h"
#include "workspace/capture.h"

enum { CONFIG_NO_MATCH = 1 };

void
kerf_plumbing_clear(KerfPlumbing *git)
{
    g_clear_pointer(&git->blanks, g_strfreev);
}

gboolean
kerf_plumbing_is_confined(const KerfPlumbing *git)
{
    return git->workspace->sandbox->level != KERF_SANDBOX_NONE;
}

static GString *
run(KerfPlumbing *git, const char *const *words, KerfHelper helper, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "--no-optional-locks", "-c", "core.fsmonitor=", "-c",
                            "core.hooksPath=/dev/null", NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    g_auto(GStrv) env = g_environ_setenv(g_strdupv(git->blanks), "LC_ALL", "C", TRUE);
    /* No transport is allowed, so a missing object starts no ssh or helper to fetch it. */
    env = g_environ_setenv(env, "GIT_ALLOW_PROTOCOL", "", TRUE);
    env = g_environ_setenv(env, "GIT_NO_LAZY_FETCH", "1", TRUE);
    helper.argv = (const char *const *)argv;
    helper.env = (const char *const *)env;
    helper.limit = helper.limit > 0 ? helper.limit : KERF_PLUMBING_MAX_OUTPUT;
    return kerf_capture_helper(git->workspace, &helper, git->cancellable, error);
}

GString *
kerf_plumbing_read(KerfPlumbing *git, const char *const *words, int worst_code, GError **error)
{
    return run(git, words, (KerfHelper){ .worst_code = worst_code }, error);
}

GString *
kerf_plumbing_read_start(KerfPlumbing *git, const char *const *words, gsize limit, GError **error)
{
    return run(git, words, (KerfHelper){ .limit = limit }, error);
}

char *
kerf_plumbing_ask(KerfPlumbing *git, const char *const *words)
{
    g_autoptr(GString) output = kerf_plumbing_read(git, words, 0, NULL);
    return output != NULL && output->len > 0
               ? g_strchomp(kerf_text_from_bytes(output->str, output->len))
               : NULL;
}

gboolean
kerf_plumbing_write(KerfPlumbing *git, const char *const *words, int worst_code, GError **error)
{
    g_autoptr(GString) output =
        run(git, words, (KerfHelper){ .worst_code = worst_code, .writes = TRUE }, error);
    return output != NULL;
}

/* Through the environment, since -c cannot name a key that holds "=". */
static GStrv
blank_settings(const GPtrArray *keys)
{
    g_autoptr(GStrvBuilder) env = g_strv_builder_new();
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *key = g_strdup_printf("GIT_CONFIG_KEY_%u=%s", i, (char *)keys->pdata[i]);
        g_autofree char *value = g_strdup_printf("GIT_CONFIG_VALUE_%u=", i);
        g_strv_builder_add_many(env, key, value, NULL);
    }
    g_autofree char *count = g_strdup_printf("GIT_CONFIG_COUNT=%u", keys->len);
    g_strv_builder_add(env, count);
    return g_strv_builder_end(env);
}

/* git runs a file's filter to compare it. The user's own filters go too, as git-lfs runs programs
 * that the repository names. */
gboolean
kerf_plumbing_disarm(KerfPlumbing *git, GError **error)
{
    if (kerf_plumbing_is_confined(git) || git->blanks != NULL)
        return TRUE;
    const char *words[] = { "config", "-z", "--name-only", "--get-regexp", "^filter\\.", NULL };
    g_autoptr(GString) output = kerf_plumbing_read(git, words, CONFIG_NO_MATCH, error);
    if (output == NULL)
        return FALSE;
    if (output->len > KERF_PLUMBING_MAX_OUTPUT)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "git's configuration has too many filters.");
    g_autoptr(GPtrArray) keys = kerf_capture_records(output);
    git->blanks = blank_settings(keys);
    return TRUE;
}

gboolean
kerf_plumbing_is_sound(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    for (char **part = parts; *part != NULL; part++) {
        if (g_strv_contains((const char *[]){ "", ".", "..", NULL }, *part) ||
            g_ascii_strcasecmp(*part, ".git") == 0)
            return FALSE;
    }
    return *name != '\0';
}

GHashTable *
kerf_plumbing_new_names(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

gboolean
kerf_plumbing_list(KerfPlumbing *git, const char *const *words, GHashTable *names, GError **error)
{
    g_autoptr(GString) output = kerf_plumbing_read(git, words, 0, error);
    if (output == NULL)
        return FALSE;
    if (output->len > KERF_PLUMBING_MAX_OUTPUT)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The repository has too many files.");
    g_autoptr(GPtrArray) records = kerf_capture_records(output);
    for (guint i = 0; i < records->len; i++) {
        if (kerf_plumbing_is_sound(records->pdata[i]))
            g_hash_table_add(names, g_strdup(records->pdata[i]));
    }
    return TRUE;
}
