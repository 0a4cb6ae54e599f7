/* cleaner.h: turns a program's raw output into the text that a terminal would be left showing.
 * Control codes are dropped, overwritten text is resolved, and the result is valid UTF-8. */
#pragma once

#include <glib.h>

/* A longer line is given out in pieces, and \r goes back only to the start of the last. */
enum { CLEANER_LINE_CHARACTERS = 4096 };

typedef struct Cleaner Cleaner;

Cleaner *cleaner_new(void);
void cleaner_free(Cleaner *cleaner);

/* Appends the text that can no longer change to `out`. Input may be cut anywhere. */
void cleaner_feed(Cleaner *cleaner, const char *bytes, gsize length, GString *out);

/* Appends the unfinished line as it stands. */
void cleaner_peek(const Cleaner *cleaner, GString *out);

/* Appends whatever is held back. For the end of the input. */
void cleaner_finish(Cleaner *cleaner, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cleaner, cleaner_free)
