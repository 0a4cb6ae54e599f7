/* markdown_files.h: reads a folder of Markdown files that people write for kerf. */
#pragma once

#include "workspace/workspace.h"

/* The names that end in .md, in any letter case, sorted. Empty if there is no such folder. */
GStrv kerf_markdown_file_list(KerfWorkspace *workspace, const char *folder);

/* `name` without that ending. */
char *kerf_markdown_file_stem(const char *name);

/* Valid UTF-8 with no BOM and no \r. A link may not lead out of `fence`, unless that is NULL. The
 * error does not name the file. */
char *kerf_markdown_file_read(KerfWorkspace *workspace, const char *path, const char *fence,
                              gsize most_bytes, GError **error);
