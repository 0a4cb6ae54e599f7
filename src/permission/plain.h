/* plain.h: knows the commands that only read, such as ls and git log. */
#pragma once

#include "permission/script.h"

gboolean kerf_plain_words(char *const *words);

/* Whether they name no file either, as `tail -5` does, and so are harmless with no sandbox. */
gboolean kerf_plain_filter(char *const *words);

/* Whether all of `text` only reads. */
gboolean kerf_plain_text(const char *text);
