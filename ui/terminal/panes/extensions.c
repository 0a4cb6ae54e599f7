#include "terminal/panes/extensions.h"

#include "base/text.h"
#include "terminal/panes/extension_list.h"
#include "terminal/panes/page.h"
#include "terminal/panes/pager.h"
#include "terminal/sessions.h"
#include "terminal/widgets/hints.h"

enum { ROWS_FOR_SUMMARY = 4, ROWS_FOR_DETAILS = 10, NARROWEST_WITH_ALL = 60 };

typedef struct {
    KerfView view;
    KerfLink *link;
    KerfExtensionList list;
    KerfTranscript *details; /* of the selected row */
    guint asked_version;
    gboolean asking, stale;
    gboolean filtering; /* the filter has the keys */
    gboolean reading;   /* the details have the whole screen */
    gboolean reloading;
} Panel;

static void
show_details(Panel *panel)
{
    KerfExtensionRow row = kerf_extension_list_selected(&panel->list);
    kerf_extension_item_set(kerf_transcript_item(panel->details, 0), row);
    panel->reading &= row.extension != NULL;
}

static void
on_listed(const cJSON *result, const char *error, gpointer user_data)
{
    Panel *panel = user_data;
    panel->asking = FALSE;
    if (error != NULL)
        kerf_app_flash(panel->view.app, "%s", error);
    else
        kerf_extension_list_set(&panel->list, result);
    show_details(panel);
}

static void
refresh(Panel *panel)
{
    guint version = panel->view.app->chat->extensions.version;
    if (panel->asking || (!panel->stale && panel->asked_version == version))
        return;
    panel->asking = TRUE;
    panel->stale = FALSE;
    panel->asked_version = version;
    kerf_link_query(panel->link, kerf_json_typed("list_extensions", NULL), on_listed, panel);
}

/* Its question, or why it failed, is in the conversation. */
static void
follow_reload(Panel *panel)
{
    KerfApp *app = panel->view.app;
    gboolean ended = app->chat->turn == KERF_TURN_NONE;
    if (kerf_chat_asks(app->chat, "trust") || (ended && app->chat->failed))
        kerf_view_close(&panel->view);
    else if (ended)
        kerf_app_flash(app, "Reloaded.");
    panel->reloading = !ended;
}

static KerfLine *
totals_of(const Panel *panel, gboolean with_all)
{
    gint64 extensions = 0, tools = 0, tokens = 0;
    KERF_JSON_FOREACH(extension, panel->list.extensions) {
        extensions += kerf_extension_row_is_on((KerfExtensionRow){ extension, NULL });
        tokens += kerf_json_get_int(extension, "tokens", 0);
        KERF_JSON_FOREACH(tool, kerf_json_get(extension, "tools"))
            tools += kerf_json_get_bool(tool, "on", FALSE);
    }
    KerfLine *line = kerf_line_new();
    g_autofree char *amount = kerf_hint_amount(tokens);
    g_autofree char *counted = kerf_text_count(tools, "tool", "tools");
    if (with_all)
        kerf_line_printf(line, KERF_STYLE_DETAIL, "%d of %d on, with ", (int)extensions,
                         cJSON_GetArraySize(panel->list.extensions));
    kerf_line_printf(line, KERF_STYLE_DETAIL, "%s: ", counted);
    kerf_line_printf(line, KERF_STYLE_TEXT, "%s tokens", amount);
    kerf_line_add(line, KERF_STYLE_DETAIL, " a request");
    return line;
}

/* The filter, or else the totals. */
static void
draw_summary(Panel *panel, KerfRect area)
{
    KerfEditor *filter = panel->list.filter;
    const char *news = panel->reloading ? "Reloading…" : panel->view.app->flash;
    g_autoptr(KerfLine) mark = kerf_line_of(KERF_STYLE_ACCENT, "/");
    g_autoptr(KerfLine) line = kerf_line_new();
    KerfRect margin = kerf_rect_take_left(&area, 2);
    if (news != NULL) {
        g_autofree char *headline = kerf_text_headline(news, MAX(area.width, 1));
        kerf_line_add(line, KERF_STYLE_WARNING, headline);
    } else if (panel->filtering || !kerf_editor_is_empty(filter)) {
        kerf_canvas_line(margin, 0, mark);
        kerf_editor_draw(filter, area, "words of a name");
        if (!panel->filtering)
            kerf_canvas_hide_caret();
        return;
    } else if (panel->list.extensions != NULL) {
        g_autoptr(KerfLine) totals = totals_of(panel, area.width >= NARROWEST_WITH_ALL);
        kerf_line_append(line, totals);
    }
    kerf_line_clip(line, area.width);
    kerf_canvas_line(area, 0, line);
}

static void
add_hints(const Panel *panel, KerfLine *hints)
{
    KerfExtensionRow row = kerf_extension_list_selected(&panel->list);
    gboolean filtered = panel->filtering || !kerf_editor_is_empty(panel->list.filter);
    kerf_page_add_call(hints, panel->view.app->chat);
    kerf_hint_add(hints, KERF_ACTION_CANCEL, panel->reading ? "back" : filtered ? "all" : "close");
    if (panel->filtering) {
        kerf_hint_add(hints, KERF_ACTION_CHOOSE, "to the list");
        return;
    }
    kerf_hint_add(hints, KERF_ACTION_SWITCH_EXTENSION,
                  kerf_extension_row_is_on(row) ? "off" : "on");
    if (panel->reading) {
        kerf_hint_add_pair(hints, KERF_ACTION_PREVIOUS, KERF_ACTION_NEXT, "scroll");
    } else {
        kerf_hint_add(hints, KERF_ACTION_FILTER_TOOLS, "filter");
        kerf_hint_add(hints, KERF_ACTION_CHOOSE, "read");
        kerf_hint_add_pair(hints, KERF_ACTION_FOLD_TOOLS, KERF_ACTION_UNFOLD_TOOLS, "tools");
    }
    kerf_hint_add(hints, KERF_ACTION_RELOAD, "reload");
}

static void
draw(KerfView *view, KerfRect screen)
{
    Panel *panel = (Panel *)view;
    refresh(panel);
    if (panel->reloading)
        follow_reload(panel);
    g_autoptr(KerfLine) hints = kerf_line_new();
    add_hints(panel, hints);
    KerfRect area = kerf_page_draw(screen, "Extensions", hints);
    gboolean summed = panel->reading ? panel->reloading || view->app->flash != NULL
                                     : area.height >= ROWS_FOR_SUMMARY || panel->filtering;
    if (summed)
        draw_summary(panel, kerf_rect_take_top(&area, 1));
    if (!panel->reading) {
        gboolean roomy = area.height >= ROWS_FOR_DETAILS;
        kerf_extension_list_draw(
            &panel->list, kerf_rect_take_top(&area, roomy ? area.height * 3 / 5 : area.height));
        kerf_canvas_rule(kerf_rect_take_top(&area, roomy), KERF_STYLE_BORDER);
        kerf_transcript_act(panel->details, KERF_ACTION_SCROLL_TOP);
    }
    kerf_transcript_draw(panel->details, area);
}

static void
on_switched(G_GNUC_UNUSED const cJSON *result, const char *error, gpointer user_data)
{
    Panel *panel = user_data;
    panel->stale = TRUE;
    if (error != NULL)
        kerf_app_flash(panel->view.app, "%s", error);
}

/* The row changes at once, so that a second key switches it back. */
static void
switch_selected(Panel *panel)
{
    KerfExtensionRow row = kerf_extension_list_selected(&panel->list);
    if (row.extension == NULL)
        return;
    gboolean on = !kerf_extension_row_is_on(row);
    kerf_link_query(panel->link,
                    kerf_json_typed("switch_extension", row.tool != NULL ? "tool" : "extension",
                                    kerf_json_string(kerf_extension_row_name(row)), "on",
                                    kerf_json_bool(on), NULL),
                    on_switched, panel);
    if (row.tool != NULL)
        kerf_json_set(row.tool, "on", kerf_json_bool(on));
    else
        kerf_json_set(row.extension, "state", kerf_json_string(on ? "on" : "off"));
}

static gboolean
go_back(Panel *panel)
{
    if (panel->reading) {
        panel->reading = FALSE;
        return TRUE;
    }
    if (!panel->filtering && kerf_editor_is_empty(panel->list.filter))
        return FALSE;
    panel->filtering = FALSE;
    kerf_editor_clear(panel->list.filter);
    kerf_extension_list_set(&panel->list, panel->list.extensions);
    return TRUE;
}

static gboolean
filter_input(Panel *panel, const KerfInput *input)
{
    guint version = kerf_editor_version(panel->list.filter);
    if (kerf_action_for(KERF_SCOPE_LIST, input->key) == KERF_ACTION_CHOOSE)
        panel->filtering = FALSE;
    else if (!kerf_list_input(&panel->list.list, input->key) &&
             !kerf_editor_input(panel->list.filter, input))
        return FALSE;
    if (version != kerf_editor_version(panel->list.filter))
        kerf_extension_list_filter(&panel->list);
    return TRUE;
}

static gboolean
act(Panel *panel, const KerfInput *input)
{
    KerfAction action = kerf_action_for(KERF_SCOPE_EXTENSIONS, input->key);
    if (kerf_action_for(KERF_SCOPE_CHAT, input->key) == KERF_ACTION_EXTENSIONS)
        kerf_view_close(&panel->view);
    else if (kerf_action_for(KERF_SCOPE_GLOBAL, input->key) == KERF_ACTION_CANCEL)
        return go_back(panel);
    else if (panel->filtering)
        return filter_input(panel, input);
    else if (action == KERF_ACTION_SWITCH_EXTENSION && !input->rushed)
        switch_selected(panel);
    else if (action == KERF_ACTION_RELOAD && !input->rushed)
        panel->reloading |= kerf_sessions_reload(panel->view.app);
    else if (kerf_action_for(KERF_SCOPE_LIST, input->key) == KERF_ACTION_CHOOSE)
        panel->reading = !panel->reading;
    else if (panel->reading)
        return kerf_pager_scroll(panel->details, input->key);
    else if (action == KERF_ACTION_UNFOLD_TOOLS || action == KERF_ACTION_FOLD_TOOLS)
        kerf_extension_list_show_tools(&panel->list, action == KERF_ACTION_UNFOLD_TOOLS);
    else if (action == KERF_ACTION_FILTER_TOOLS)
        panel->filtering = TRUE;
    else
        return kerf_list_input(&panel->list.list, input->key);
    return TRUE;
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    gboolean used = act((Panel *)view, input);
    show_details((Panel *)view);
    return used;
}

static void
clear(KerfView *view)
{
    Panel *panel = (Panel *)view;
    kerf_link_forget(panel->link, panel);
    kerf_transcript_free(panel->details);
    kerf_extension_list_clear(&panel->list);
}

void
kerf_extensions_panel_open(KerfApp *app, const char *filter)
{
    static const KerfViewOps ops = { .draw = draw, .input = input, .clear = clear };
    Panel *panel = kerf_view_open(app, &ops, sizeof(Panel));
    panel->link = app->chat->link;
    panel->stale = TRUE;
    panel->details = kerf_transcript_new();
    kerf_transcript_add(panel->details, kerf_extension_item_new());
    kerf_extension_list_init(&panel->list);
    kerf_editor_replace(panel->list.filter, 0, 0, filter);
}
