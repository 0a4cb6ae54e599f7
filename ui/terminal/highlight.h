/* highlight.h: syntax colours for a piece of text, worked out off the main thread. */
#pragma once

#include "terminal/style.h"

typedef struct KerfHighlight KerfHighlight;

/* Called on the main loop when new colours have come. A frame follows by itself. */
typedef void (*KerfHighlightFunc)(gpointer user_data);

/* `hint` is a fence's language or a file's name. Copies `text`. Until `ready` (which may be NULL)
 * is called, and for good if there is no such grammar, all of it is KERF_STYLE_TEXT. */
KerfHighlight *kerf_highlight_new(const char *hint, const char *text, gsize length,
                                  KerfHighlightFunc ready, gpointer user_data);

/* For text that has grown. The old colours stay until the new ones come. */
void kerf_highlight_update(KerfHighlight *highlight, const char *text, gsize length);

/* `ready` is not called afterwards. */
void kerf_highlight_free(KerfHighlight *highlight);

/* The role of the byte at `offset`. `run_end` is where another may start; G_MAXSIZE if none does.
 * `highlight` may be NULL. */
KerfStyle kerf_highlight_at(const KerfHighlight *highlight, gsize offset, gsize *run_end);

/* Sets how to ask for that frame. */
void kerf_highlight_set_redraw(KerfHighlightFunc redraw, gpointer user_data);
