/* call_id.h: gives each tool call of a conversation an id of its own. */
#pragma once

#include <glib.h>

/* A set that owns its strings. */
GHashTable *kerf_call_ids_new(void);

/* Adds `wanted` to the set, or a made-up id if that is NULL, empty or taken. The same claims in the
 * same order give the same ids. The result is borrowed from the set. */
const char *kerf_call_ids_claim(GHashTable *taken, const char *wanted);
