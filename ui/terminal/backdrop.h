/* backdrop.h: asks the terminal for its background colour, and gives the answer to the styles. */
#pragma once

#include <glib.h>

/* What to send, or NULL if the theme has no use for the answer or one is on its way. */
const char *kerf_backdrop_ask(void);

/* A KerfSequenceFunc. */
void kerf_backdrop_take_reply(const char *bytes, gsize length, gpointer unused);

/* The milliseconds for which an answer may still come, or 0. */
int kerf_backdrop_patience(void);

/* Reads `fd` until no answer is to come, so that the next program does not take one for keys. */
void kerf_backdrop_settle(int fd);
