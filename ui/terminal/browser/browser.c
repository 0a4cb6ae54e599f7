#include "terminal/browser/browser.h"

#include "terminal/browser/frame.h"
#include "terminal/browser/handover.h"
#include "terminal/browser/problems.h"
#include "terminal/commands.h"

enum { MATCHES = 200, WHEEL_ROWS = 3 };

static KerfBrowserPlace last_place;

static const char *
selected(const KerfBrowser *browser)
{
    return kerf_files_selected(browser->place->files);
}

static void
refresh(KerfBrowser *browser)
{
    browser->disk_version = browser->chat->disk_version;
    kerf_tree_refresh(browser->place->files->tree);
    kerf_preview_refresh(browser->preview);
    kerf_description_refresh(browser->description);
}

static void
update_preview(KerfBrowser *browser)
{
    const char *path = selected(browser);
    /* All that is left of a deleted file is its diff. */
    const KerfMarks *marks = kerf_tree_marks(browser->place->files->tree);
    gboolean deleted = path != NULL && kerf_marks_get(marks, path) == KERF_MARK_DELETED;
    kerf_preview_show(browser->preview, path, browser->place->diff || deleted);
    kerf_description_follow(browser->description,
                            path != NULL && !kerf_browser_is_folder(path) ? path : NULL,
                            kerf_preview_is_revealed(browser->preview));
}

/* `line` is 0 for none. A diff may lack it, so the file is shown. */
static void
go_to(KerfBrowser *browser, int line)
{
    if (line == 0)
        return;
    browser->place->diff = FALSE;
    update_preview(browser);
    kerf_preview_go_to(browser->preview, line);
}

static void
update(KerfBrowser *browser)
{
    update_preview(browser);
    if (kerf_outline_update(browser->outline,
                            browser->symbol != NULL ? kerf_editor_text(browser->symbol) : "",
                            kerf_preview_place(browser->preview)))
        go_to(browser, kerf_outline_line(browser->outline));
}

static void
end_search(KerfBrowser *browser)
{
    g_clear_pointer(&browser->pattern, kerf_editor_free);
    g_clear_pointer(&browser->searched, g_free);
    browser->open_when_found = FALSE;
    kerf_files_end_search(browser->place->files);
}

static void
end_comment(KerfBrowser *browser)
{
    g_clear_pointer(&browser->comment, kerf_editor_free);
    g_clear_pointer(&browser->comment_path, g_free);
    g_clear_pointer(&browser->comment_line.text, g_free);
}

/* Not left until the view is freed: by then another may be open, or the session closed. */
static void
let_go(KerfView *view)
{
    KerfBrowser *browser = (KerfBrowser *)view;
    if (browser->chat == NULL)
        return;
    browser->place->line = kerf_preview_place(browser->preview);
    end_search(browser);
    end_comment(browser);
    g_clear_pointer(&browser->symbol, kerf_editor_free);
    g_clear_pointer(&browser->outline, kerf_outline_free);
    g_clear_pointer(&browser->description, kerf_description_free);
    g_clear_pointer(&browser->preview, kerf_preview_free);
    kerf_tree_connect(browser->place->files->tree, NULL, NULL, NULL);
    kerf_link_forget(browser->chat->link, browser);
    browser->chat = NULL;
}

static void
close_browser(KerfBrowser *browser)
{
    let_go(&browser->view);
    kerf_view_close(&browser->view);
}

static void
open_selected(KerfBrowser *browser, gboolean toggle)
{
    KerfFiles *files = browser->place->files;
    g_autofree char *path = g_strdup(selected(browser));
    if (path == NULL)
        return;
    gboolean in_tree = kerf_files_shows_tree(files), folder = kerf_browser_is_folder(path);
    if (browser->pattern != NULL || (folder && !in_tree)) {
        end_search(browser);
        kerf_files_go_to(files, path);
    }
    browser->place->in_preview = !folder;
    if (folder && in_tree && kerf_tree_is_open(files->tree, path) && !toggle)
        kerf_files_move(files, 1);
    else if (folder)
        kerf_tree_set_open(files->tree, path, !in_tree || !kerf_tree_is_open(files->tree, path));
}

static void search(KerfBrowser *browser);

static void
on_found(const cJSON *found, const char *error, gpointer user_data)
{
    KerfBrowser *browser = user_data;
    browser->searching = FALSE;
    if (browser->pattern == NULL)
        return;
    if (error != NULL)
        kerf_app_flash(browser->view.app, "%s", error);
    kerf_files_show_found(browser->place->files, found);
    search(browser);
    if (browser->open_when_found && !browser->searching) {
        browser->open_when_found = FALSE;
        open_selected(browser, FALSE);
    }
}

static void
search(KerfBrowser *browser)
{
    const char *pattern = kerf_editor_text(browser->pattern);
    if (browser->searching || g_strcmp0(pattern, browser->searched) == 0)
        return;
    browser->searching = TRUE;
    g_free(browser->searched);
    browser->searched = g_strdup(pattern);
    kerf_link_query(browser->chat->link,
                    kerf_json_typed("find_files", "pattern", kerf_json_string(pattern), "limit",
                                    kerf_json_int(MATCHES), NULL),
                    on_found, browser);
}

static gboolean
is_way_out(KerfKey key)
{
    KerfAction action = kerf_action_for(KERF_SCOPE_GLOBAL, key);
    return action == KERF_ACTION_CANCEL || action == KERF_ACTION_INTERRUPT;
}

static gboolean
move_in_list(KerfBrowser *browser, KerfAction action)
{
    gboolean outline = kerf_browser_shows_outline(browser);
    int height = outline ? browser->outline->list.height : browser->place->files->list.height;
    const int steps[KERF_N_ACTIONS] = {
        [KERF_ACTION_BROWSER_UP] = -1,
        [KERF_ACTION_BROWSER_DOWN] = 1,
        [KERF_ACTION_PREVIOUS] = -1,
        [KERF_ACTION_NEXT] = 1,
        [KERF_ACTION_SCROLL_UP] = -WHEEL_ROWS,
        [KERF_ACTION_SCROLL_DOWN] = WHEEL_ROWS,
        [KERF_ACTION_PAGE_UP] = -height,
        [KERF_ACTION_PAGE_DOWN] = height,
        [KERF_ACTION_BROWSER_FIRST] = -G_MAXINT,
        [KERF_ACTION_BROWSER_LAST] = G_MAXINT,
        [KERF_ACTION_SCROLL_TOP] = -G_MAXINT,
        [KERF_ACTION_SCROLL_END] = G_MAXINT,
    };
    if (steps[action] == 0)
        return FALSE;
    if (outline) {
        kerf_outline_move(browser->outline, steps[action]);
        go_to(browser, kerf_outline_line(browser->outline));
    } else {
        kerf_files_move(browser->place->files, steps[action]);
    }
    return TRUE;
}

/* With the keys that are no letters. */
static gboolean
move_while_typing(KerfBrowser *browser, KerfKey key)
{
    return move_in_list(browser, kerf_action_for(KERF_SCOPE_LIST, key)) ||
           move_in_list(browser, kerf_action_for(KERF_SCOPE_SCROLL, key));
}

static void
open_symbol(KerfBrowser *browser)
{
    go_to(browser, kerf_outline_line(browser->outline));
    browser->place->in_preview = TRUE;
    g_clear_pointer(&browser->symbol, kerf_editor_free);
}

static gboolean
symbol_input(KerfBrowser *browser, const KerfInput *input)
{
    if (is_way_out(input->key)) {
        if (kerf_preview_place(browser->preview) != browser->origin)
            go_to(browser, browser->origin);
        g_clear_pointer(&browser->symbol, kerf_editor_free);
    } else if (kerf_action_for(KERF_SCOPE_LIST, input->key) != KERF_ACTION_CHOOSE) {
        return move_while_typing(browser, input->key) || kerf_editor_input(browser->symbol, input);
    } else if (kerf_outline_line(browser->outline) != 0) {
        open_symbol(browser);
    }
    return TRUE;
}

static gboolean
search_input(KerfBrowser *browser, const KerfInput *input)
{
    KerfAction action = kerf_action_for(KERF_SCOPE_LIST, input->key);
    if (is_way_out(input->key))
        end_search(browser);
    else if (action == KERF_ACTION_CHOOSE && browser->searching)
        browser->open_when_found = TRUE;
    else if (action == KERF_ACTION_CHOOSE)
        open_selected(browser, FALSE);
    else if (move_while_typing(browser, input->key))
        return TRUE;
    else if (kerf_editor_input(browser->pattern, input))
        search(browser);
    else
        return FALSE;
    return TRUE;
}

static void
send_comment(KerfBrowser *browser)
{
    KerfChat *chat = browser->chat;
    g_autofree char *text = g_strstrip(g_strdup(kerf_editor_text(browser->comment)));
    if (*text == '\0')
        return;
    if (kerf_chat_obstacle(chat) != NULL) {
        kerf_app_flash(browser->view.app, "%s", kerf_chat_obstacle(chat));
        return;
    }
    kerf_app_flash(browser->view.app, "%s",
                   chat->turn == KERF_TURN_NONE ? "Sent to the agent."
                                                : "It will be sent after this turn.");
    kerf_handover_comment(chat, browser->comment_path, &browser->comment_line, text);
    end_comment(browser);
}

static gboolean
comment_input(KerfBrowser *browser, const KerfInput *input)
{
    if (is_way_out(input->key))
        end_comment(browser);
    else if (kerf_action_for(KERF_SCOPE_LIST, input->key) == KERF_ACTION_CHOOSE)
        send_comment(browser);
    else
        return kerf_editor_input(browser->comment, input);
    return TRUE;
}

static void
begin_comment(KerfBrowser *browser)
{
    browser->comment_line = kerf_preview_line(browser->preview);
    if (browser->comment_line.text == NULL) {
        kerf_app_flash(browser->view.app, "There is no line here to comment on.");
        return;
    }
    browser->place->in_preview = TRUE;
    browser->comment = kerf_editor_new();
    browser->comment_path = g_strdup(selected(browser));
}

static void
on_located(const cJSON *located, const char *error, gpointer user_data)
{
    KerfBrowser *browser = user_data;
    g_autoptr(GError) failure = NULL;
    if (error != NULL ||
        !kerf_handover_edit(located, kerf_preview_place(browser->preview), &failure))
        kerf_app_flash(browser->view.app, "%s", error != NULL ? error : failure->message);
    refresh(browser);
}

static void
hand_over(KerfBrowser *browser, KerfAction action)
{
    const char *path = selected(browser);
    if (path == NULL)
        return;
    if (action == KERF_ACTION_BROWSER_ATTACH) {
        kerf_handover_attach(browser->chat, path);
        kerf_app_flash(browser->view.app, "Attached %s to the prompt.", path);
    } else if (action == KERF_ACTION_BROWSER_EDIT && kerf_chat_is_far(browser->chat)) {
        kerf_app_flash(browser->view.app, "The file is on the server, out of your editor's reach.");
    } else if (action == KERF_ACTION_BROWSER_EDIT) {
        kerf_link_query(browser->chat->link,
                        kerf_json_typed("locate_file", "path", kerf_json_string(path), NULL),
                        on_located, browser);
    } else {
        begin_comment(browser);
    }
}

static void
go_to_problem(KerfBrowser *browser, int step)
{
    const GArray *problems = browser->description->problems;
    if (problems->len == 0) {
        kerf_app_flash(browser->view.app, "No errors or warnings are known here%s.",
                       kerf_description_is_due(browser->description) ? " yet" : "");
        return;
    }
    /* From the list, the line that the cursor is hidden on is the first to be seen. */
    int line = kerf_preview_place(browser->preview) - (browser->place->in_preview ? 0 : step);
    go_to(browser, kerf_problems_step(problems, line, step));
    browser->place->in_preview = TRUE;
}

static void
show_symbols(KerfBrowser *browser, KerfAction action)
{
    if (browser->description->path == NULL && !browser->outlining) {
        kerf_app_flash(browser->view.app, "Select a file first.");
    } else if (action == KERF_ACTION_BROWSER_SYMBOL) {
        browser->symbol = kerf_editor_new();
        browser->origin = kerf_preview_place(browser->preview);
    } else {
        browser->outlining = !browser->outlining;
        browser->place->in_preview = FALSE;
    }
}

static gboolean
act(KerfBrowser *browser, KerfAction action)
{
    KerfBrowserPlace *place = browser->place;
    switch (action) {
    case KERF_ACTION_BROWSER_DIFF:
        place->diff = !place->diff;
        break;
    case KERF_ACTION_BROWSER_OUTLINE:
    case KERF_ACTION_BROWSER_SYMBOL:
        show_symbols(browser, action);
        break;
    case KERF_ACTION_BROWSER_NEXT_PROBLEM:
    case KERF_ACTION_BROWSER_PREVIOUS_PROBLEM:
        go_to_problem(browser, action == KERF_ACTION_BROWSER_NEXT_PROBLEM ? 1 : -1);
        break;
    case KERF_ACTION_BROWSER_FIND:
        browser->outlining = FALSE;
        browser->pattern = kerf_editor_new();
        search(browser);
        break;
    case KERF_ACTION_BROWSER_CHANGED:
        place->diff = !place->files->changed_only;
        place->in_preview = browser->outlining = FALSE;
        kerf_files_set_changed_only(place->files, place->diff);
        break;
    case KERF_ACTION_BROWSER_ATTACH:
    case KERF_ACTION_BROWSER_COMMENT:
    case KERF_ACTION_BROWSER_EDIT:
        hand_over(browser, action);
        break;
    case KERF_ACTION_BROWSER_REVEAL:
        kerf_preview_reveal(browser->preview);
        break;
    case KERF_ACTION_BROWSER_REFRESH:
        refresh(browser);
        break;
    default:
        return FALSE;
    }
    return TRUE;
}

static gboolean
move(KerfBrowser *browser, KerfAction action, KerfKey key, gboolean in_preview)
{
    if (in_preview && kerf_preview_input(browser->preview, action, key))
        return TRUE;
    if (in_preview && action == KERF_ACTION_BROWSER_LEFT)
        browser->place->in_preview = FALSE;
    else if (in_preview)
        return FALSE;
    else if (action == KERF_ACTION_BROWSER_LEFT && browser->outlining)
        browser->outlining = FALSE;
    else if (action == KERF_ACTION_BROWSER_LEFT)
        kerf_files_go_out(browser->place->files);
    else if (action != KERF_ACTION_BROWSER_RIGHT && action != KERF_ACTION_BROWSER_OPEN)
        return move_in_list(browser, action);
    else if (browser->outlining)
        open_symbol(browser);
    else
        open_selected(browser, action == KERF_ACTION_BROWSER_OPEN);
    return TRUE;
}

static gboolean
is_over_preview(const KerfBrowser *browser, const KerfInput *input)
{
    return browser->preview_area.width > 0 && input->x >= browser->preview_area.x;
}

static void
click(KerfBrowser *browser, const KerfInput *input)
{
    browser->place->in_preview = is_over_preview(browser, input);
    int row = input->y - browser->files_area.y;
    if (browser->place->in_preview) {
        kerf_preview_click(browser->preview, input->y - browser->preview_area.y);
    } else if (browser->outlining) {
        kerf_outline_click(browser->outline, row);
        go_to(browser, kerf_outline_line(browser->outline));
    } else if (kerf_files_click(browser->place->files, row) &&
               kerf_browser_is_folder(selected(browser))) {
        open_selected(browser, TRUE);
    }
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    KerfBrowser *browser = (KerfBrowser *)view;
    KerfKey key = input->key;
    if (browser->comment != NULL)
        return comment_input(browser, input);
    if (browser->pattern != NULL)
        return search_input(browser, input);

    update(browser);
    if (browser->symbol != NULL)
        return symbol_input(browser, input);
    KerfAction action = kerf_action_for(KERF_SCOPE_BROWSER, key);
    if (action == KERF_ACTION_NONE)
        action = kerf_action_for(KERF_SCOPE_SCROLL, key);
    gboolean wheel = key == KERF_KEY_WHEEL_UP || key == KERF_KEY_WHEEL_DOWN;
    if (is_way_out(key) || action == KERF_ACTION_BROWSER_CLOSE ||
        kerf_action_for(KERF_SCOPE_CHAT, key) == KERF_ACTION_BROWSE)
        close_browser(browser);
    else if (kerf_action_for(KERF_SCOPE_CHAT, key) == KERF_ACTION_HELP)
        kerf_command_run(view->app, "/help");
    else if (key == KERF_KEY_CLICK)
        click(browser, input);
    else
        return act(browser, action) ||
               move(browser, action, key,
                    wheel ? is_over_preview(browser, input) : browser->place->in_preview);
    return TRUE;
}

static void
draw(KerfView *view, KerfRect screen)
{
    KerfBrowser *browser = (KerfBrowser *)view;
    if (browser->disk_version != browser->chat->disk_version)
        refresh(browser);
    update(browser);
    kerf_browser_draw(browser, screen);
}

/* The first rows are worth a frame at once. */
static void
on_tree_changed(gpointer app)
{
    kerf_app_draw_at(app, 0);
}

static KerfBrowserPlace *
place_in(const char *cwd)
{
    if (g_strcmp0(cwd, last_place.cwd) != 0) {
        g_free(last_place.cwd);
        g_clear_pointer(&last_place.files, kerf_files_free);
        last_place = (KerfBrowserPlace){ .cwd = g_strdup(cwd), .files = kerf_files_new() };
    }
    return &last_place;
}

void
kerf_browser_open(KerfApp *app)
{
    static const KerfViewOps ops = { .draw = draw, .input = input, .clear = let_go };
    KerfBrowser *browser = kerf_view_open(app, &ops, sizeof(KerfBrowser));
    browser->chat = app->chat;
    browser->disk_version = app->chat->disk_version;
    browser->place = place_in(kerf_json_get_string(app->chat->session, "cwd", ""));
    browser->preview = kerf_preview_new(app, selected(browser), browser->place->line);
    browser->description = kerf_description_new(app);
    browser->outline = kerf_outline_new(browser->description);
    kerf_tree_connect(browser->place->files->tree, app->chat->link, on_tree_changed, app);
    kerf_tree_refresh(browser->place->files->tree);
}
