/* console.h: standard input, output and error, without the full screen. What is printed as text
 * cannot control the terminal. */
#pragma once

#include "base/json.h"

/* A line on standard output, or on standard error. */
void kerf_console_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void kerf_console_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* On standard output, leaving the line open. */
void kerf_console_say_part(const char *text);

/* One line on standard output. */
void kerf_console_json(const cJSON *value);

/* As they are, to the descriptor `fd`. */
void kerf_console_bytes(int fd, const void *bytes, gsize length);

/* The errno of the first failure to write standard output, or 0. */
int kerf_console_fault(void);

/* Asks on standard error, and reads a line from standard input. */
gboolean kerf_console_confirm(const char *question);

/* Says what is wrong with the command line, and returns the exit status for that. */
int kerf_console_misuse(const char *problem);

/* Prints `error`, which may be NULL, and returns the exit status for a command that ends so. */
int kerf_console_outcome(const GError *error);

/* `words` joined with spaces, or all of standard input if they are just "-". That may be
 * `most_mb` megabytes. */
char *kerf_console_argument(char **words, int most_mb, GError **error);
