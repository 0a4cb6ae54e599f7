#include "terminal/input/form.h"

#include "terminal/widgets/hints.h"

enum { EDITOR_ROWS = 4 };

struct KerfForm {
    char *question;
    GStrv options;
    int count; /* of the options; the row after them is the editor's */
    gboolean multiple;
    gboolean *ticked;
    KerfEditor *editor;
    int selected;

    /* In rows of the screen, as of the last frame. */
    int top, height;
    int *starts;   /* of each option, the editor, and the end */
    gboolean seek; /* the next frame scrolls to the selected one */
};

KerfForm *
kerf_form_new(const cJSON *request)
{
    KerfForm *form = g_new0(KerfForm, 1);
    form->question = g_strdup(kerf_json_get_string(request, "question", ""));
    form->options = kerf_json_get_strv(request, "options");
    form->count = (int)g_strv_length(form->options);
    form->multiple = form->count > 0 && kerf_json_get_bool(request, "multiple", FALSE);
    form->ticked = g_new0(gboolean, form->count + 1);
    form->starts = g_new0(int, form->count + 2);
    form->editor = kerf_editor_new();
    return form;
}

void
kerf_form_free(KerfForm *form)
{
    g_free(form->question);
    g_strfreev(form->options);
    g_free(form->ticked);
    g_free(form->starts);
    kerf_editor_free(form->editor);
    g_free(form);
}

KerfEditor *
kerf_form_editor(const KerfForm *form)
{
    return form->editor;
}

static KerfLine *
mark_of(const KerfForm *form, int index, gboolean selected)
{
    KerfLine *mark = kerf_line_of(KERF_STYLE_SELECTED, selected ? "› " : "  ");
    gboolean ticked =
        index < form->count ? form->ticked[index] : !kerf_editor_is_empty(form->editor);
    if (form->multiple)
        kerf_line_add(mark, ticked ? KERF_STYLE_SUCCESS : KERF_STYLE_DETAIL,
                      ticked ? "[✓] " : "[ ] ");
    return mark;
}

static int
mark_width(const KerfForm *form)
{
    g_autoptr(KerfLine) mark = mark_of(form, form->count, FALSE);
    return mark->width;
}

/* The editor's rows hold only its mark. */
static GPtrArray *
layout(KerfForm *form, int width, int editor_limit, gboolean active)
{
    GPtrArray *rows = kerf_lines_new();
    g_autoptr(KerfLine) sign = kerf_line_of(KERF_STYLE_WARNING | KERF_BOLD, "? ");
    kerf_lines_wrap_text(rows, KERF_STYLE_HEADING, form->question,
                         (KerfFlow){ .width = width, .first = sign });
    for (int i = 0; i <= form->count; i++) {
        gboolean selected = active && i == form->selected;
        g_autoptr(KerfLine) mark = mark_of(form, i, selected);
        form->starts[i] = (int)rows->len;
        kerf_lines_wrap_text(rows, selected ? KERF_STYLE_SELECTED : KERF_STYLE_TEXT,
                             i < form->count ? form->options[i] : "",
                             (KerfFlow){ .width = width, .first = mark });
    }
    int editor_rows =
        kerf_editor_height(form->editor, MAX(width - mark_width(form), 1), MAX(editor_limit, 1));
    while ((int)rows->len < form->starts[form->count] + editor_rows)
        kerf_lines_add(rows, KERF_STYLE_TEXT, "");
    form->starts[form->count + 1] = (int)rows->len;
    return rows;
}

int
kerf_form_height(KerfForm *form, int width)
{
    g_autoptr(GPtrArray) rows = layout(form, width, EDITOR_ROWS, FALSE);
    return (int)rows->len;
}

static int
rows_below(const KerfForm *form, int index)
{
    return form->starts[index + 1] - form->top - form->height;
}

static void
draw_editor(KerfForm *form, KerfRect area, gboolean focused)
{
    int start = form->starts[form->count] - form->top;
    kerf_rect_take_top(&area, start);
    kerf_rect_take_left(&area, mark_width(form));
    area.height = MIN(area.height, form->starts[form->count + 1] - form->starts[form->count]);
    const char *placeholder = form->count > 0 ? "Type your own answer" : "Type your answer";
    if (focused) {
        kerf_editor_draw(form->editor, area, placeholder);
        return;
    }
    g_autoptr(GPtrArray) rows = kerf_lines_new();
    gboolean empty = kerf_editor_is_empty(form->editor);
    if (empty)
        kerf_line_clip(kerf_lines_add(rows, KERF_STYLE_DETAIL, placeholder), area.width);
    else
        kerf_lines_wrap_text(rows, KERF_STYLE_TEXT, kerf_editor_text(form->editor),
                             (KerfFlow){ .width = MAX(area.width, 1) });
    kerf_canvas_lines(area, rows);
}

void
kerf_form_draw(KerfForm *form, KerfRect area, gboolean active)
{
    g_autoptr(GPtrArray) rows = layout(form, area.width, MIN(EDITOR_ROWS, area.height), active);
    form->height = area.height;
    if (form->seek)
        form->top =
            MIN(form->top + MAX(rows_below(form, form->selected), 0), form->starts[form->selected]);
    form->seek = FALSE;
    form->top = MAX(MIN(form->top, (int)rows->len - area.height), 0);
    for (int row = 0; row < area.height && form->top + row < (int)rows->len; row++)
        kerf_canvas_line(area, row, rows->pdata[form->top + row]);
    if (active)
        kerf_canvas_hide_caret();
    draw_editor(form, area, active && form->selected == form->count);
}

static cJSON *
choices_of(const KerfForm *form, gboolean has_text)
{
    cJSON *choices = cJSON_CreateArray();
    for (int i = 0; i < form->count; i++)
        if (form->ticked[i])
            cJSON_AddItemToArray(choices, kerf_json_int(i));
    if (choices->child == NULL && !has_text && form->selected < form->count)
        cJSON_AddItemToArray(choices, kerf_json_int(form->selected));
    if (choices->child == NULL)
        g_clear_pointer(&choices, cJSON_Delete);
    return choices;
}

static cJSON *
answer_of(const KerfForm *form)
{
    g_autofree char *text = g_strstrip(g_strdup(kerf_editor_text(form->editor)));
    gboolean has_text = *text != '\0' && (form->multiple || form->selected == form->count);
    cJSON *choices = choices_of(form, has_text);
    return kerf_json_object("allow", kerf_json_bool(choices != NULL || has_text), "choices",
                            choices, "text", has_text ? kerf_json_string(text) : NULL, NULL);
}

static gboolean
shows_selection(const KerfForm *form)
{
    return form->starts[form->selected] < form->top + form->height &&
           form->starts[form->selected + 1] > form->top;
}

void
kerf_form_add_hints(const KerfForm *form, KerfLine *hints)
{
    g_autoptr(cJSON) answer = answer_of(form);
    gboolean more = rows_below(form, form->count) > 0;
    if (rows_below(form, form->selected) > 0)
        kerf_hint_add(hints, KERF_ACTION_NEXT, "read on");
    if (!shows_selection(form))
        return;
    if (form->multiple && form->selected < form->count)
        kerf_hint_add(hints, KERF_ACTION_TICK, "tick");
    kerf_hint_add(hints, KERF_ACTION_CHOOSE,
                  kerf_json_get_bool(answer, "allow", FALSE) ? "answer" : "skip");
    if (form->count > 0)
        kerf_hint_add_pair(hints, KERF_ACTION_PREVIOUS, KERF_ACTION_NEXT,
                           more ? "move; more below" : "move");
}

static void
select_row(KerfForm *form, int index)
{
    form->selected = index;
    form->seek = TRUE;
}

/* What is out of view is scrolled through before the selection moves on. */
static gboolean
move(KerfForm *form, int step)
{
    int page = MAX(form->height - 1, 1);
    int above = form->top - (form->selected > 0 ? form->starts[form->selected] : 0);
    int hidden = form->seek ? 0 : step > 0 ? rows_below(form, form->selected) : above;
    if (hidden > 0)
        form->top += step * MIN(hidden, page);
    else if (form->selected + step >= 0)
        select_row(form, MIN(form->selected + step, form->count));
    else
        return FALSE;
    return TRUE;
}

gboolean
kerf_form_input(KerfForm *form, const KerfInput *input)
{
    gboolean in_editor = form->selected == form->count;
    KerfAction list = kerf_action_for(KERF_SCOPE_LIST, input->key);
    if (!in_editor && kerf_action_for(KERF_SCOPE_FORM, input->key) == KERF_ACTION_TICK) {
        form->ticked[form->selected] ^= form->multiple && (form->seek || shows_selection(form));
        return TRUE;
    }
    gboolean typing = kerf_input_is_typing(input);
    if ((typing || (in_editor && !kerf_editor_is_empty(form->editor))) &&
        kerf_editor_input(form->editor, input)) {
        select_row(form, form->count);
        return TRUE;
    }
    return (list == KERF_ACTION_PREVIOUS || list == KERF_ACTION_NEXT) &&
           move(form, list == KERF_ACTION_NEXT ? 1 : -1);
}

cJSON *
kerf_form_submit(KerfForm *form)
{
    if (form->seek || shows_selection(form))
        return answer_of(form);
    form->seek = TRUE;
    return NULL;
}
