/* permission.h: puts an approval to the editor. */
#pragma once

#include "acp/calls.h"

typedef struct AcpPermission AcpPermission;

/* Takes the `answer` command, which is a no if the editor has `cancelled`. It may end the request.
 */
typedef void AcpAnswerFunc(cJSON *answer, gboolean cancelled, gpointer data);

/* Beside the kinds of docs/session.md there is `plan`, which is answered like a `question`. */
AcpPermission *acp_permission_ask(AcpOutlet *outlet, AcpCalls *calls, const cJSON *approval,
                                  AcpAnswerFunc *answered, gpointer data);

/* Frees it, and withdraws it if it is still open. `*permission` may be NULL, and becomes so. */
void acp_permission_end(AcpPermission **permission, gboolean allowed);
