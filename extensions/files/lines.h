/* lines.h: a file's bytes as lines, whole or streamed. Does no I/O. */
#pragma once

#include <glib.h>

/* The largest file that can be changed. Reading and searching have no limit. */
enum { FILES_MAX_MEBIBYTES = 32, FILES_MAX_SIZE = FILES_MAX_MEBIBYTES << 20 };

/* Borrowed bytes. The line's ending follows `text` in memory. */
typedef struct {
    const char *text;
    guint length;
    guint ending; /* 2 for CRLF, 1 for LF, 0 for none */
} FilesLine;

#define FILES_LINE(lines, index) (&g_array_index(lines, FilesLine, index))

/* The line that starts at `at`. */
FilesLine files_line_at(const char *at, const char *end);

/* The last line is what follows the last ending, so it may be empty. */
GArray *files_lines_split(const char *bytes, gsize length);

gboolean files_line_equal(gconstpointer a, gconstpointer b);
guint files_line_hash(gconstpointer line);

/* The number of spaces and tabs that the line starts with. */
guint files_line_indent(const FilesLine *line);

/* Appends an ending of that length. */
void files_append_ending(GString *out, guint ending);

/* Appends a line for the model, cut to `max_characters`. `bytes` may be just the start of a line
 * of `full_length`. Returns whether it was cut. */
gboolean files_append_shown(GString *out, const char *bytes, gsize length, gsize full_length,
                            gsize max_characters);

/* Whether bytes that start a file are those of a binary. */
gboolean files_is_binary(const char *bytes, gsize length);

/* The model is shown a byte that is not UTF-8 as \xE9. This says which of those spellings stand
 * for a byte of one file: none if it is UTF-8, and none that it holds as text. */
typedef struct {
    gboolean is_byte[256];
} FilesSpelling;

void files_spelling_init(FilesSpelling *spelling, const char *bytes, gsize length);
void files_spelling_append(const FilesSpelling *spelling, GString *out, const char *text,
                           gsize length);

/* Gets the kept start of a record without its separator. Returns FALSE to stop. */
typedef gboolean (*FilesRecordFunc)(const char *bytes, gsize length, gsize full_length,
                                    gpointer data);

/* Cuts a stream into records, in bounded memory. The caller fills in the first four members. */
typedef struct {
    char separator;
    gsize max_kept;
    FilesRecordFunc on_record;
    gpointer data;

    GString *kept;
    gsize full_length;
} FilesSplitter;

/* Returns FALSE once `on_record` has. */
gboolean files_splitter_feed(FilesSplitter *splitter, const char *bytes, gsize length);

/* Delivers a last record that has no separator. */
void files_splitter_finish(FilesSplitter *splitter);
void files_splitter_clear(FilesSplitter *splitter);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FilesSplitter, files_splitter_clear)
