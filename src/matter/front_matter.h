/* front_matter.h: the YAML between two lines of "---" at the top of a Markdown file. */
#pragma once

#include "base/json.h"

/* Its entries, by their names in lower case, each a string or an array of strings. `*body` is set
 * to the text after it. `text` has no BOM and no \r. */
cJSON *kerf_front_matter_read(const char *text, const char **body, GError **error);

/* Bytes without a NUL as such text, and valid UTF-8. */
char *kerf_markdown_file_clean(const char *bytes);
