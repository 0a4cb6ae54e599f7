#include "workspace/record.h"

#include "base/error.h"
#include "base/fd.h"
#include "workspace/content.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

enum { FORMAT = 1 };

/* cJSON would round a number of nanoseconds. */
static cJSON *
stamp_json(gint64 modified)
{
    return kerf_json_printf("%" G_GINT64_FORMAT, modified);
}

/* Its bytes are added to `contents`. */
static cJSON *
describe(const KerfImage *image, GPtrArray *contents)
{
    cJSON *saved = kerf_json_object("kind", kerf_json_string(kerf_kind_name(image->kind)), NULL);
    if (image->kind == KERF_KIND_NONE)
        return saved;
    kerf_json_set(saved, "mode", kerf_json_int(image->mode));
    kerf_json_set(saved, "size", kerf_json_int(kerf_image_size(image)));
    if (image->bytes != NULL) {
        g_autofree char *hash = kerf_image_hash(image);
        kerf_json_set(saved, "hash", kerf_json_string(hash));
        g_ptr_array_add(contents, image->bytes);
    }
    if (image->modified != 0)
        kerf_json_set(saved, "modified", stamp_json(image->modified));
    return saved;
}

static char *
held_path(const char *held, guint index)
{
    return g_strdup_printf("%s/%u", held, index);
}

/* A link will do where it can be made, since the original is about to be replaced. */
static gboolean
hold(const KerfChange *change, const char *held, guint index, GError **error)
{
    const char *source = change->before.file != NULL ? change->before.file : change->path;
    g_autofree char *path = held_path(held, index);
    if ((g_mkdir(held, 0700) == 0 || errno == EEXIST) && link(source, path) == 0)
        return TRUE;
    g_auto(KerfFd) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return (fd >= 0 && kerf_content_copy(source, fd)) ||
           kerf_fail_errno(error, "Cannot keep a copy of %s for undo", change->path);
}

static gboolean
write_file(const char *path, const GString *text, const GPtrArray *contents, GError **error)
{
    g_autofree char *unfinished = g_strconcat(path, ".new", NULL);
    g_auto(KerfFd) fd = open(unfinished, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    gboolean written = fd >= 0 && kerf_fd_write(fd, text->str, text->len);
    for (guint i = 0; written && i < contents->len; i++)
        written = kerf_fd_write(fd, g_bytes_get_data(contents->pdata[i], NULL),
                                g_bytes_get_size(contents->pdata[i]));
    if (written && g_rename(unfinished, path) == 0)
        return TRUE;
    kerf_fail_errno(error, "Cannot keep a copy for undo in %s", path);
    g_unlink(unfinished);
    return FALSE;
}

static void
append_line(GString *text, cJSON *value)
{
    g_autofree char *line = kerf_json_print(value);
    g_string_append_c(g_string_append(text, line), '\n');
    cJSON_Delete(value);
}

gboolean
kerf_record_write(const char *path, const char *held, const KerfChangeset *changeset,
                  const cJSON *label, GError **error)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    guint bulk = 0;
    for (guint i = 0; i < changes->len; i++)
        bulk += ((KerfChange *)changes->pdata[i])->bulk;
    cJSON *head = label != NULL ? kerf_json_copy(label) : cJSON_CreateObject();
    kerf_json_set(head, "format", kerf_json_int(FORMAT));
    kerf_json_set(head, "changes", kerf_json_int(changes->len - bulk));
    kerf_json_set(head, "bulk", kerf_json_int(bulk));
    g_autoptr(GString) text = g_string_new(NULL);
    append_line(text, head);

    g_autoptr(GPtrArray) contents = g_ptr_array_new();
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        if (change->before.kind == KERF_KIND_FILE && change->before.bytes == NULL &&
            !hold(change, held, i, error))
            return FALSE;
        /* A path is any bytes, and JSON is not. */
        g_autofree char *escaped = g_uri_escape_string(change->path, "/ ", TRUE);
        cJSON *entry = kerf_json_object("path", kerf_json_string(escaped), "bulk",
                                        change->bulk ? kerf_json_bool(TRUE) : NULL, NULL);
        kerf_json_set(entry, "before", describe(&change->before, contents));
        kerf_json_set(entry, "after", describe(&change->after, contents));
        append_line(text, entry);
    }
    g_string_append_c(text, '\n');
    return write_file(path, text, contents, error);
}

typedef struct {
    GBytes *file;
    const char *start, *line, *end;
    const char *content; /* of the next image that has some */
} Reader;

static void
clear_reader(Reader *reader)
{
    g_bytes_unref(reader->file);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, clear_reader)

/* NULL at the blank line, or at one that is damaged. */
static cJSON *
next_line(Reader *reader)
{
    const char *newline =
        reader->line < reader->end ? memchr(reader->line, '\n', reader->end - reader->line) : NULL;
    cJSON *value =
        newline != NULL ? kerf_json_parse(reader->line, newline - reader->line, NULL) : NULL;
    if (value != NULL)
        reader->line = newline + 1;
    return value;
}

static gpointer
fail_damaged(const char *path, GError **error)
{
    kerf_fail(error, KERF_ERROR_INVALID, "%s is damaged, or from a later kerf.", path);
    return NULL;
}

/* Returns the label. */
static cJSON *
open_reader(Reader *reader, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (file == NULL)
        return NULL;
    reader->file = g_mapped_file_get_bytes(file);
    gsize size;
    reader->start = reader->line = g_bytes_get_data(reader->file, &size);
    reader->end = size > 0 ? reader->start + size : NULL;
    g_autoptr(cJSON) label = next_line(reader);
    return kerf_json_get_int(label, "format", 0) == FORMAT ? g_steal_pointer(&label)
                                                           : fail_damaged(path, error);
}

cJSON *
kerf_record_read_label(const char *path, GError **error)
{
    g_auto(Reader) reader = { 0 };
    return open_reader(&reader, path, error);
}

static gboolean
read_image(Reader *reader, const cJSON *saved, KerfImage *image)
{
    image->kind = kerf_kind_from_name(kerf_json_get_string(saved, "kind", NULL));
    image->mode = kerf_json_get_int(saved, "mode", 0);
    image->size = kerf_json_get_int(saved, "size", 0);
    image->modified = g_ascii_strtoll(kerf_json_get_string(saved, "modified", ""), NULL, 10);
    const char *hash = kerf_json_get_string(saved, "hash", NULL);
    if (hash == NULL)
        return image->kind != KERF_KIND_LINK;
    if (image->size < 0 || image->size > reader->end - reader->content)
        return FALSE;
    /* A copy, since a sum of many records would otherwise keep as many files mapped. */
    image->bytes = g_bytes_new(reader->content, image->size);
    reader->content += image->size;
    g_autofree char *actual = kerf_image_hash(image);
    return strcmp(actual, hash) == 0;
}

static void
find_held(KerfImage *image, const char *held, guint index)
{
    g_autofree char *path = held_path(held, index);
    GStatBuf status;
    if (g_lstat(path, &status) == 0 && status.st_size == image->size &&
        status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec == image->modified)
        image->file = g_steal_pointer(&path);
}

KerfChangeset *
kerf_record_read(const char *path, const char *held, GError **error)
{
    g_auto(Reader) reader = { 0 };
    g_autoptr(cJSON) label = open_reader(&reader, path, error);
    if (label == NULL)
        return NULL;
    const char *blank = memmem(reader.start, reader.end - reader.start, "\n\n", 2);
    if (blank == NULL)
        return fail_damaged(path, error);
    reader.content = blank + 2;

    g_autoptr(KerfChangeset) changeset = kerf_changeset_new();
    for (guint index = 0; reader.line <= blank; index++) {
        g_autoptr(cJSON) entry = next_line(&reader);
        g_autofree char *file =
            g_uri_unescape_string(kerf_json_get_string(entry, "path", ""), NULL);
        if (file == NULL || *file != '/')
            return fail_damaged(path, error);
        KerfChange *change = kerf_changeset_add(changeset, file, &(KerfImage){ 0 });
        change->bulk = kerf_json_get_bool(entry, "bulk", FALSE);
        if (!read_image(&reader, kerf_json_get(entry, "before"), &change->before) ||
            !read_image(&reader, kerf_json_get(entry, "after"), &change->after))
            return fail_damaged(path, error);
        if (change->before.kind == KERF_KIND_FILE && change->before.bytes == NULL)
            find_held(&change->before, held, index);
    }
    return g_steal_pointer(&changeset);
}
