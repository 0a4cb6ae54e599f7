/* app.h: what all views share: the live sessions, the stack of views, and when to draw. */
#pragma once

#include "terminal/chat.h"
#include "terminal/options.h"

typedef struct KerfApp KerfApp;
typedef struct KerfView KerfView;
typedef struct KerfSlashCommand KerfSlashCommand;

typedef struct {
    void (*draw)(KerfView *view, KerfRect screen);
    /* Only the top view gets input. What it returns FALSE for may be a KERF_SCOPE_GLOBAL action,
     * and both Esc and Ctrl+C then close it. */
    gboolean (*input)(KerfView *view, const KerfInput *input);
    /* Frees what the kind added. May be NULL. */
    void (*clear)(KerfView *view);
    /* It covers only a part of the screen, so the view beneath it is drawn first. */
    gboolean overlay;
} KerfViewOps;

/* Each kind of view, in panes/, starts with this. */
struct KerfView {
    const KerfViewOps *ops;
    KerfApp *app;
};

struct KerfApp {
    const KerfTerminalOptions *options;
    const KerfSlashCommand *commands; /* kerf's own; they end with a NULL name */
    void (*react)(KerfApp *app);      /* to each batch of events */
    GMainLoop *loop;
    int status;
    GPtrArray *farewells; /* lines for the shell, once the screen is gone */

    GPtrArray *chats, *closed_chats;
    KerfChat *chat; /* the one on the screen */
    gboolean focused;
    const char
        *first_command; /* one of kerf's own from the command line, until the session opens */

    GPtrArray *views, *closed_views;
    GSource *frame;
    gint64 drawn_at;
    char *flash;
    gint64 flash_ends_at;
    KerfRect activity_row; /* where that is shown; an overlay may take it for a line of its own */
};

/* `commands` and `react` open views and chats, so they are handed in from above. */
KerfApp *kerf_app_new(const KerfTerminalOptions *options, const KerfSlashCommand *commands,
                      void (*react)(KerfApp *app));
void kerf_app_free(KerfApp *app);
void kerf_app_quit(KerfApp *app, int status);

/* Opens a session and shows it. `changes` (taken; may be NULL) are members to set in the options
 * that kerf started with, less their `resume`. */
KerfChat *kerf_app_open_chat(KerfApp *app, cJSON *changes);

void kerf_app_show_chat(KerfApp *app, KerfChat *chat);

/* Another one must be on the screen. It is freed before the next frame. */
void kerf_app_close_chat(KerfApp *app, KerfChat *chat);

/* Makes a zeroed view of `size` bytes, on top of the others. */
gpointer kerf_view_open(KerfApp *app, const KerfViewOps *ops, gsize size);

/* It is freed before the next frame, so a view may close itself. */
void kerf_view_close(KerfView *view);

void kerf_app_input(KerfApp *app, const KerfInput *input);

/* A frame follows all input and all events by itself. Other changes ask for one. */
void kerf_app_draw(KerfApp *app);
void kerf_app_draw_soon(KerfApp *app);

/* For what changes with time. Each frame forgets these, so ask while drawing. */
void kerf_app_draw_at(KerfApp *app, gint64 monotonic_time);

/* Shows a short answer to a key for a few seconds, or until the next key. */
void kerf_app_flash(KerfApp *app, const char *format, ...) G_GNUC_PRINTF(2, 3);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfApp, kerf_app_free)
