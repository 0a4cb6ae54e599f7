/* report.h: tells kerf which step of the set-up failed. */
#pragma once

/* Reports "cannot STEP: REASON", with the reason from errno, and exits. */
_Noreturn void fail(const char *step, ...) __attribute__((format(printf, 1, 2)));

/* Returns `result` unless it is negative. */
int must(long result, const char *step);
