#include "terminal/panes/themes.h"

#include "terminal/appearance.h"
#include "terminal/panes/page.h"
#include "terminal/preferences.h"
#include "terminal/theme.h"
#include "terminal/tty.h"
#include "terminal/widgets/hints.h"
#include "terminal/widgets/list.h"
#include "terminal/widgets/sample.h"

enum { LIST_WIDTH = 24, NARROWEST_SAMPLE = 30, WIDEST_SAMPLE = 76, GUTTER = 2 };
enum { FEWEST_ROWS = 3, ROWS_FOR_GAP = 19 };

typedef struct {
    KerfView view;
    GStrv names;
    KerfList list;
    int saved;         /* the row of the theme in the settings, or -1 */
    KerfTheme before;  /* what Esc goes back to */
    char *description; /* of the selected theme; may be NULL */
    GError *fault;     /* why it cannot be loaded or saved */
} Picker;

static void
preview(Picker *picker)
{
    KerfTheme theme = picker->before;
    g_clear_pointer(&picker->description, g_free);
    g_clear_error(&picker->fault);
    kerf_theme_load(picker->names[picker->list.selected], &theme, &picker->description,
                    &picker->fault);
    kerf_style_set_theme(&theme);
    kerf_tty_ask_backdrop();
}

static void
add_row(KerfLine *line, int index, G_GNUC_UNUSED int width, gboolean selected, gpointer user_data)
{
    const Picker *picker = user_data;
    kerf_line_add(line, selected ? KERF_STYLE_SELECTED : KERF_STYLE_TEXT, picker->names[index]);
    if (index == picker->saved)
        kerf_line_add(line, KERF_STYLE_DETAIL, " ✓");
}

static const char *
depth_note(void)
{
    static const char *const notes[] = {
        [KERF_DEPTH_NONE] = "colours are off",
        [KERF_DEPTH_16] = "16 colours: hues only",
        [KERF_DEPTH_256] = "256 colours",
        [KERF_DEPTH_DIRECT] = "direct colour",
    };
    return notes[kerf_style_depth()];
}

static void
draw_details(const Picker *picker, KerfRect area)
{
    g_autoptr(GPtrArray) lines = kerf_lines_new();
    area.width = MIN(area.width, WIDEST_SAMPLE);
    if (picker->fault != NULL) {
        kerf_lines_wrap_text(lines, KERF_STYLE_ERROR, picker->fault->message,
                             (KerfFlow){ .width = area.width });
    } else {
        const char *description = picker->description != NULL ? picker->description : "";
        kerf_line_clip(kerf_lines_add(lines, KERF_STYLE_DETAIL, description), area.width);
        kerf_lines_add(lines, KERF_STYLE_TEXT, "");
        kerf_sample_layout(lines);
    }
    kerf_canvas_lines(area, lines);
}

static void
draw(KerfView *view, KerfRect screen)
{
    Picker *picker = (Picker *)view;
    g_autoptr(KerfLine) hints = kerf_line_new();
    kerf_hint_add(hints, KERF_ACTION_CHOOSE, "save");
    kerf_hint_add(hints, KERF_ACTION_CANCEL, "go back");
    kerf_hint_add_pair(hints, KERF_ACTION_PREVIOUS, KERF_ACTION_NEXT, "preview");
    g_autofree char *title = g_strdup_printf("Themes · %s", depth_note());
    KerfRect area = kerf_page_draw(screen, title, hints);
    kerf_rect_take_top(&area, area.height >= ROWS_FOR_GAP);

    gboolean beside = area.width >= LIST_WIDTH + NARROWEST_SAMPLE;
    int rows = MIN(picker->list.count, MAX(area.height / 2, FEWEST_ROWS));
    KerfRect list =
        beside ? kerf_rect_take_left(&area, LIST_WIDTH) : kerf_rect_take_top(&area, rows);
    kerf_list_draw(&picker->list, list, add_row, picker);
    kerf_rect_take_left(&area, beside ? GUTTER : 0);
    kerf_rect_take_top(&area, !beside && area.height > FEWEST_ROWS);
    draw_details(picker, area);
}

static void
save(Picker *picker)
{
    g_clear_error(&picker->fault);
    if (kerf_appearance_save_theme(picker->view.app, picker->names[picker->list.selected],
                                   &picker->fault))
        kerf_view_close(&picker->view);
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    Picker *picker = (Picker *)view;
    KerfAction global = kerf_action_for(KERF_SCOPE_GLOBAL, input->key);
    if (kerf_action_for(KERF_SCOPE_LIST, input->key) == KERF_ACTION_CHOOSE) {
        save(picker);
    } else if (kerf_list_input(&picker->list, input->key)) {
        preview(picker);
    } else if (global == KERF_ACTION_CANCEL || global == KERF_ACTION_INTERRUPT) {
        kerf_style_set_theme(&picker->before);
        kerf_view_close(view);
    } else {
        return FALSE;
    }
    return TRUE;
}

static void
clear(KerfView *view)
{
    Picker *picker = (Picker *)view;
    g_strfreev(picker->names);
    g_free(picker->description);
    g_clear_error(&picker->fault);
}

void
kerf_themes_open(KerfApp *app)
{
    static const KerfViewOps ops = { .draw = draw, .input = input, .clear = clear };
    Picker *picker = kerf_view_open(app, &ops, sizeof(Picker));
    g_autofree char *saved =
        kerf_theme_fold(kerf_json_get_string(kerf_preferences(), "theme", KERF_DEFAULT_THEME));
    picker->before = *kerf_style_theme();
    picker->names = kerf_theme_names();
    picker->list.count = (int)g_strv_length(picker->names);
    picker->saved = -1;
    for (int i = 0; i < picker->list.count; i++)
        if (g_str_equal(picker->names[i], saved))
            picker->list.selected = picker->saved = i;
    preview(picker);
}
