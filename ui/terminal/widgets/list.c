#include "terminal/widgets/list.h"

#include "terminal/actions.h"

static void
select_row(KerfList *list, int index)
{
    list->selected = MAX(MIN(index, list->count - 1), 0);
}

gboolean
kerf_list_input(KerfList *list, KerfKey key)
{
    KerfAction action = kerf_action_for(KERF_SCOPE_LIST, key);
    if (action == KERF_ACTION_NONE)
        action = kerf_action_for(KERF_SCOPE_SCROLL, key);
    const int steps[KERF_N_ACTIONS] = {
        [KERF_ACTION_PREVIOUS] = -1,
        [KERF_ACTION_NEXT] = 1,
        [KERF_ACTION_PAGE_UP] = -list->height,
        [KERF_ACTION_PAGE_DOWN] = list->height,
        [KERF_ACTION_SCROLL_TOP] = -list->count,
        [KERF_ACTION_SCROLL_END] = list->count,
    };
    select_row(list, list->selected + steps[action]);
    return steps[action] != 0;
}

void
kerf_list_draw(KerfList *list, KerfRect area, KerfRowFunc row, gpointer user_data)
{
    list->height = MAX(area.height, 1);
    select_row(list, list->selected);
    list->top = CLAMP(list->top, list->selected - list->height + 1, list->selected);
    list->top = MAX(MIN(list->top, list->count - list->height), 0);
    for (int index = list->top; index < MIN(list->count, list->top + area.height); index++) {
        gboolean selected = index == list->selected;
        g_autoptr(KerfLine) line = kerf_line_of(KERF_STYLE_SELECTED, selected ? "› " : "  ");
        row(line, index, area.width, selected, user_data);
        kerf_line_clip(line, area.width);
        kerf_canvas_line(area, index - list->top, line);
    }
}
