#include "session/queries.h"

#include "base/error.h"
#include "session/query.h"

static cJSON *
dispatch(const KerfQuery *query, GError **error)
{
    const char *type = kerf_json_get_string(query->members, "type", "");
    const KerfQueryKind *const parts[] = { kerf_queries_sessions,   kerf_queries_files,
                                           kerf_queries_review,     kerf_queries_past,
                                           kerf_queries_access,     kerf_queries_context,
                                           kerf_queries_models,     kerf_queries_keys,
                                           kerf_queries_extensions, kerf_controls };
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        for (const KerfQueryKind *kind = parts[i]; kind->type != NULL; kind++) {
            if (strcmp(type, kind->type) == 0)
                return kind->run(query, error);
        }
    }
    kerf_fail(error, KERF_ERROR_INVALID, "There is no command \"%s\".", type);
    return NULL;
}

gboolean
kerf_query_is_control(const char *type)
{
    const KerfQueryKind *kind = kerf_controls;
    while (kind->type != NULL && strcmp(type, kind->type) != 0)
        kind++;
    return kind->type != NULL;
}

cJSON *
kerf_query_answer(KerfParts *parts, const cJSON *query, GCancellable *cancellable)
{
    g_autoptr(GError) error = NULL;
    cJSON *result = dispatch(&(KerfQuery){ parts, query, cancellable }, &error);
    return kerf_json_typed("reply", "id", kerf_json_copy(kerf_json_get(query, "id")), "result",
                           result, "error", error != NULL ? kerf_json_error(error) : NULL, NULL);
}
