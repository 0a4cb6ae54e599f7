/* files.h: the workspace's files, as far as a server may be shown them. Paths are relative to the
 * workspace if they are inside it. */
#pragma once

#include "server.h"
#include "text.h"

cJSON *lsp_uri(const LspServer *server, const char *path);

/* NULL unless `uri` names a file. */
char *lsp_uri_path(const LspServer *server, const char *uri);

/* The result of fs.stat, unless the path is outside the workspace, secret or protected. */
cJSON *lsp_file_admit(KerfCall *call, const char *path, GError **error);

/* The text of a file that was admitted. */
LspText *lsp_file_read(LspUse *use, const cJSON *admitted, GError **error);

/* The server's files that git does not ignore, or NULL if they cannot be listed in time. With a
 * `word`, those that hold it; with `whole`, as a whole word in this letter case. */
GStrv lsp_files_list(LspUse *use, const char *word, gboolean whole);

/* A text that differs once the file has changed. */
char *lsp_file_stamp(KerfCall *call, const LspServer *server, const char *path);

/* Tells the server of the listed files that are new, changed or gone since the last time. */
void lsp_files_announce(LspUse *use);

/* Whether the file was among them, and is still as it was then. */
gboolean lsp_file_is_announced(const LspUse *use, const char *path);
