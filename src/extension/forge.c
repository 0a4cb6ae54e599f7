#include "extension/forge.h"

#include "base/error.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

enum { SOURCE_MB = 64, TIMEOUT_MS = 120000, MOST_OUTPUT = 4000, NOT_FOUND = 127 };

/* $1 has kerf's headers, $2 is the source, $3 the output, and $4 the packages. */
static const char script[] =
    "set -e; [ -z \"$4\" ] || flags=$(pkg-config --cflags --libs $4); "
    "exec ${CC:-cc} -std=gnu17 -shared -fPIC -O2 -g -Wall -Werror=implicit-function-declaration "
    "-fvisibility=hidden -Wl,-z,defs -I\"$1\" \"$2\" -o \"$3\" $flags -lm";

static char *
digest_sources(const char *folder, const char *code)
{
    g_autoptr(GString) all = g_string_append(g_string_new(KERF_VERSION), code);
    g_autoptr(GPtrArray) names = kerf_sorted_names(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *header =
            g_str_has_suffix(path, ".h") ? kerf_file_read(path, SOURCE_MB, NULL, NULL) : NULL;
        if (header != NULL)
            g_string_append_printf(all, "\n%s\n%s", path, header);
    }
    return kerf_path_workspace_key(all->str);
}

static char *
find_packages(const char *code)
{
    g_auto(GStrv) parts = g_regex_split_simple("kerf-packages:((?:[ \\t]+\\w[\\w.+-]*)+)", code,
                                               G_REGEX_RAW | G_REGEX_CASELESS, 0);
    return g_strdup(g_strv_length(parts) > 1 ? parts[1] : "");
}

static gboolean
collect(int channel G_GNUC_UNUSED, const char *bytes, gsize length, gpointer data)
{
    GString *said = data;
    g_string_append_len(said, bytes, MIN(length, MOST_OUTPUT - said->len));
    return TRUE;
}

static gboolean
compile(KerfWorkspace *workspace, const char *source, const char *code, const char *output,
        GCancellable *cancellable, GError **error)
{
    g_autofree char *headers = kerf_path_bundled("include"), *packages = find_packages(code);
    g_autoptr(GString) said = g_string_new(NULL);
    KerfCommand command = {
        (const char *[]){ "sh", "-c", script, "sh", headers, source, output, packages, NULL },
        .cwd = "/",
        .timeout_ms = TIMEOUT_MS,
        .outside = TRUE,
        .on_output = collect,
        .data = said,
    };
    KerfExit exit = { 0 };
    if (!workspace->ops->run(workspace, &command, &exit, cancellable, error))
        return FALSE;
    if (exit.end != KERF_END_EXITED)
        return kerf_fail(error, KERF_ERROR_CANCELLED, "The compiler was stopped.");
    g_autofree char *words = g_strchomp(kerf_text_from_bytes(said->str, said->len));
    return exit.code == 0 ||
           kerf_fail(error, KERF_ERROR_INVALID, "%s\n%s",
                     exit.code == NOT_FOUND ? "Compiling it needs a program that is missing."
                                            : "It does not compile.",
                     words);
}

static void
remove_older(const char *folder, const char *key, const char *kept)
{
    g_autoptr(GPtrArray) names = kerf_sorted_names(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_str_has_prefix(names->pdata[i], key) && g_str_has_suffix(path, ".so") &&
            !g_str_equal(path, kept))
            unlink(path);
    }
}

char *
kerf_forge_build(KerfWorkspace *workspace, const char *source, GCancellable *cancellable,
                 GError **error)
{
    g_autofree char *code = kerf_file_read(source, SOURCE_MB, NULL, error);
    if (code == NULL)
        return NULL;
    g_autofree char *beside = g_path_get_dirname(source);
    g_autofree char *folder = kerf_path_state("compiled"), *key = kerf_path_workspace_key(source);
    g_autofree char *digest = digest_sources(beside, code);
    g_autofree char *library = g_strdup_printf("%s/%s-%s.so", folder, key, digest);
    if (g_file_test(library, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&library);

    /* Another kerf may be compiling the same. */
    g_autofree char *part = g_strdup_printf("%s.%08x", library, g_random_int());
    gboolean built =
        (g_mkdir_with_parents(folder, 0700) == 0 ||
         kerf_fail_errno(error, "Cannot make %s", folder)) &&
        compile(workspace, source, code, part, cancellable, error) &&
        (rename(part, library) == 0 || kerf_fail_errno(error, "Cannot write %s", library));
    unlink(part);
    if (built)
        remove_older(folder, key, library);
    return built ? g_steal_pointer(&library) : NULL;
}
