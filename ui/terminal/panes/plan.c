#include "terminal/panes/plan.h"

#include "base/text.h"
#include "terminal/modes.h"
#include "terminal/panes/plan_preview.h"
#include "terminal/sessions.h"
#include "terminal/widgets/hints.h"

enum { PREVIEW, BUILD_IN_NORMAL, BUILD_IN_AUTO };
enum { GAP = 3 };

gboolean
kerf_plan_awaits_review(const KerfChat *chat)
{
    return kerf_plan_is_in(chat, "review") && chat->turn == KERF_TURN_NONE &&
           chat->approval.request == NULL;
}

void
kerf_plan_draw_banner(const KerfChat *chat, KerfRect area)
{
    g_autofree char *goal =
        kerf_text_headline(kerf_json_get_string(chat->plan.about, "goal", ""), MAX(area.width, 1));
    g_autoptr(KerfLine) title = kerf_line_of(KERF_STYLE_ACCENT | KERF_BOLD, "Plan ready");
    kerf_line_printf(title, KERF_STYLE_HEADING, "  %s", goal);
    kerf_line_clip(title, area.width);
    kerf_canvas_line(kerf_rect_take_top(&area, 1), 0, title);

    g_autoptr(KerfLine) hints = kerf_line_new();
    if (kerf_editor_is_empty(chat->draft)) {
        kerf_hint_add(hints, KERF_ACTION_PREVIEW_PLAN, "preview");
        kerf_hint_add_pair(hints, KERF_ACTION_PREVIOUS, KERF_ACTION_NEXT, "move");
        kerf_hint_add(hints, KERF_ACTION_CHOOSE, "choose");
    }
    g_autoptr(KerfLine) path = kerf_line_new();
    kerf_hint_add_path(path, kerf_json_get_string(chat->plan.about, "path", ""), KERF_STYLE_DETAIL,
                       MAX(area.width - hints->width - GAP, area.width / 2));
    kerf_canvas_ends(area, path, hints);
}

KerfMenu *
kerf_plan_menu(KerfChat *chat)
{
    KerfMenu *menu = &chat->plan.menu;
    if (!kerf_plan_awaits_review(chat) || !kerf_editor_is_empty(chat->draft) ||
        chat->composer.recall.query != NULL) {
        kerf_menu_close(menu);
        return NULL;
    }
    if (menu->choices == NULL) {
        kerf_menu_start(menu, "", NULL);
        kerf_menu_add(menu, "", "Preview", NULL, "read it on the whole screen");
        kerf_menu_add(menu, "normal", "Build in Normal", NULL, "you approve each change");
        kerf_menu_add(menu, "auto", "Build in Auto", NULL, "changes apply without asking");
    }
    return menu;
}

void
kerf_plan_request_build(KerfApp *app, const char *mode)
{
    if (!kerf_plan_is_in(app->chat, "review")) {
        kerf_app_flash(app, "No plan is in review.");
    } else if (mode != NULL) {
        kerf_sessions_start_model_turn(
            app, kerf_json_typed("build_plan", "mode", kerf_json_string(mode), NULL));
    } else if (kerf_sessions_require_idle(app) && kerf_plan_menu(app->chat) != NULL) {
        app->chat->plan.menu.list.selected = BUILD_IN_NORMAL;
        app->chat->plan.menu.seen = FALSE;
        kerf_app_flash(app, "Choose the mode to build in.");
    }
}

gboolean
kerf_plan_input(KerfApp *app, const KerfInput *input)
{
    KerfMenu *menu = kerf_plan_menu(app->chat);
    if (menu == NULL || !menu->seen)
        return FALSE;
    KerfAction action = kerf_action_for(KERF_SCOPE_LIST, input->key);
    int selected = menu->list.selected;
    /* Up from the first goes on to earlier prompts, and so never round to a build. */
    if (action == KERF_ACTION_NEXT || (action == KERF_ACTION_PREVIOUS && selected > PREVIEW))
        return kerf_list_input(&menu->list, input->key);
    if (input->rushed)
        return FALSE;
    if (kerf_action_for(KERF_SCOPE_PLAN, input->key) == KERF_ACTION_PREVIEW_PLAN)
        kerf_plan_preview_open(app, input->key);
    else if (action == KERF_ACTION_CHOOSE && selected == PREVIEW)
        kerf_plan_preview_open(app, KERF_KEY_NONE);
    else if (action == KERF_ACTION_CHOOSE)
        kerf_plan_request_build(app, kerf_menu_selected(menu));
    else
        return FALSE;
    return TRUE;
}
