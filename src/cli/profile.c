/* kerf profile: lists, makes, exports, imports and deletes profiles. */
#include "ask.h"
#include "base/error.h"
#include "base/fd.h"
#include "base/paths.h"
#include "base/text.h"
#include "console.h"
#include "keys/store.h"
#include "profile_file.h"
#include "subcommands.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>

enum { LARGEST_EXPORT = 1 << 20, OPEN_FOLDERS = 16 };

static gboolean
exists(void)
{
    g_autofree char *folder = kerf_path_config(NULL);
    return !kerf_path_has_profile() || g_file_test(folder, G_FILE_TEST_IS_DIR);
}

gboolean
kerf_cli_use_profile(const char *name, GError **error)
{
    if (!kerf_path_use_profile(name, error))
        return FALSE;
    return exists() || kerf_fail(error, KERF_ERROR_NOT_FOUND,
                                 "There is no profile \"%s\". kerf profile lists them, and kerf "
                                 "profile create %s makes it.",
                                 name, kerf_path_profile());
}

static gboolean
use_new_profile(const char *name, GError **error)
{
    if (!kerf_path_use_profile(name, error))
        return FALSE;
    return !exists() ||
           kerf_fail(error, KERF_ERROR_CONFLICT,
                     "There is already a profile \"%s\". Give another name.", kerf_path_profile());
}

static int
remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
             struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static gboolean
remove_tree(const char *folder, GError **error)
{
    return nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           kerf_fail_errno(error, "Cannot remove %s", folder);
}

/* It is filled under another name, so that it appears whole or not at all. `packed` may be NULL. */
static gboolean
make(const cJSON *packed, GError **error)
{
    g_autofree char *folder = kerf_path_config(NULL), *parent = g_path_get_dirname(folder);
    g_autofree char *draft = g_build_filename(parent, ".new-XXXXXX", NULL);
    if (g_mkdir_with_parents(parent, 0700) != 0 || g_mkdtemp(draft) == NULL)
        return kerf_fail_errno(error, "Cannot make %s", folder);
    /* A folder cannot be renamed over one that holds anything. */
    if (!kerf_profile_file_unpack(packed, draft, error) ||
        (rename(draft, folder) != 0 && !kerf_fail_errno(error, "Cannot make %s", folder))) {
        remove_tree(draft, NULL);
        return FALSE;
    }
    g_autofree char *shown = kerf_path_abbreviate(folder);
    kerf_console_say("Made %s. Use it with kerf --profile %s.", shown, kerf_path_profile());
    return TRUE;
}

GPtrArray *
kerf_cli_profile_names(void)
{
    g_autofree char *root = kerf_path_config_root();
    g_autofree char *folder = g_build_filename(root, KERF_PROFILES_FOLDER, NULL);
    GPtrArray *names = kerf_sorted_names(folder);
    g_ptr_array_insert(names, 0, g_strdup(KERF_DEFAULT_PROFILE));
    for (guint i = 0; i < names->len;) {
        if (kerf_cli_use_profile(names->pdata[i], NULL))
            i++;
        else
            g_ptr_array_remove_index(names, i);
    }
    return names;
}

static int
list(KerfInvocation *invocation, char **words G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) names = kerf_cli_profile_names();
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        kerf_path_use_profile(name, NULL);
        g_autofree char *path = kerf_path_config(NULL), *shown = kerf_path_abbreviate(path);
        kerf_console_say("%c %-16s %s", g_ascii_strcasecmp(name, invocation->profile) ? ' ' : '*',
                         name, shown);
    }
    return kerf_console_outcome(NULL);
}

static gboolean
make_empty(const KerfInvocation *invocation G_GNUC_UNUSED, char **words, GError **error)
{
    return use_new_profile(words[0], error) && make(NULL, error);
}

static gboolean
export_to_file(const KerfInvocation *invocation G_GNUC_UNUSED, char **words, GError **error)
{
    if (!kerf_cli_use_profile(words[0], error))
        return FALSE;
    g_autoptr(GPtrArray) left_out = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(cJSON) packed = kerf_profile_file_pack(left_out, error);
    if (packed == NULL)
        return FALSE;
    g_autofree char *printed = cJSON_Print(packed), *text = g_strconcat(printed, "\n", NULL);
    if (strlen(text) > LARGEST_EXPORT)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The profile is over 1 MB.");
    if (!kerf_fd_create(AT_FDCWD, words[1], text, strlen(text)))
        return kerf_fail_errno(error, "Cannot write %s", words[1]);
    kerf_console_say("Wrote %s.", words[1]);
    g_autofree char *names = g_strjoinv(", ", (char **)left_out->pdata);
    if (left_out->len > 0)
        kerf_console_note("Left out, since a key could be there: %s.", names);
    return TRUE;
}

static gboolean
import_from_file(const KerfInvocation *invocation, char **words, GError **error)
{
    g_autoptr(cJSON) packed = kerf_profile_file_read(words[0], error);
    if (packed == NULL ||
        !use_new_profile(words[1] ? words[1] : kerf_json_get_string(packed, "name", ""), error))
        return FALSE;
    const cJSON *files = kerf_json_get(packed, "files");
    if (files->child != NULL)
        kerf_console_say("Files:");
    KERF_JSON_FOREACH(file, files)
        kerf_console_say("  %s", file->string);
    g_auto(GStrv) powers = kerf_profile_file_powers(packed);
    if (powers[0] != NULL)
        kerf_console_say("Settings that can run code, grant rights or send your files elsewhere:");
    for (char **power = powers; *power != NULL; power++) {
        g_autofree char *line = kerf_text_visible(*power, "");
        kerf_console_say("  %s", line);
    }
    return (powers[0] == NULL || kerf_ask_consent(invocation, "Import it?")) && make(packed, error);
}

static gboolean
check_no_worktrees(GError **error)
{
    g_autofree char *folder = kerf_path_state("worktrees");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    return listing == NULL || g_dir_read_name(listing) == NULL ||
           kerf_fail(error, KERF_ERROR_CONFLICT,
                     "Its sessions have worktrees in %s. Merge or discard them first.", folder);
}

/* A keyring that is gone for good must not make a profile last for good. */
static gboolean
remove_keys(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) keys = kerf_key_store_list(&error);
    gboolean all = kerf_console_outcome(error) == KERF_EXIT_DONE;
    KERF_JSON_FOREACH(entry, keys) {
        g_autoptr(GError) fault = NULL;
        kerf_key_store_remove(entry->string, &fault);
        all &= kerf_console_outcome(fault) == KERF_EXIT_DONE;
    }
    return all;
}

static gboolean
delete_all(const KerfInvocation *invocation, char **words, GError **error)
{
    if (!kerf_cli_use_profile(words[0], error))
        return FALSE;
    if (!kerf_path_has_profile())
        return kerf_fail(error, KERF_ERROR_INVALID, "The default profile cannot be deleted.");
    g_autofree char *question = g_strdup_printf(
        "Delete %s, with its settings, keys, history and undo records?", kerf_path_profile());
    if (!check_no_worktrees(error) || !kerf_ask_consent(invocation, question))
        return FALSE;
    gboolean keys_removed = remove_keys();
    g_autofree char *state = kerf_path_state(NULL), *config = kerf_path_config(NULL);
    if (!remove_tree(state, error) || !remove_tree(config, error))
        return FALSE;
    kerf_console_say("Deleted. Its sessions stay in each workspace's .agents/sessions/%s/%s.",
                     KERF_PROFILES_FOLDER, kerf_path_profile());
    return keys_removed;
}

/* Work that fails without an error has said why. */
static int
attempt(gboolean (*work)(const KerfInvocation *invocation, char **words, GError **error),
        const KerfInvocation *invocation, char **words)
{
    g_autoptr(GError) error = NULL;
    gboolean done = work(invocation, words, &error);
    return done || error != NULL ? kerf_console_outcome(error) : KERF_EXIT_FAILED;
}

static int
run_create(KerfInvocation *invocation, char **words)
{
    return attempt(make_empty, invocation, words);
}

static int
run_export(KerfInvocation *invocation, char **words)
{
    return attempt(export_to_file, invocation, words);
}

static int
run_import(KerfInvocation *invocation, char **words)
{
    return attempt(import_from_file, invocation, words);
}

static int
run_delete(KerfInvocation *invocation, char **words)
{
    return attempt(delete_all, invocation, words);
}

const KerfForm kerf_cli_profile[] = {
    { "list", "list the profiles", list },
    { "create NAME", "make an empty profile", run_create },
    { "export PROFILE FILE", "write a profile to a file, without its keys", run_export },
    { "import FILE [NAME]", "make a profile from such a file", run_import },
    { "delete PROFILE", "delete a profile, with its keys and history", run_delete },
    { 0 },
};
