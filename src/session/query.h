/* query.h: the table of queries, in parts. Each ends with a NULL type. */
#pragma once

#include "session/parts.h"

typedef struct {
    KerfParts *parts;
    const cJSON *members;
    GCancellable *cancellable; /* cancelled when it is aborted, or the session closes */
} KerfQuery;

typedef struct {
    const char *type;
    cJSON *(*run)(const KerfQuery *query, GError **error);
} KerfQueryKind;

extern const KerfQueryKind kerf_queries_sessions[];
extern const KerfQueryKind kerf_queries_files[];
extern const KerfQueryKind kerf_queries_review[];
extern const KerfQueryKind kerf_queries_past[];
extern const KerfQueryKind kerf_queries_access[];
extern const KerfQueryKind kerf_queries_keys[];
extern const KerfQueryKind kerf_queries_context[];
extern const KerfQueryKind kerf_queries_models[];
extern const KerfQueryKind kerf_queries_extensions[];

/* These run in the order that they were sent, and must be quick. */
extern const KerfQueryKind kerf_controls[];
