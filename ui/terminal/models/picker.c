#include "terminal/models/picker.h"

#include "terminal/alarm.h"
#include "terminal/models/state.h"
#include "terminal/panes/page.h"
#include "terminal/preferences.h"
#include "terminal/widgets/hints.h"

enum { LABEL_WIDTH = 22, MODEL_WIDTH = 36, WIDEST_MODEL = 60, ROWS_FOR_GAPS = 10 };

static const char *const placeholders[] = {
    [VENDORS] = "Type to filter", [ADDRESS] = "http://localhost:8080/v1", [KEY] = "Paste the key",
    [PASSPHRASE] = "Passphrase",  [MODELS] = "Type to filter, or a name",
};

static void
add_row(KerfLine *line, int index, int width, gboolean selected, gpointer data)
{
    const Picker *picker = data;
    const cJSON *row = cJSON_GetArrayItem(picker->rows, index);
    int column = picker->stage == MODELS ? CLAMP(width - MODEL_WIDTH, LABEL_WIDTH, WIDEST_MODEL)
                                         : LABEL_WIDTH;
    kerf_line_add(line, selected ? KERF_STYLE_SELECTED : KERF_STYLE_TEXT,
                  kerf_json_get_string(row, "label", ""));
    kerf_line_pad(line, MAX(column, line->width + 2));
    kerf_line_add(line,
                  kerf_json_get_bool(row, "stress", FALSE) ? KERF_STYLE_SUCCESS : KERF_STYLE_DETAIL,
                  kerf_json_get_string(row, "detail", ""));
}

static char *
explain(const Picker *picker)
{
    const char *page = kerf_json_get_string(picker->vendor, "key_page", NULL);
    g_autofree char *where = page != NULL ? g_strdup_printf("Get one at %s\n", page) : g_strdup("");
    g_autofree char *signing = g_strdup_printf("\nOr sign in from the shell: kerf login %s",
                                               kerf_json_get_string(picker->vendor, "id", ""));
    if (picker->stage == KEY)
        return g_strconcat(
            where, "It is kept in your keyring, or else in a file under a passphrase.",
            kerf_json_get_bool(picker->vendor, "signs_in", FALSE) ? signing : "", NULL);
    return g_strdup(picker->stage == ADDRESS
                        ? "The server's base URL, up to but without /chat/completions."
                        : NULL);
}

static void
draw_remarks(const Picker *picker, KerfRect *area)
{
    g_autoptr(GPtrArray) lines = kerf_lines_new();
    g_autofree char *explanation = explain(picker);
    g_autoptr(KerfLine) margin = kerf_line_of(KERF_STYLE_TEXT, "  "),
                        mark = kerf_line_of(KERF_STYLE_WARNING | KERF_BOLD, "! ");
    if (picker->problem != NULL)
        kerf_lines_wrap_text(lines, KERF_STYLE_TEXT, picker->problem,
                             (KerfFlow){ .width = area->width, .first = mark });
    if (explanation != NULL)
        kerf_lines_wrap_text(lines, KERF_STYLE_DETAIL, explanation,
                             (KerfFlow){ .width = area->width, .first = margin });
    if (picker->busy != NULL) {
        kerf_line_printf(kerf_lines_add(lines, KERF_STYLE_ACCENT, kerf_hint_spinner()),
                         KERF_STYLE_DETAIL, " %s", picker->busy);
        kerf_app_draw_at(picker->view.app, picker->view.app->drawn_at + KERF_SPINNER_MS * KERF_MS);
    }
    /* Below a list, so that its rows stay where they are. */
    kerf_canvas_lines((picker->list.count > 0 ? kerf_rect_take_bottom
                                              : kerf_rect_take_top)(area, (int)lines->len),
                      lines);
}

static void
draw_field(const Picker *picker, KerfRect area)
{
    gboolean secret = picker->stage == KEY || picker->stage == PASSPHRASE;
    g_autoptr(KerfLine) mark = kerf_line_of(KERF_STYLE_ACCENT | KERF_BOLD, ">");
    kerf_canvas_line(kerf_rect_take_left(&area, 2), 0, mark);
    if (!secret || kerf_editor_is_empty(picker->field)) {
        kerf_editor_draw(picker->field, area, placeholders[picker->stage]);
        return;
    }
    g_autoptr(KerfLine) dots = kerf_line_new();
    for (glong left = MIN(g_utf8_strlen(kerf_editor_text(picker->field), -1), area.width - 1);
         left > 0; left--)
        kerf_line_add(dots, KERF_STYLE_TEXT, "•");
    kerf_canvas_line(area, 0, dots);
    kerf_canvas_caret(area, 0, dots->width);
}

/* A server that is found moves up, but never from under a selection that the user has made. */
static void
take_findings(Picker *picker)
{
    KERF_JSON_FOREACH(vendor, kerf_json_get(picker->offer, "vendors")) {
        g_autoptr(cJSON) fresh = kerf_json_steal(vendor, "fresh");
        if (fresh != NULL && picker->stage == VENDORS && picker->list.selected == 0)
            kerf_picking_list(picker);
    }
}

static void
draw(KerfView *view, KerfRect screen)
{
    Picker *picker = (Picker *)view;
    take_findings(picker);
    g_autoptr(KerfLine) hints = kerf_line_new();
    kerf_hint_add(hints, KERF_ACTION_CHOOSE, picker->stage == MODELS ? "use" : "go on");
    kerf_hint_add(hints, KERF_ACTION_CANCEL, "close");
    if (picker->stage != VENDORS)
        kerf_hint_add(hints, KERF_ACTION_VENDORS, "vendors");
    if (picker->stage == MODELS && !picker->always_saves)
        kerf_hint_add(hints, KERF_ACTION_SAVE_MODEL, "make default");
    if (picker->stage == MODELS)
        kerf_hint_add(hints, KERF_ACTION_HIDE_MODEL, "hide");
    const char *name = kerf_json_get_string(picker->vendor, "name", "");
    g_autofree char *title = picker->stage == MODELS ? g_strconcat("Models of ", name, NULL)
                             : picker->stage == KEY  ? g_strconcat("A key for ", name, NULL)
                             : picker->stage == PASSPHRASE
                                 ? g_strdup("The passphrase for your keys")
                                 : g_strdup("Where is your model?");
    KerfRect area = kerf_page_draw(screen, title, hints);
    KerfRect field = kerf_rect_take_top(&area, area.height > 1 || picker->list.count == 0);
    kerf_rect_take_top(&area, area.height >= ROWS_FOR_GAPS);
    draw_remarks(picker, &area);
    if (picker->list.count > 0)
        kerf_list_draw(&picker->list, area, add_row, picker);
    draw_field(picker, field);
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    Picker *picker = (Picker *)view;
    KerfAction action = kerf_action_for(KERF_SCOPE_MODELS, input->key);
    guint version = kerf_editor_version(picker->field);
    if (action == KERF_ACTION_VENDORS)
        kerf_picking_show_vendors(picker);
    else if (action == KERF_ACTION_HIDE_MODEL)
        kerf_picking_hide_model(picker);
    else if (action == KERF_ACTION_SAVE_MODEL ||
             kerf_action_for(KERF_SCOPE_LIST, input->key) == KERF_ACTION_CHOOSE)
        kerf_picking_proceed(picker, action == KERF_ACTION_SAVE_MODEL);
    else if (kerf_list_input(&picker->list, input->key))
        return TRUE;
    else if (!kerf_editor_input(picker->field, input))
        return FALSE;
    else if (version != kerf_editor_version(picker->field))
        kerf_picking_list(picker);
    return TRUE;
}

static void
clear(KerfView *view)
{
    Picker *picker = (Picker *)view;
    kerf_picking_forget(picker);
    kerf_editor_free(picker->field);
    cJSON_Delete(picker->offer);
    cJSON_Delete(picker->vendor);
    cJSON_Delete(picker->models);
    cJSON_Delete(picker->rows);
    g_free(picker->problem);
    g_free(picker->chosen);
}

void
kerf_model_picker_open(KerfApp *app)
{
    static const KerfViewOps ops = { .draw = draw, .input = input, .clear = clear };
    Picker *picker = kerf_view_open(app, &ops, sizeof(Picker));
    picker->chat = app->chat;
    picker->first_run = kerf_json_get(app->chat->session, "setup") != NULL;
    picker->always_saves = picker->first_run && kerf_json_get(kerf_preferences(), "model") == NULL;
    picker->field = kerf_editor_new();
    kerf_picking_begin(picker);
}
