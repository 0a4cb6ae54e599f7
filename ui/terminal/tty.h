/* tty.h: takes the terminal over and gives it back, whichever way the process ends. */
#pragma once

#include "terminal/decoder.h"

/* All are called on the main loop. */
typedef struct {
    KerfInputFunc input;
    void (*stale)(gpointer user_data); /* draw now: input was read, or the screen was lost */
    void (*ended)(int signal, gpointer user_data); /* told to end, or the terminal is gone */
    gpointer user_data;
} KerfTtyHandlers;

/* Sets the locale, so call it before other threads run. */
gboolean kerf_tty_open(const KerfTtyHandlers *handlers, GError **error);
void kerf_tty_close(void);

/* Lends the terminal, as it was found, to another program such as an editor. Until it is resumed,
 * no input is read and nothing may be drawn, but the main loop may run. */
void kerf_tty_suspend(void);
void kerf_tty_resume(void);
gboolean kerf_tty_is_active(void);

/* Stops the job, and returns when the shell continues it. */
void kerf_tty_stop(void);

/* Takes the window's size afresh, and has the next frame sent whole. */
void kerf_tty_refresh(void);

/* While the mouse is captured the wheel is input, and most terminals select text only with Shift.
 */
void kerf_tty_set_mouse(gboolean captured);

/* For what ncurses has no call for, such as the clipboard. The caller makes `codes` safe. */
void kerf_tty_send(const char *codes);

/* Asks for the terminal's background, if the theme has a use for it. A frame follows the answer. */
void kerf_tty_ask_backdrop(void);
