/* kerf extension: lists and switches extensions, and writes a new one. */
#include "base/error.h"
#include "base/fd.h"
#include "base/paths.h"
#include "base/text.h"
#include "console.h"
#include "headless.h"
#include "subcommands.h"

#include <fcntl.h>

enum { DESCRIPTION_LENGTH = 60 };

static void
show(const cJSON *event)
{
    KERF_JSON_FOREACH(extension, kerf_json_get(event, "result")) {
        g_autofree char *description = kerf_text_headline(
            kerf_json_get_string(extension, "description", ""), DESCRIPTION_LENGTH);
        kerf_console_say("%-16s %-8s %s", kerf_json_get_string(extension, "id", ""),
                         kerf_json_get_string(extension, "state", ""), description);
    }
}

static int
open_folder(const char *folder)
{
    if (folder == NULL)
        return kerf_fd_open_shared(".", "extension");
    return g_mkdir_with_parents(folder, 0777) == 0
               ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
               : -1;
}

/* `folder` is NULL for the workspace's own. */
static gboolean
write_new(const char *name, const char *folder, GError **error)
{
    g_autofree char *pattern = kerf_path_bundled("example.c"), *example = NULL;
    g_autofree char *twin = g_strdup_printf("extensions/%s.so", name),
                    *bundled = kerf_path_bundled(twin);
    if (g_file_test(bundled, G_FILE_TEST_EXISTS))
        return kerf_fail(
            error, KERF_ERROR_CONFLICT,
            "kerf has an extension %s, which yours would replace. Choose another name.", name);
    if (!g_file_get_contents(pattern, &example, NULL, error))
        return FALSE;
    g_autoptr(GString) code = g_string_new(example);
    g_string_replace(code, "example", name, 0);
    g_autofree char *file = g_strconcat(name, ".c", NULL);
    g_autofree char *path =
        g_build_filename(folder != NULL ? folder : ".agents/extension", file, NULL);
    g_auto(KerfFd) place = open_folder(folder);
    if (place < 0 || !kerf_fd_create(place, file, code->str, code->len))
        return kerf_fail_errno(error, "Cannot write %s", path);
    kerf_console_say("Wrote %s.%s", path,
                     folder != NULL ? ""
                                    : " Start kerf here, or run /reload, and trust the folder.");
    return TRUE;
}

static int
list(KerfInvocation *invocation, char **words G_GNUC_UNUSED)
{
    return kerf_headless_run(invocation,
                             kerf_json_typed("list_extensions", "id", kerf_json_int(1), NULL),
                             (KerfReporter){ .show = show });
}

static int
set_switch(const KerfInvocation *invocation, const char *name, gboolean on)
{
    return kerf_headless_run(invocation,
                             kerf_json_typed("switch_extension", "id", kerf_json_int(1),
                                             "extension", kerf_json_string(name), "on",
                                             kerf_json_bool(on), NULL),
                             (KerfReporter){ .show = show });
}

static int
switch_on(KerfInvocation *invocation, char **words)
{
    return set_switch(invocation, words[0], TRUE);
}

static int
switch_off(KerfInvocation *invocation, char **words)
{
    return set_switch(invocation, words[0], FALSE);
}

static int
start_new(KerfInvocation *invocation G_GNUC_UNUSED, char **words)
{
    if (!g_regex_match_simple("^[a-z][a-z0-9_-]{0,39}\\z", words[0], G_REGEX_RAW, 0))
        return kerf_console_misuse(
            "A name starts with a letter, and has up to 40 small letters, digits, - and _.");
    g_autoptr(GError) error = NULL;
    write_new(words[0], words[1], &error);
    return kerf_console_outcome(error);
}

const KerfForm kerf_cli_extension[] = {
    { "list", "list the extensions", list },
    { "on EXTENSION", "switch an extension on", switch_on },
    { "off EXTENSION", "switch an extension off", switch_off },
    { "new NAME [FOLDER]", "write the start of an extension, in C", start_new },
    { 0 },
};
