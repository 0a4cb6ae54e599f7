/* symbols_index.h: the outlines of the workspace's files, kept for the session. */
#pragma once

#include "symbols.h"

#include <kerf/tool.h>

/* Larger files are mostly generated, and would take most of the time. */
enum { SYNTAX_MAX_INDEXED_BYTES = 1 << 20 };

typedef struct {
    char *path;
    SyntaxOutline *outline;
    guint8 digest[16]; /* of the text. A file's time and size can stay the same through a change */
} SyntaxIndexed;

typedef struct {
    guint parsed;  /* new or changed since an earlier call */
    guint skipped; /* too large, or unreadable */
} SyntaxIndexCounts;

/* The SyntaxIndexed files at or below `path`, sorted by path. */
GPtrArray *syntax_index(KerfCall *call, const char *path, SyntaxIndexCounts *counts,
                        GError **error);

/* A file's text. It asks nobody, so it fails for one that is secret or outside the workspace. */
GString *syntax_read_unasked(KerfCall *call, const char *path, GError **error);
