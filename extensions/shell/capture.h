/* capture.h: keeps the head and tail of text that may never end, in bounded memory. */
#pragma once

#include <glib.h>

typedef struct Capture Capture;

/* Keeps up to `half` bytes at each end. */
Capture *capture_new(gsize half);
void capture_free(Capture *capture);

/* `text` is valid UTF-8. */
void capture_add(Capture *capture, const char *text, gsize length);

/* Valid UTF-8, with a line in the middle that says how much was left out, if any was. */
char *capture_text(const Capture *capture);

/* The last `limit` bytes or fewer of valid UTF-8, from the start of a line if there is one. */
const char *capture_tail_of(const GString *text, gsize limit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, capture_free)
