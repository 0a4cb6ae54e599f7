#include "journal/reader.h"

#include "base/error.h"
#include "journal/blobs.h"

#include <string.h>
#include <sys/stat.h>

#define TYPE_PREFIX "{\"type\":\""

enum { LARGEST_GB = 1 };

/* kerf writes the type first, so most lines that are not wanted need no parsing. */
static gboolean
is_plainly_unwanted(const KerfReading *reading, const char *line, const char *end)
{
    gsize prefix = strlen(TYPE_PREFIX);
    if (reading->types == NULL || (gsize)(end - line) < prefix ||
        memcmp(line, TYPE_PREFIX, prefix) != 0)
        return FALSE;
    const char *quote = memchr(line + prefix, '"', end - line - prefix);
    g_autofree char *type = g_strndup(line + prefix, quote != NULL ? quote - line - prefix : 0);
    return !g_strv_contains(reading->types, type);
}

/* Returns FALSE if the line is damaged. It may still have given a record. */
static gboolean
read_line(const KerfReading *reading, const char *line, const char *end)
{
    /* After a power cut a file can hold a run of NULs, with good records straight after it. */
    const char *nul = memrchr(line, '\0', end - line);
    if (nul != NULL)
        line = nul + 1;
    while (line < end && g_ascii_isspace(*line))
        line++;
    if (line == end || is_plainly_unwanted(reading, line, end))
        return nul == NULL;

    g_autoptr(cJSON) record = kerf_json_parse(line, end - line, NULL);
    const char *type = kerf_json_get_string(record, "type", NULL);
    if (type == NULL || (reading->types != NULL && !g_strv_contains(reading->types, type)))
        return type != NULL;
    gboolean whole = kerf_blobs_unpack(reading->sessions, reading->id, record);
    g_ptr_array_add(reading->records, g_steal_pointer(&record));
    return whole && nul == NULL;
}

gboolean
kerf_reader_read(KerfReading *reading, int fd, GError **error)
{
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_size > (gint64)LARGEST_GB << 30)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The file of session %s is over %d GB.",
                         reading->id, LARGEST_GB);
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, FALSE, error);
    if (file == NULL || g_mapped_file_get_length(file) == 0)
        return file != NULL;

    const char *at = g_mapped_file_get_contents(file), *end = at + g_mapped_file_get_length(file);
    for (guint number = 1; at < end; number++) {
        const char *newline = memchr(at, '\n', end - at);
        reading->torn = newline == NULL;
        if (!read_line(reading, at, newline != NULL ? newline : end) && reading->damaged++ == 0)
            reading->first_damaged = number;
        at = newline != NULL ? newline + 1 : end;
    }
    return TRUE;
}
