#include "terminal/app.h"

#include "terminal/alarm.h"
#include "terminal/events.h"
#include "terminal/highlight.h"
#include "terminal/highlight_worker.h"
#include "terminal/preferences.h"
#include "terminal/tty.h"

enum { SHORTEST_FRAME = 16 * KERF_MS, COLOUR_WAIT = 16 * KERF_MS, FLASH_TIME = 4000 * KERF_MS };

static void
free_view(gpointer data)
{
    KerfView *view = data;
    if (view->ops->clear != NULL)
        view->ops->clear(view);
    g_free(view);
}

static void
on_frame(gpointer app)
{
    kerf_app_draw(app);
}

/* New code waits a moment for its colours, so that it is drawn once and does not flicker. */
static void
on_changed(gpointer app)
{
    if (kerf_highlight_is_busy())
        kerf_app_draw_at(app, g_get_monotonic_time() + COLOUR_WAIT);
    else
        kerf_app_draw_soon(app);
}

static void
on_events(gpointer data)
{
    KerfApp *app = data;
    app->react(app);
    kerf_transcript_prepare(app->chat->transcript);
    on_changed(app);
}

static void
on_broken_grammar(const char *message, gpointer data)
{
    KerfApp *app = data;
    kerf_chat_say(app->chat, KERF_MESSAGE_WARNING, message);
    kerf_app_draw_soon(app);
}

KerfApp *
kerf_app_new(const KerfTerminalOptions *options, const KerfSlashCommand *commands,
             void (*react)(KerfApp *app))
{
    KerfApp *app = g_new0(KerfApp, 1);
    kerf_preferences_open(options->settings, kerf_json_get(options->session, "flags"));
    app->options = options;
    app->commands = commands;
    app->react = react;
    app->loop = g_main_loop_new(NULL, FALSE);
    app->chats = g_ptr_array_new_with_free_func((GDestroyNotify)kerf_chat_free);
    app->closed_chats = g_ptr_array_new_with_free_func((GDestroyNotify)kerf_chat_free);
    app->focused = TRUE;
    app->farewells = g_ptr_array_new_with_free_func(g_free);
    app->views = g_ptr_array_new();
    app->closed_views = g_ptr_array_new_with_free_func(free_view);
    app->frame = kerf_alarm_new(on_frame, app);
    kerf_highlight_set_redraw(on_changed, app);
    kerf_highlight_set_warn(on_broken_grammar, app);
    return app;
}

static KerfView *
view_at(const KerfApp *app, guint index)
{
    return app->views->pdata[index];
}

void
kerf_app_free(KerfApp *app)
{
    while (app->views->len > 0)
        kerf_view_close(view_at(app, app->views->len - 1));
    g_ptr_array_unref(app->closed_views);
    g_ptr_array_unref(app->views);
    g_ptr_array_unref(app->closed_chats);
    g_ptr_array_unref(app->chats);
    kerf_link_wait_closed();
    kerf_alarm_free(app->frame);
    g_main_loop_unref(app->loop);
    kerf_highlight_set_redraw(NULL, NULL);
    kerf_highlight_set_warn(NULL, NULL);
    kerf_preferences_close();
    g_ptr_array_unref(app->farewells);
    g_free(app->flash);
    g_free(app);
}

void
kerf_app_quit(KerfApp *app, int status)
{
    app->status = status;
    g_main_loop_quit(app->loop);
}

/* A question that comes into view must be seen for a moment before a key can answer it. */
static void
disarm(KerfChat *chat)
{
    chat->approval.shown_at = 0;
    chat->approval.armed = FALSE;
}

void
kerf_app_show_chat(KerfApp *app, KerfChat *chat)
{
    /* Or they would run at some later event, long after they were typed. */
    if (app->chat != NULL && app->chat != chat)
        g_queue_clear_full(&app->chat->early_commands, g_free);
    app->chat = chat;
    chat->tally.unread = FALSE;
    disarm(chat);
    kerf_app_draw_soon(app);
}

KerfChat *
kerf_app_open_chat(KerfApp *app, cJSON *changes)
{
    g_autoptr(cJSON) options = kerf_json_copy(app->options->session);
    kerf_json_set(options, "resume", NULL);
    kerf_json_set(options, "interactive", kerf_json_bool(TRUE));
    KERF_JSON_FOREACH(change, changes)
        kerf_json_set(options, change->string, kerf_json_copy(change));
    cJSON_Delete(changes);

    KerfChat *chat = kerf_chat_new(options);
    chat->changed = on_events;
    chat->user_data = app;
    kerf_events_connect(chat, app->options->connect);
    g_ptr_array_add(app->chats, chat);
    kerf_app_show_chat(app, chat);
    return chat;
}

void
kerf_app_close_chat(KerfApp *app, KerfChat *chat)
{
    g_return_if_fail(chat != app->chat);
    guint index;
    if (g_ptr_array_find(app->chats, chat, &index))
        g_ptr_array_add(app->closed_chats, g_ptr_array_steal_index(app->chats, index));
}

gpointer
kerf_view_open(KerfApp *app, const KerfViewOps *ops, gsize size)
{
    KerfView *view = g_malloc0(size);
    *view = (KerfView){ ops, app };
    g_ptr_array_add(app->views, view);
    return view;
}

void
kerf_view_close(KerfView *view)
{
    if (g_ptr_array_remove(view->app->views, view))
        g_ptr_array_add(view->app->closed_views, view);
    if (view->app->chat != NULL)
        disarm(view->app->chat);
    kerf_app_draw_soon(view->app);
}

void
kerf_app_input(KerfApp *app, const KerfInput *input)
{
    if (input->type == KERF_INPUT_FOCUS || input->type == KERF_INPUT_BLUR) {
        app->focused = input->type == KERF_INPUT_FOCUS;
        if (app->focused)
            kerf_events_refresh(app->chat);
        return;
    }
    g_clear_pointer(&app->flash, g_free);
    if (input->type == KERF_INPUT_PASTE && input->text == NULL) {
        kerf_app_flash(app, "Nothing was pasted: the limit is %d MB.", KERF_PASTE_LIMIT >> 20);
        return;
    }
    KerfView *top = view_at(app, app->views->len - 1);
    if (top->ops->input(top, input))
        return;
    KerfAction action = kerf_action_for(KERF_SCOPE_GLOBAL, input->key);
    if (action == KERF_ACTION_SUSPEND)
        kerf_tty_stop();
    else if (action == KERF_ACTION_REDRAW)
        kerf_tty_refresh();
    else if ((action == KERF_ACTION_CANCEL || action == KERF_ACTION_INTERRUPT) &&
             app->views->len > 1)
        kerf_view_close(top);
}

void
kerf_app_draw(KerfApp *app)
{
    g_ptr_array_set_size(app->closed_views, 0);
    g_ptr_array_set_size(app->closed_chats, 0);
    kerf_alarm_cancel(app->frame);
    if (!kerf_tty_is_active())
        return;
    app->drawn_at = g_get_monotonic_time();
    if (app->drawn_at >= app->flash_ends_at)
        g_clear_pointer(&app->flash, g_free);
    if (app->flash != NULL)
        kerf_app_draw_at(app, app->flash_ends_at);

    guint first = app->views->len - 1;
    while (first > 0 && view_at(app, first)->ops->overlay)
        first--;
    KerfRect screen = kerf_canvas_begin();
    for (guint i = first; i < app->views->len; i++) {
        kerf_canvas_hide_caret();
        view_at(app, i)->ops->draw(view_at(app, i), screen);
    }
    kerf_canvas_end();
}

void
kerf_app_draw_soon(KerfApp *app)
{
    kerf_app_draw_at(app, app->drawn_at + SHORTEST_FRAME);
}

void
kerf_app_draw_at(KerfApp *app, gint64 monotonic_time)
{
    kerf_alarm_set(app->frame, monotonic_time);
}

void
kerf_app_flash(KerfApp *app, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(app->flash);
    app->flash = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    app->flash_ends_at = g_get_monotonic_time() + FLASH_TIME;
    kerf_app_draw_soon(app);
}
