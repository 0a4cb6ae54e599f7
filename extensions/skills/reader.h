/* reader.h: reads skills' files. They are mostly outside the workspace, where the file services
 * would ask about each, so this reads the disk and asks kerf only what is secret. */
#pragma once

#include <kerf/tool.h>

typedef struct {
    KerfCall *call;
    /* The real paths of the user's folders of skills that kerf hides as a whole, such as that in
     * ~/.claude. Within them only a file's own name makes it secret. */
    GPtrArray *own;
} Reader;

/* With links resolved. The error says why there is no such path. */
char *reader_resolve(const char *path, GError **error);

/* Whether kerf withholds `path` from tools and commands. */
gboolean reader_is_withheld(KerfCall *call, const char *path);

/* `real` has no links. */
gboolean reader_is_secret(const Reader *reader, const char *real);

/* Of a regular file that is not secret. A NUL follows the bytes. Errors do not name the file. */
GBytes *reader_bytes(const Reader *reader, const char *real, gsize most, GError **error);
char *reader_text(const Reader *reader, const char *real, GError **error);

/* The relative paths of all that is in `folder` and is no folder, without .git. A link to a folder
 * is not followed. Stops after `most` entries, and then sets `*cut`. */
GPtrArray *reader_list(const char *folder, guint most, gboolean *cut);

/* `file` within `folder`, going by its spelling alone. */
char *reader_path_in(const char *folder, const char *file, GError **error);
