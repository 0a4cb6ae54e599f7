/* hints.h: small pieces of a row. */
#pragma once

#include "terminal/actions.h"
#include "terminal/line.h"

/* Longer than a stream rests between reads, so that its frames turn the spinner too. */
enum { KERF_SPINNER_MS = 125 };

/* Adds the first key of `action` and `label`, set apart from what is on the line. Adds nothing
 * if the user has left it without a key. */
void kerf_hint_add(KerfLine *line, KerfAction action, const char *label);

/* The same for two opposite actions, as in "↑↓ scroll" or "k/j scroll". */
void kerf_hint_add_pair(KerfLine *line, KerfAction back, KerfAction forth, const char *label);

/* The same for something that is not an action's key, such as a command. */
void kerf_hint_add_text(KerfLine *line, const char *key, const char *label);

/* A copy with the hints that fit in `width` whole. The first is kept, cut if it must be. */
KerfLine *kerf_hints_fit(const KerfLine *hints, int width);

/* Adds `path` with its folders dim, leaving out as many of them as it takes for the line to fit in
 * `width`. `style` is that of its last name. */
void kerf_hint_add_path(KerfLine *line, const char *path, KerfStyle style, int width);

/* The spinner as it is now. */
const char *kerf_hint_spinner(void);

/* "4s", "2m 05s". */
char *kerf_hint_duration(gint64 seconds);

/* "950", "1.2k", "82k", "1.5M". */
char *kerf_hint_amount(gint64 count);
