/* reader.h: turns a session file into records, whatever has happened to it. */
#pragma once

#include "base/json.h"

#define KERF_JOURNAL_SUFFIX ".jsonl"

typedef struct {
    int sessions; /* the open folder */
    const char *id;
    const char *const *types; /* of the records that are wanted; NULL for all */
    GPtrArray *records;       /* is added to */

    guint damaged, first_damaged; /* lines */
    gboolean torn;                /* the file ends in the middle of a line */
} KerfReading;

gboolean kerf_reader_read(KerfReading *reading, int fd, GError **error);
