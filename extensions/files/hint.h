/* hint.h: shows a model what a file really says where its quotation missed. */
#pragma once

#include <glib.h>

/* A sentence and the numbered lines of `bytes` that are most like `quoted`. Takes linear time. */
char *files_hint(const char *bytes, gsize length, const char *quoted, gsize quoted_length);
