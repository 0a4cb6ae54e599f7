/* queries_context.c: what fills the model's window. */
#include "agent/window.h"
#include "session/query.h"

static cJSON *
context(const KerfQuery *query, GError **error G_GNUC_UNUSED)
{
    return kerf_window_describe(&query->parts->agent);
}

const KerfQueryKind kerf_queries_context[] = {
    { "context", context },
    { 0 },
};
