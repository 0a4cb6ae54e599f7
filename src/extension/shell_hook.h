/* shell_hook.h: runs a command from the setting `hooks`, and reads what it did as a hook's answer.
 */
#pragma once

#include "permission/gate.h"

/* `event` has its name in `event`. `ticket` is that of the call or turn that it is about. NULL if
 * there was nothing for it to do. */
cJSON *kerf_shell_hook_run(KerfGate *gate, const KerfTicket *ticket, const char *command,
                           const cJSON *event);
