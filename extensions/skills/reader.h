/* reader.h: reads skills' files. They are mostly outside the workspace, where the file services
 * would ask about each, so this reads the disk and asks kerf only what is secret.
 *
 * Skills may be on two machines at once, so here the paths of a remote workspace are marked, by a
 * start that no real path can have. Services, the model and the user get them bare. */
#pragma once

#include <kerf/tool.h>

typedef struct {
    KerfCall *call;
    /* The real paths of the user's folders of skills that kerf hides as a whole, such as that in
     * ~/.claude. Within them only a file's own name makes it secret. */
    GPtrArray *own;
} Reader;

typedef enum { READER_NONE, READER_FILE, READER_FOLDER, READER_LINK, READER_OTHER } ReaderKind;

typedef struct {
    char *name;
    ReaderKind kind; /* a link is not followed */
} ReaderEntry;

/* The root of the workspace that session.info describes. */
char *reader_workspace(const cJSON *info);

gboolean reader_is_remote(const char *path);
const char *reader_bare(const char *path);

/* What the user means by `written`: it is this machine's unless it is relative or in `workspace`.
 */
char *reader_place(const char *workspace, const char *written);

/* With links resolved. The error says why there is no such path. */
char *reader_resolve(KerfCall *call, const char *path, GError **error);

ReaderKind reader_kind(KerfCall *call, const char *path, gboolean follow);
gboolean reader_is_program(KerfCall *call, const char *real);

/* ReaderEntry, sorted by name. NULL if the folder cannot be read. */
GArray *reader_entries(KerfCall *call, const char *real);

/* Whether kerf withholds `path` from tools and commands. */
gboolean reader_is_withheld(KerfCall *call, const char *path);

/* `real` has no links. */
gboolean reader_is_secret(const Reader *reader, const char *real);

/* Of a regular file that is not secret. A NUL follows the bytes. Errors do not name the file. */
GBytes *reader_bytes(const Reader *reader, const char *real, gsize most, GError **error);
char *reader_text(const Reader *reader, const char *real, GError **error);

/* The relative paths of all that is in `folder` and is no folder, without .git. A link to a folder
 * is not followed. Stops after `most` entries, and then sets `*cut`. */
GPtrArray *reader_list(KerfCall *call, const char *folder, guint most, gboolean *cut);

/* `file` within `folder`, going by its spelling alone. */
char *reader_path_in(const char *folder, const char *file, GError **error);
