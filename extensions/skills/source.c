#include "source.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/tree.h"
#include "clone.h"

#include <stdio.h>
#include <string.h>

enum { ADDRESS_BYTES = 4096 };

typedef struct {
    char *place, *branch, *subfolder;
} Address;

static void
address_clear(Address *address)
{
    g_free(address->place);
    g_free(address->branch);
    g_free(address->subfolder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Address, address_clear)

static Address
read_address(const char *written)
{
    g_auto(GStrv) page = g_regex_split_simple(
        "^(https?://[^/]+/[^/]+/[^#]+?)(?:/-)?/(?:tree|blob)/([^/#]+)/?([^#?]*).*", written, 0, 0);
    if (g_strv_length(page) > 3) {
        char *subfolder = g_uri_unescape_string(page[3], NULL);
        return (Address){ g_strdup(page[1]), g_strdup(page[2]),
                          subfolder != NULL ? subfolder : g_strdup(page[3]) };
    }
    gsize length = strcspn(written, "#");
    return (Address){ g_strndup(written, length), NULL,
                      g_strdup(written + length + (written[length] == '#')) };
}

static gboolean
is_url(const char *text)
{
    return g_regex_match_simple("^(?:(?:https?|ssh|git|file)://[^-]|\\w[\\w.@-]*:[^:-])", text, 0,
                                0);
}

static gboolean
is_bare_repository(const char *path)
{
    g_autofree char *head = g_build_filename(path, "HEAD", NULL);
    g_autofree char *objects = g_build_filename(path, "objects", NULL);
    return g_file_test(head, G_FILE_TEST_EXISTS) && g_file_test(objects, G_FILE_TEST_IS_DIR);
}

/* The files go in a folder with the repository's name, which a skill at its top may need. */
static char *
fetch(KerfCall *call, Source *source, const char *url, const char *branch, GError **error)
{
    g_autofree char *made = g_dir_make_tmp("kerf-skills-XXXXXX", error);
    if (made == NULL || (source->scratch = reader_resolve(call, made, error)) == NULL)
        return NULL;
    g_autofree char *base = g_path_get_basename(url);
    if (g_str_has_suffix(base, ".git"))
        *strrchr(base, '.') = '\0';
    g_autofree char *name = kerf_text_slug(base, "skill");
    g_autofree char *tree = g_build_filename(source->scratch, name, NULL);
    return clone_fetch(call, url, branch, source->scratch, tree, error) ? g_steal_pointer(&tree)
                                                                        : NULL;
}

static char *
obtain(KerfCall *call, Source *source, const char *workspace, const Address *address,
       GError **error)
{
    g_autofree char *path = reader_place(workspace, address->place);
    if (is_bare_repository(path))
        return fetch(call, source, path, NULL, error);
    ReaderKind kind = reader_kind(call, path, TRUE);
    if (*address->place != '\0' && kind != READER_NONE) {
        g_autofree char *folder = kind == READER_FOLDER ? g_strdup(path) : g_path_get_dirname(path);
        return reader_resolve(call, folder, error);
    }
    if (is_url(address->place))
        return fetch(call, source, address->place, address->branch, error);
    kerf_fail(error, KERF_ERROR_NOT_FOUND, "It is neither a folder nor a git URL.");
    return NULL;
}

static gboolean
search(KerfCall *call, Source *source, const char *subfolder, GError **error)
{
    g_autofree char *path = reader_path_in(source->top, subfolder + strspn(subfolder, "/"), error);
    if (path == NULL)
        return FALSE;
    g_autofree char *folder =
        reader_kind(call, path, TRUE) == READER_FILE ? g_path_get_dirname(path) : g_strdup(path);
    g_autofree char *real = reader_resolve(call, folder, NULL);
    if (real == NULL || !kerf_path_is_within(real, source->top))
        return kerf_fail(error, KERF_ERROR_NOT_FOUND, "It has no folder %s.", subfolder);
    source->shelf = shelf_new(call, source->top);
    shelf_own(source->shelf, source->top);
    shelf_scan(source->shelf, real, SHELF_SOURCE, "source");
    const GPtrArray *faults = source->shelf->faults;
    return source->shelf->skills->len > 0 ||
           kerf_fail(error, KERF_ERROR_NOT_FOUND, "It has no skill. %s",
                     faults->len > 0 ? (const char *)faults->pdata[0]
                                     : "A skill is a folder with a " SKILL_FILE ".");
}

Source *
source_open(KerfCall *call, const char *workspace, const char *written, GError **error)
{
    if (strlen(written) > ADDRESS_BYTES) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "An address has at most %d bytes.", ADDRESS_BYTES);
        return NULL;
    }
    g_autofree char *path = reader_place(workspace, written);
    g_auto(Address) address = reader_kind(call, path, TRUE) != READER_NONE
                                  ? (Address){ g_strdup(written), NULL, g_strdup("") }
                                  : read_address(written);
    g_autoptr(Source) source = g_new0(Source, 1);
    source->top = obtain(call, source, workspace, &address, error);
    if (source->top != NULL && search(call, source, address.subfolder, error))
        return g_steal_pointer(&source);
    g_prefix_error(error, "Cannot use %s. ", written);
    return NULL;
}

void
source_free(Source *source)
{
    if (source->scratch != NULL)
        kerf_remove_tree(source->scratch);
    g_clear_pointer(&source->shelf, shelf_free);
    g_free(source->scratch);
    g_free(source->top);
    g_free(source);
}
