#include "terminal/input/menu.h"

#include <string.h>

enum { MOST_ROWS = 8, WIDEST_NAME = 28, GAP = 2, THUMB_WIDTH = 2 };

static void
clear_choice(gpointer data)
{
    KerfChoice *choice = data;
    g_free(choice->text);
    g_free(choice->label);
    g_free(choice->usage);
    g_free(choice->detail);
}

static const KerfChoice *
choice_at(const KerfMenu *menu, int index)
{
    return &g_array_index(menu->choices, KerfChoice, index);
}

void
kerf_menu_close(KerfMenu *menu)
{
    g_clear_pointer(&menu->choices, g_array_unref);
    g_free(menu->pattern);
    g_free(menu->notice);
    *menu = (KerfMenu){ 0 };
}

void
kerf_menu_start(KerfMenu *menu, const char *pattern, const char *notice)
{
    KerfMenu fresh = { g_array_new(FALSE, FALSE, sizeof(KerfChoice)), g_strdup(pattern),
                       g_strdup(notice), .rows = menu->rows };
    g_array_set_clear_func(fresh.choices, clear_choice);
    kerf_menu_close(menu);
    *menu = fresh;
}

void
kerf_menu_add(KerfMenu *menu, const char *text, const char *label, const char *usage,
              const char *detail)
{
    KerfChoice choice = { g_strdup(text), g_strdup(label), g_strdup(usage), g_strdup(detail) };
    g_array_append_val(menu->choices, choice);
    menu->list.count++;
}

const char *
kerf_menu_selected(const KerfMenu *menu)
{
    return menu->list.count > 0 ? choice_at(menu, menu->list.selected)->text : NULL;
}

gboolean
kerf_menu_offers(const KerfMenu *menu, const char *text)
{
    for (int i = 0; i < menu->list.count; i++)
        if (g_str_equal(choice_at(menu, i)->text, text))
            return TRUE;
    return FALSE;
}

gboolean
kerf_menu_move(KerfMenu *menu, int step)
{
    if (menu->list.count == 0)
        return FALSE;
    menu->list.selected = (menu->list.selected + step + menu->list.count) % menu->list.count;
    menu->moved = TRUE;
    return TRUE;
}

int
kerf_menu_height(KerfMenu *menu, int limit)
{
    menu->rows = MAX(menu->rows, CLAMP(menu->list.count, menu->notice != NULL, MOST_ROWS));
    return CLAMP(limit, 0, menu->rows);
}

/* Stresses the pattern where it stands whole, or else its letters, as late as they can be. */
static void
add_label(KerfLine *line, const char *label, const char *pattern, KerfStyle style)
{
    gsize length = strlen(label), left = strlen(pattern);
    g_autofree char *stressed = g_malloc0(length + 1);
    const char *whole = strcasestr(label, pattern);
    for (gsize at = whole != NULL ? whole - label + left : length; at-- > 0 && left > 0;) {
        stressed[at] = (char)(g_ascii_tolower(label[at]) == g_ascii_tolower(pattern[left - 1]));
        left -= stressed[at];
    }
    for (gsize start = 0, end = 0; start < length; start = end) {
        while (end < length && stressed[end] == stressed[start])
            end = g_utf8_next_char(label + end) - label;
        kerf_line_add_len(line, style | (stressed[start] ? KERF_BOLD | KERF_UNDERLINE : 0),
                          label + start, end - start);
    }
}

/* Of the column before the details. */
static int
name_width(const KerfMenu *menu)
{
    gsize widest = 0;
    for (int i = 0; i < menu->list.count; i++) {
        const KerfChoice *choice = choice_at(menu, i);
        widest =
            MAX(widest, strlen(choice->label) + (choice->usage ? strlen(choice->usage) + 1 : 0));
    }
    return (int)MIN(widest, WIDEST_NAME);
}

static void
add_row(KerfLine *line, int index, G_GNUC_UNUSED int width, gboolean selected, gpointer user_data)
{
    const KerfMenu *menu = user_data;
    const KerfChoice *choice = choice_at(menu, index);
    int margin = line->width;
    add_label(line, choice->label, menu->pattern, selected ? KERF_STYLE_SELECTED : KERF_STYLE_TEXT);
    if (choice->usage != NULL)
        kerf_line_printf(line, KERF_STYLE_DETAIL, " %s", choice->usage);
    if (choice->detail == NULL)
        return;
    kerf_line_pad(line, MAX(margin + name_width(menu), line->width) + GAP);
    kerf_line_add(line, selected ? KERF_STYLE_TEXT : KERF_STYLE_DETAIL, choice->detail);
}

/* Shows that there are more choices, and where these lie among them. */
static void
draw_thumb(const KerfList *list, KerfRect column)
{
    int length = MAX(column.height * column.height / list->count, 1);
    int top = list->top * (column.height - length) / (list->count - column.height);
    for (int row = 0; row < column.height; row++) {
        gboolean on = row >= top && row < top + length;
        g_autoptr(KerfLine) line =
            kerf_line_of(on ? KERF_STYLE_DETAIL : KERF_STYLE_BORDER, on ? " ┃" : " │");
        kerf_canvas_line(column, row, line);
    }
}

void
kerf_menu_draw(KerfMenu *menu, KerfRect area)
{
    menu->seen = area.height > 0;
    if (menu->list.count > 0) {
        gboolean scrolls = area.height > 1 && menu->list.count > area.height;
        KerfRect rows = kerf_rect_take_left(&area, area.width - (scrolls ? THUMB_WIDTH : 0));
        kerf_list_draw(&menu->list, rows, add_row, menu);
        if (scrolls)
            draw_thumb(&menu->list, area);
    } else if (menu->notice != NULL) {
        g_autoptr(KerfLine) line = kerf_line_new();
        kerf_line_printf(line, KERF_STYLE_DETAIL, "  %s", menu->notice);
        kerf_line_clip(line, area.width);
        kerf_canvas_line(area, 0, line);
    }
}
