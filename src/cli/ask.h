/* ask.h: questions on the terminal, without the full screen. Ctrl+C ends kerf. */
#pragma once

#include "invocation.h"

/* A line from the controlling terminal, whatever standard input is. NULL if there is none, or at
 * Ctrl+D. */
char *kerf_ask_line(const char *prompt);

/* The same, without echo. */
char *kerf_ask_secret(const char *prompt);

/* TRUE with --yes. Says so if the answer is no, or if nobody can be asked. */
gboolean kerf_ask_consent(const KerfInvocation *invocation, const char *question);
