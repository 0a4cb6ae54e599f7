#include "shelf.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/text.h"
#include "contents.h"
#include "matter/front_matter.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER ".agents/memory"
#define CONTENTS "MEMORY.md"
#define ARCHIVE "archive"
#define DRAFT ".draft" /* one name will do, under the lock */

static int
is_memory(const struct dirent *file)
{
    const char *dot = strrchr(file->d_name, '.');
    return dot != NULL && *file->d_name != '.' && g_ascii_strcasecmp(dot, ".md") == 0 &&
           g_ascii_strcasecmp(file->d_name, CONTENTS) != 0;
}

static GPtrArray *
list(int folder)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autofree struct dirent **found = NULL;
    for (int i = folder >= 0 ? scandirat(folder, ".", &found, is_memory, NULL) : 0; i-- > 0;) {
        g_ptr_array_add(files, g_strdup(found[i]->d_name));
        free(found[i]);
    }
    g_ptr_array_sort(files, kerf_text_compare);
    return files;
}

static char *
read_text(int folder, const char *file, GError **error)
{
    g_auto(KerfFd) fd = openat(folder, file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    g_autofree char *bytes = g_malloc(ENTRY_BYTES + 1);
    gssize length = fd >= 0 ? read(fd, bytes, ENTRY_BYTES + 1) : -1;
    if (length < 0 && errno == ELOOP) {
        kerf_fail(error, KERF_ERROR_DENIED, "It is a link, and none is followed.");
    } else if (length < 0) {
        kerf_fail_errno(error, "It cannot be read");
    } else if (length > ENTRY_BYTES) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "It is over %d KB.", ENTRY_BYTES / 1024);
    } else if (memchr(bytes, '\0', length) != NULL) {
        kerf_fail(error, KERF_ERROR_INVALID, "It is not UTF-8 text.");
    } else {
        bytes[length] = '\0';
        return kerf_markdown_file_clean(bytes);
    }
    return NULL;
}

/* `fact` is one of fs.stat. Rules speak of the workspace, so a worktree asks about its own path. */
static gboolean
is_ruled(const Shelf *shelf, const char *file, const char *fact)
{
    if (shelf->root == NULL)
        return FALSE;
    g_autoptr(cJSON) info =
        kerf_call_request(shelf->call, "fs.stat",
                          kerf_json_object("path", kerf_json_printf(FOLDER "/%s", file), "follow",
                                           kerf_json_bool(FALSE), NULL),
                          NULL);
    return kerf_json_get_bool(info, fact, FALSE);
}

static char *
read_allowed(const Shelf *shelf, const char *file, GError **error)
{
    g_autofree char *text = read_text(shelf->fd, file, error);
    if (text == NULL || !is_ruled(shelf, file, "secret"))
        return g_steal_pointer(&text);
    kerf_fail(error, KERF_ERROR_DENIED, "A rule or secret_files keeps it from being read.");
    return NULL;
}

static void
complain(Shelf *shelf, const char *file, const char *problem)
{
    g_autofree char *path = g_build_filename(shelf->path, file, NULL);
    g_autofree char *shown = g_filename_display_name(path);
    g_ptr_array_add(shelf->problems, g_strdup_printf("%s: %s", shown, problem));
}

char *
shelf_id_of(const Shelf *shelf, const char *file)
{
    g_autofree char *stem = g_utf8_make_valid(file, strlen(file) - strlen(".md"));
    return g_strconcat(shelf->prefix, g_strdelimit(stem, " \t\r\n", '-'), NULL);
}

static void
load(Shelf *shelf, const char *file)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *id = shelf_id_of(shelf, file), *text = read_allowed(shelf, file, &error);
    Entry *entry = text != NULL ? entry_parse(text, id + strlen(shelf->prefix), &error) : NULL;
    const char *problem = error != NULL ? error->message : entry != NULL ? entry->slip : NULL;
    if (problem != NULL)
        complain(shelf, file, problem);
    if (entry == NULL)
        return;
    entry->id = g_steal_pointer(&id);
    entry->file = file;
    entry->shelf = shelf;
    g_ptr_array_add(shelf->entries, entry);
}

static int
by_importance(gconstpointer a, gconstpointer b)
{
    const Entry *left = *(Entry *const *)a, *right = *(Entry *const *)b;
    if (left->importance == right->importance)
        return strcmp(left->file, right->file);
    return left->importance < right->importance ? 1 : -1;
}

static int
open_folder(const Shelf *shelf, gboolean create)
{
    if (shelf->root != NULL)
        return create ? kerf_fd_open_shared(shelf->root, "memory")
                      : kerf_fd_open_private(shelf->root, "memory", FALSE);
    if (create && g_mkdir_with_parents(shelf->path, 0700) != 0)
        return -1;
    return open(shelf->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

Shelf *
shelf_open(KerfCall *call, const cJSON *info, gboolean users, gboolean create)
{
    const char *base = kerf_json_get_string(info, users ? "config" : "origin", "");
    Shelf *shelf = g_new(Shelf, 1);
    *shelf = (Shelf){ call,
                      users ? NULL : g_strdup(base),
                      g_build_filename(base, users ? "memory" : FOLDER, NULL),
                      users ? "user/" : "",
                      .entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free),
                      .problems = g_ptr_array_new_with_free_func(g_free) };
    shelf->fd = open_folder(shelf, create);
    int number = errno;
    if (shelf->fd >= 0)
        TEMP_FAILURE_RETRY(flock(shelf->fd, LOCK_EX));
    else if (create || g_file_test(shelf->path, G_FILE_TEST_EXISTS))
        complain(shelf, NULL,
                 number == ENOTDIR ? "It is not a folder, or is reached through a link."
                                   : g_strerror(number));
    shelf->files = list(shelf->fd);
    for (guint i = 0; i < MIN(shelf->files->len, SHELF_ENTRIES); i++)
        load(shelf, shelf->files->pdata[i]);
    if (shelf->files->len > SHELF_ENTRIES)
        complain(shelf, NULL, "Only its first 1,000 memories are read.");
    g_ptr_array_sort(shelf->entries, by_importance);
    return shelf;
}

void
shelf_unlock(Shelf *shelf)
{
    g_auto(KerfFd) fd = g_steal_fd(&shelf->fd);
}

void
shelf_free(Shelf *shelf)
{
    shelf_unlock(shelf);
    g_free(shelf->root);
    g_free(shelf->path);
    g_ptr_array_unref(shelf->files);
    g_ptr_array_unref(shelf->entries);
    g_ptr_array_unref(shelf->problems);
    g_free(shelf);
}

static gboolean
write_draft(const Shelf *shelf, const char *text)
{
    unlinkat(shelf->fd, DRAFT, 0);
    return kerf_fd_create(shelf->fd, DRAFT, text, strlen(text));
}

char *
shelf_contents(Shelf *shelf)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *old = shelf->fd >= 0 ? read_allowed(shelf, CONTENTS, &error) : NULL;
    char *text = contents_make(old != NULL ? old : "", shelf->entries);
    if (error != NULL && error->code != KERF_ERROR_NOT_FOUND)
        complain(shelf, CONTENTS, error->message);
    /* It is made afresh whenever it is needed, so a folder that is read-only does no harm. */
    else if (!g_str_equal(old != NULL ? old : "", text) &&
             !is_ruled(shelf, CONTENTS, "protected") && write_draft(shelf, text))
        renameat(shelf->fd, DRAFT, shelf->fd, CONTENTS);
    return text;
}

static int
open_archive(const Shelf *shelf)
{
    return openat(shelf->fd, ARCHIVE, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static gboolean
archive(const Shelf *shelf, const char *file)
{
    if (mkdirat(shelf->fd, ARCHIVE, 0700) != 0 && errno != EEXIST)
        return FALSE;
    g_auto(KerfFd) folder = open_archive(shelf);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%dT%H%M%S.%f-");
    g_autofree char *name = g_strconcat(stamp, file, NULL);
    return folder >= 0 &&
           (shelf->root == NULL || kerf_fd_create(folder, ".gitignore", "*\n", 2) ||
            errno == EEXIST) &&
           renameat(shelf->fd, file, folder, name) == 0;
}

static char *
free_name(const Shelf *shelf, const char *name)
{
    g_autofree char *slug = kerf_text_slug(name, "note");
    for (int number = g_str_equal(slug, "memory") ? 2 : 1;; number++) {
        g_autofree char *file =
            number > 1 ? g_strdup_printf("%s-%d.md", slug, number) : g_strconcat(slug, ".md", NULL);
        struct stat status;
        if (fstatat(shelf->fd, file, &status, AT_SYMLINK_NOFOLLOW) != 0)
            return g_steal_pointer(&file);
    }
}

gboolean
shelf_put(Shelf *shelf, const Entry *old, const char *name, const char *text, char **id,
          GError **error)
{
    if (shelf->fd < 0)
        return kerf_fail(error, KERF_ERROR_FAILED, "Cannot save in %s",
                         (const char *)shelf->problems->pdata[0]);
    if (old == NULL && shelf->files->len >= SHELF_ENTRIES)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "%s is full, with %d memories. Forget some.",
                         shelf->path, SHELF_ENTRIES);
    if (text != NULL && strlen(text) > ENTRY_BYTES)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "A memory holds at most %d KB.",
                         ENTRY_BYTES / 1024);
    char *file = old != NULL ? g_strdup(old->file) : free_name(shelf, name);
    g_ptr_array_add(shelf->files, file);
    if (is_ruled(shelf, file, "protected"))
        return kerf_fail(error, KERF_ERROR_DENIED, "A rule keeps " FOLDER "/%s from being changed.",
                         file);
    *id = shelf_id_of(shelf, file);
    if (old != NULL && g_strcmp0(old->text, text) == 0)
        return TRUE;
    if ((text != NULL && !write_draft(shelf, text)) || (old != NULL && !archive(shelf, file)) ||
        (text != NULL && renameat(shelf->fd, DRAFT, shelf->fd, file) != 0)) {
        kerf_fail_errno(error, "Cannot save in %s or its " ARCHIVE, shelf->path);
        unlinkat(shelf->fd, DRAFT, 0);
        return FALSE;
    }
    g_ptr_array_remove(shelf->entries, (gpointer)old);
    if (text != NULL)
        load(shelf, file);
    g_ptr_array_sort(shelf->entries, by_importance);
    g_free(shelf_contents(shelf));
    return TRUE;
}

GPtrArray *
shelf_archived(const Shelf *shelf)
{
    g_auto(KerfFd) folder = open_archive(shelf);
    GPtrArray *files = list(folder);
    for (guint i = files->len; i-- > 0;) {
        if (!g_regex_match_simple("^\\d{8}T\\d{6}\\.\\d{6}-.+\\.", files->pdata[i], G_REGEX_RAW, 0))
            g_ptr_array_remove_index(files, i);
    }
    return files;
}

char *
shelf_read_archived(const Shelf *shelf, const char *file, GError **error)
{
    g_auto(KerfFd) folder = open_archive(shelf);
    return read_text(folder, file, error);
}
