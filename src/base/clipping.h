/* clipping.h: keeps the head and tail of text that may never end, in bounded memory. */
#pragma once

#include <glib.h>

typedef struct KerfClipping KerfClipping;

/* Keeps up to `half` bytes at each end. */
KerfClipping *kerf_clipping_new(gsize half);
void kerf_clipping_free(KerfClipping *clipping);

/* `text` is valid UTF-8. */
void kerf_clipping_add(KerfClipping *clipping, const char *text, gsize length);

/* Valid UTF-8, with a line in the middle that says how much was left out, if any was. */
char *kerf_clipping_text(const KerfClipping *clipping);

/* The last `limit` bytes or fewer of valid UTF-8, from the start of a line if there is one. */
const char *kerf_clipping_tail_of(const GString *text, gsize limit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfClipping, kerf_clipping_free)
