/* sources.h: the source files below a path, and work on them on all cores. */
#pragma once

#include "syntax/grammar.h"

#include <kerf/tool.h>

enum { SYNTAX_MAX_SOURCE_BYTES = 8 << 20 };

typedef struct {
    char *path;     /* for the host and the model: relative if inside. May be any bytes */
    char *absolute; /* without links */
    KerfGrammar *grammar;
    gint64 size;
    gboolean remote;
    const cJSON *gathered; /* of a remote one, for as long as it may be read */
} SyntaxSource;

/* Each member may be NULL. */
typedef struct {
    const char *kind;          /* a query that a file's grammar must have, such as "tags" */
    KerfGrammar *grammar;      /* only its files. A file that `path` names is taken to be one */
    const char *const *needed; /* texts that a file must all hold */
} SyntaxFilter;

/* SyntaxSource, sorted by path: the file at `path`, or those that grep would search below it.
 * `path` passes the permission gate. Below it, files that would need a question are left out. */
GPtrArray *syntax_sources_list(KerfCall *call, const char *path, const SyntaxFilter *filter,
                               GError **error);

/* All its bytes, from any thread, but for a remote one only in a SyntaxSourceFunc. Fails past
 * SYNTAX_MAX_SOURCE_BYTES. */
GString *syntax_source_read(const SyntaxSource *source, GError **error);

/* Runs on several threads at once, so it may not use the call. `cancelled` is as in parse.h. */
typedef void (*SyntaxSourceFunc)(const SyntaxSource *source, guint index, const gint *cancelled,
                                 gpointer data);

/* Runs `func` once for each of `sources`, and waits. Fails only if the call is cancelled. */
gboolean syntax_sources_each(KerfCall *call, const GPtrArray *sources, SyntaxSourceFunc func,
                             gpointer data, GError **error);
