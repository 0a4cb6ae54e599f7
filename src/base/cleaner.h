/* cleaner.h: turns a program's raw output into the text that a terminal would be left showing.
 * Control codes are dropped, overwritten text is resolved, and the result is valid UTF-8. */
#pragma once

#include <glib.h>

/* A longer line is given out in pieces, and \r goes back only to the start of the last. */
enum { KERF_CLEANER_LINE_CHARACTERS = 4096 };

typedef struct KerfCleaner KerfCleaner;

KerfCleaner *kerf_cleaner_new(void);
void kerf_cleaner_free(KerfCleaner *cleaner);

/* Appends the text that can no longer change to `out`. Input may be cut anywhere. */
void kerf_cleaner_feed(KerfCleaner *cleaner, const char *bytes, gsize length, GString *out);

/* Appends the unfinished line as it stands. */
void kerf_cleaner_peek(const KerfCleaner *cleaner, GString *out);

/* Appends whatever is held back. For the end of the input. */
void kerf_cleaner_finish(KerfCleaner *cleaner, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfCleaner, kerf_cleaner_free)
