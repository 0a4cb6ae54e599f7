/* sign_in.h: the service that sends the user to a page in their browser, and waits for them. */
#pragma once

#include "agent/agent.h"

/* user.sign_in. Borrows `agent`. */
void kerf_sign_in_add_services(KerfAgent *agent);
