/* queries_files.c: queries about the workspace's files. */
#include "session/query.h"
#include "workspace/finder.h"

enum { DEFAULT_MATCHES = 50, MAX_MATCHES = 10000 };

static cJSON *
find_files(const KerfQuery *query, GError **error)
{
    gint64 limit = kerf_json_get_int(query->members, "limit", DEFAULT_MATCHES);
    return kerf_finder_find(query->parts->agent.workspace,
                            kerf_json_get_string(query->members, "pattern", ""),
                            CLAMP(limit, 0, MAX_MATCHES), query->cancellable, error);
}

const KerfQueryKind kerf_queries_files[] = {
    { "find_files", find_files },
    { NULL },
};
