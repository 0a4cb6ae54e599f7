#include "agent/role.h"

#include "base/error.h"

gboolean
kerf_agent_require_own(const KerfServiceRequest *request, GError **error)
{
    const KerfAuthor *author = request->caller->ticket->author;
    return author == NULL || author->agent->role == NULL ||
           kerf_fail(error, KERF_ERROR_DENIED, "A subagent cannot do that.");
}
