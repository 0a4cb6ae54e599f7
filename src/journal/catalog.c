#include "journal/catalog.h"

#include "base/error.h"
#include "base/fd.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { MAX_HEADER = 256 * 1024 };

typedef struct {
    char *id;
    gint64 modified; /* nanoseconds */
} Entry;

static void
clear_entry(gpointer entry)
{
    g_free(((Entry *)entry)->id);
}

static int
newest_first(gconstpointer a, gconstpointer b)
{
    const Entry *left = a, *right = b;
    return (left->modified < right->modified) - (left->modified > right->modified);
}

static GArray *
scan(int sessions)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, clear_entry);
    DIR *folder = sessions >= 0 ? fdopendir(fcntl(sessions, F_DUPFD_CLOEXEC, 0)) : NULL;
    if (folder == NULL)
        return entries;

    for (const struct dirent *file; (file = readdir(folder)) != NULL;) {
        struct stat status;
        if (!g_str_has_suffix(file->d_name, KERF_JOURNAL_SUFFIX) || file->d_name[0] == '.' ||
            fstatat(sessions, file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode) || status.st_size == 0)
            continue;
        Entry entry = { g_strndup(file->d_name, strlen(file->d_name) - strlen(KERF_JOURNAL_SUFFIX)),
                        status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec };
        g_array_append_val(entries, entry);
    }
    closedir(folder);
    g_array_sort(entries, newest_first);
    return entries;
}

static cJSON *
read_title(int sessions, const char *id)
{
    g_autofree char *name = g_strconcat(id, KERF_JOURNAL_SUFFIX, NULL);
    g_auto(KerfFd) fd = openat(sessions, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    g_autofree char *start = g_malloc(MAX_HEADER);
    gssize length = read(fd, start, MAX_HEADER);
    const char *end = length > 0 ? memchr(start, '\n', length) : NULL;
    g_autoptr(cJSON) header = end != NULL ? kerf_json_parse(start, end - start, NULL) : NULL;
    return kerf_json_string(kerf_json_get_string(header, "title", ""));
}

cJSON *
kerf_catalog_list(const char *root, gint64 limit)
{
    g_auto(KerfFd) sessions = kerf_fd_open_private(root, KERF_JOURNAL_FOLDER, FALSE);
    g_autoptr(GArray) entries = scan(sessions);
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < entries->len && i < limit; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        cJSON_AddItemToArray(list,
                             kerf_json_object("id", kerf_json_string(entry->id), "title",
                                              read_title(sessions, entry->id), "modified",
                                              kerf_json_int(entry->modified / 1000000000), NULL));
    }
    return list;
}

char *
kerf_catalog_find(const char *root, const char *prefix, GError **error)
{
    g_auto(KerfFd) sessions = kerf_fd_open_private(root, KERF_JOURNAL_FOLDER, FALSE);
    g_autoptr(GArray) entries = scan(sessions);
    const char *found = NULL;
    guint matches = 0;
    for (guint i = 0; i < entries->len; i++) {
        const char *id = g_array_index(entries, Entry, i).id;
        if (prefix == NULL || strcmp(id, prefix) == 0)
            return g_strdup(id);
        if (g_ascii_strncasecmp(id, prefix, strlen(prefix)) == 0) {
            found = id;
            matches++;
        }
    }

    if (matches == 1)
        return g_strdup(found);
    if (prefix == NULL)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no session to continue in %s.", root);
    else if (matches == 0)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no session \"%s\" in %s.", prefix, root);
    else
        kerf_fail(error, KERF_ERROR_INVALID, "%u sessions start with \"%s\". Give more of the id.",
                  matches, prefix);
    return NULL;
}
