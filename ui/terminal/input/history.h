/* history.h: earlier prompts. Any number of kerfs share two files in the state folder, which are
 * only appended to and renamed, so none waits for another or loses its lines. */
#pragma once

#include <glib.h>

/* `folder` is where it was typed. A text over 64 KB is passed over. */
gboolean kerf_prompts_save(const char *text, const char *folder, GError **error);

/* Without repeats: `own`, then those typed in `folder`, then the rest; each part newest first.
 * `own` is oldest first. What is damaged is left out. */
GPtrArray *kerf_prompts_load(const GPtrArray *own, const char *folder);
