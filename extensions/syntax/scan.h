/* scan.h: what ast_search and code_rewrite share: a call's pattern, run over its files. */
#pragma once

#include "match.h"
#include "sources.h"

#include "base/json.h"

typedef struct {
    const SyntaxSource *source;
    GString *text;  /* NULL before and after its turn */
    gsize line;     /* of the piece being searched, from 1 */
    char *fault;    /* why matches may be missing, or NULL */
    gint64 count;   /* this and the rest are the tool's to fill */
    cJSON *matches; /* an array */
    GString *rewritten;
    gsize copied; /* how much of `text` that stands for */
    cJSON *change;
} SyntaxScanned;

typedef struct {
    SyntaxPattern *pattern;
    GPtrArray *sources;
    SyntaxScanned *files; /* one for each source */
} SyntaxScan;

/* These run on several threads, but on one for each file. `finish` may be NULL. */
typedef struct {
    void (*match)(SyntaxScanned *file, const SyntaxMatch *match, gconstpointer data);
    void (*finish)(SyntaxScanned *file);
    gconstpointer data;
} SyntaxVisitor;

extern const KerfTool syntax_tool_search, syntax_tool_rewrite;

/* From the call's `pattern` and `language`. */
SyntaxScan *syntax_scan_new(KerfCall *call, GError **error);
void syntax_scan_free(SyntaxScan *scan);

/* Over the call's `path`. */
gboolean syntax_scan_run(SyntaxScan *scan, KerfCall *call, const SyntaxVisitor *visitor,
                         GError **error);

/* Bytes as a JSON text for the model, cut if they are long. */
cJSON *syntax_scan_quote(const char *bytes, gsize length);

/* Adds {path, line, start, end, text} to the file's matches, and returns it. */
cJSON *syntax_scan_add(SyntaxScanned *file, const SyntaxMatch *match, SyntaxSpan span);

typedef void (*SyntaxRowFunc)(GString *out, const cJSON *match);

/* The tool's text: `lead` and the totals, a row for the first `limit` matches, and what was not
 * searched. Also sets the call's summary and data. */
char *syntax_scan_report(const SyntaxScan *scan, KerfCall *call, const char *lead, gint64 limit,
                         SyntaxRowFunc append_row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SyntaxScan, syntax_scan_free)
