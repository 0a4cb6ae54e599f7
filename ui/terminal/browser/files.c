#include "terminal/browser/files.h"

#include "terminal/browser/icons.h"
#include "terminal/preferences.h"

#include <string.h>

enum { INDENT = 2, MARK_WIDTH = 2, SHORTEST_NAME = 16 };

KerfFiles *
kerf_files_new(void)
{
    KerfFiles *files = g_new0(KerfFiles, 1);
    files->tree = kerf_tree_new();
    files->rows = g_array_new(FALSE, FALSE, sizeof(KerfTreeRow));
    return files;
}

void
kerf_files_free(KerfFiles *files)
{
    kerf_files_end_search(files);
    kerf_tree_free(files->tree);
    g_array_unref(files->rows);
    g_free(files->chosen);
    g_free(files);
}

static const KerfTreeRow *
row_at(const KerfFiles *files, int index)
{
    return &g_array_index(files->rows, KerfTreeRow, index);
}

gboolean
kerf_files_shows_tree(const KerfFiles *files)
{
    return files->found == NULL && !files->changed_only;
}

static void
make_rows(KerfFiles *files)
{
    g_array_set_size(files->rows, 0);
    if (kerf_files_shows_tree(files)) {
        kerf_tree_add_rows(files->tree, files->rows);
        return;
    }
    const GPtrArray *paths =
        files->found != NULL ? files->found : kerf_tree_marks(files->tree)->changed;
    for (guint i = 0; i < paths->len; i++)
        g_array_append_vals(files->rows, &(KerfTreeRow){ .path = paths->pdata[i] }, 1);
}

static void
update(KerfFiles *files)
{
    if (files->version == kerf_tree_version(files->tree))
        return;
    files->version = kerf_tree_version(files->tree);
    make_rows(files);
    KerfList *list = &files->list;
    list->count = (int)files->rows->len;
    for (int i = 0; files->chosen != NULL && i < list->count; i++) {
        if (g_str_equal(row_at(files, i)->path, files->chosen)) {
            list->top = i - (files->jumping ? list->height / 2 : list->selected - list->top);
            files->jumping = FALSE;
            list->selected = i;
            break;
        }
    }
    list->selected = MAX(MIN(list->selected, list->count - 1), 0);
}

static void
choose(KerfFiles *files, const char *path)
{
    char *copy = g_strdup(path);
    g_free(files->chosen);
    files->chosen = copy;
    files->jumping = FALSE;
}

const char *
kerf_files_selected(KerfFiles *files)
{
    update(files);
    if (files->list.count == 0)
        return NULL;
    const char *path = row_at(files, files->list.selected)->path;
    if (files->chosen == NULL)
        choose(files, path);
    /* Its row is on the way, and keys that come before it are meant for it. */
    return kerf_files_shows_tree(files) && kerf_tree_is_listing(files->tree) ? files->chosen : path;
}

void
kerf_files_move(KerfFiles *files, int rows)
{
    update(files);
    KerfList *list = &files->list;
    if (list->count == 0)
        return;
    list->selected = (int)CLAMP((gint64)list->selected + rows, 0, list->count - 1);
    choose(files, row_at(files, list->selected)->path);
}

gboolean
kerf_files_click(KerfFiles *files, int row)
{
    update(files);
    if (row < 0 || row >= files->list.height || files->list.top + row >= files->list.count)
        return FALSE;
    kerf_files_move(files, files->list.top + row - files->list.selected);
    return TRUE;
}

void
kerf_files_go_out(KerfFiles *files)
{
    const char *path = kerf_files_selected(files);
    if (path == NULL || !kerf_files_shows_tree(files))
        return;
    if (kerf_tree_is_open(files->tree, path)) {
        kerf_tree_set_open(files->tree, path, FALSE);
        return;
    }
    int index = files->list.selected, depth = row_at(files, index)->depth;
    while (depth > 0 && row_at(files, index)->depth >= depth)
        index--;
    kerf_files_move(files, index - files->list.selected);
}

void
kerf_files_go_to(KerfFiles *files, const char *path)
{
    g_autofree char *wanted = g_strdup(path);
    kerf_files_end_search(files);
    files->changed_only = FALSE;
    choose(files, wanted);
    files->jumping = TRUE;
    kerf_tree_reveal(files->tree, wanted);
}

void
kerf_files_set_changed_only(KerfFiles *files, gboolean changed_only)
{
    const char *path = kerf_files_selected(files);
    if (!changed_only && path != NULL)
        kerf_files_go_to(files, path);
    files->changed_only = changed_only;
    files->list.selected = files->list.top = 0;
    files->version = 0;
    if (changed_only && path != NULL &&
        kerf_marks_get(kerf_tree_marks(files->tree), path) == KERF_MARK_NONE)
        choose(files, NULL);
}

void
kerf_files_show_found(KerfFiles *files, const cJSON *found)
{
    if (files->found == NULL)
        files->before_search = g_steal_pointer(&files->chosen);
    g_clear_pointer(&files->found, g_ptr_array_unref);
    files->found = g_ptr_array_new_with_free_func(g_free);
    KERF_JSON_FOREACH(match, found)
        g_ptr_array_add(files->found, g_strdup(kerf_json_get_string(match, "path", "")));
    choose(files, NULL);
    files->list.selected = 0;
    files->version = 0;
}

void
kerf_files_end_search(KerfFiles *files)
{
    if (files->found == NULL)
        return;
    g_clear_pointer(&files->found, g_ptr_array_unref);
    g_free(files->chosen);
    files->chosen = g_steal_pointer(&files->before_search);
    files->version = 0;
}

static KerfStyle
mark_style(KerfMark mark)
{
    switch (mark) {
    case KERF_MARK_ADDED:
    case KERF_MARK_UNTRACKED:
        return KERF_STYLE_ADDED;
    case KERF_MARK_DELETED:
        return KERF_STYLE_REMOVED;
    case KERF_MARK_CONFLICTED:
        return KERF_STYLE_ERROR;
    default:
        return KERF_STYLE_MODIFIED;
    }
}

static KerfStyle
name_style(const KerfTreeRow *row, KerfMark mark)
{
    if (mark == KERF_MARK_IGNORED)
        return KERF_STYLE_DETAIL;
    if (kerf_browser_is_folder(row->path))
        return KERF_STYLE_FOLDER;
    return mark == KERF_MARK_DELETED ? KERF_STYLE_REMOVED : KERF_STYLE_TEXT;
}

static void
add_name(KerfLine *line, const KerfFiles *files, const KerfTreeRow *row, KerfStyle style,
         KerfStyle tint)
{
    const char *name = kerf_browser_name(row->path);
    gboolean folder = kerf_browser_is_folder(name), tree = kerf_files_shows_tree(files);
    gboolean open = tree && kerf_tree_is_open(files->tree, row->path);
    if (kerf_json_get_bool(kerf_preferences(), "icons", FALSE))
        kerf_line_printf(line, (folder ? style & KERF_ROLE_MASK : KERF_STYLE_DETAIL) | tint, "%s ",
                         folder ? kerf_icon_for_folder(open) : kerf_icon_for_file(name));
    else if (tree)
        kerf_line_add(line, KERF_STYLE_DETAIL | tint, !folder ? "  " : open ? "▾ " : "▸ ");
    kerf_line_add_len(line, style | tint, name, strlen(name) - (folder && tree));
    if (row->link)
        kerf_line_add(line, KERF_STYLE_DETAIL | tint, " →");
    if (!tree && name > row->path)
        kerf_line_printf(line, KERF_STYLE_DETAIL | tint, "  %.*s", (int)(name - row->path - 1),
                         row->path);
}

static void
draw_row(const KerfFiles *files, KerfRect area, int index, gboolean focused)
{
    const KerfTreeRow *row = row_at(files, index);
    gboolean selected = index == files->list.selected;
    KerfStyle tint = selected && focused ? KERF_ON(KERF_STYLE_CURSOR_ROW) : 0;
    KerfMark mark = kerf_marks_get(kerf_tree_marks(files->tree), row->path);
    gboolean marked = mark != KERF_MARK_NONE && mark != KERF_MARK_IGNORED;

    g_autoptr(KerfLine) line = kerf_line_new();
    line->fill = KERF_STYLE_TEXT | tint;
    kerf_line_add(line, (focused ? KERF_STYLE_SELECTED : KERF_STYLE_DETAIL) | tint,
                  selected ? "› " : "  ");
    kerf_line_pad(line, MIN(line->width + INDENT * row->depth, area.width - SHORTEST_NAME));
    add_name(line, files, row, name_style(row, mark) | (selected ? KERF_BOLD : 0), tint);
    kerf_line_clip(line, area.width - (marked ? MARK_WIDTH : 0));
    if (marked) {
        kerf_line_pad(line, area.width - 1);
        kerf_line_add(line, mark_style(mark) | tint,
                      kerf_browser_is_folder(row->path) ? "•" : (char[]){ (char)mark, '\0' });
    }
    kerf_canvas_line(area, index - files->list.top, line);
}

static const char *
why_empty(const KerfFiles *files)
{
    if (files->found != NULL)
        return "No file matches.";
    if (!files->changed_only)
        return kerf_tree_is_listing(files->tree) ? "" : "There are no files.";
    if (kerf_tree_awaits_git(files->tree) || kerf_tree_trouble(files->tree) != NULL)
        return "";
    return kerf_tree_marks(files->tree)->repository ? "Nothing has changed."
                                                    : "Not a git repository.";
}

void
kerf_files_draw(KerfFiles *files, KerfRect area, gboolean focused)
{
    update(files);
    KerfList *list = &files->list;
    list->height = MAX(area.height, 1);
    list->top = CLAMP(list->top, list->selected - list->height + 1, list->selected);
    list->top = MAX(MIN(list->top, list->count - list->height), 0);
    for (int index = list->top; index < MIN(list->count, list->top + area.height); index++)
        draw_row(files, area, index, focused);
    if (list->count == 0) {
        g_autoptr(KerfLine) line = kerf_line_of(KERF_STYLE_DETAIL, why_empty(files));
        kerf_line_clip(line, area.width);
        kerf_canvas_line(area, 0, line);
    }
}
