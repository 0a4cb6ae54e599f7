/* crash.h: leaves a mark in the state folder when a plugin's code crashes the process. */
#pragma once

#include <glib.h>

/* The path of the mark for this file as it is now, so that a rebuilt one gets another chance. It is
 * interned. */
const char *kerf_crash_mark_for(const char *library);

/* From now on this thread's crash leaves `mark`, or none for KERF_CRASH_OWN. Returns the mark
 * before, to be set again afterwards. */
const char *kerf_crash_blame(const char *mark);
#define KERF_CRASH_OWN ""

/* So does a crash on a thread that the library which holds `symbol` has started. */
void kerf_crash_watch(const void *symbol, const char *mark);
