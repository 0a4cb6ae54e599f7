#include "terminal/panes/extension_list.h"

#include <string.h>

void
kerf_extension_list_init(KerfExtensionList *list)
{
    *list = (KerfExtensionList){
        .rows = g_array_new(FALSE, FALSE, sizeof(KerfExtensionRow)),
        .unfolded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .filter = kerf_editor_new(),
    };
}

void
kerf_extension_list_clear(KerfExtensionList *list)
{
    cJSON_Delete(list->extensions);
    g_array_unref(list->rows);
    g_hash_table_unref(list->unfolded);
    kerf_editor_free(list->filter);
}

static KerfExtensionRow
row_at(const KerfExtensionList *list, int index)
{
    return index < list->list.count ? g_array_index(list->rows, KerfExtensionRow, index)
                                    : (KerfExtensionRow){ 0 };
}

KerfExtensionRow
kerf_extension_list_selected(const KerfExtensionList *list)
{
    return row_at(list, list->list.selected);
}

static const char *
id_of(KerfExtensionRow row)
{
    return kerf_json_get_string(row.extension, "id", "");
}

static gboolean
matches(const KerfExtensionList *list, KerfExtensionRow row)
{
    g_auto(GStrv) words = g_strsplit(kerf_editor_text(list->filter), " ", -1);
    for (GStrv word = words; *word != NULL; word++)
        if (!strcasestr(id_of(row), *word) && !strcasestr(kerf_extension_row_name(row), *word))
            return FALSE;
    return TRUE;
}

/* The selection goes to the row with the names of `kept`, or else to its extension. */
static void
rebuild(KerfExtensionList *list, KerfExtensionRow kept)
{
    g_array_set_size(list->rows, 0);
    KERF_JSON_FOREACH(extension, list->extensions) {
        KerfExtensionRow own = { extension, NULL };
        guint first = list->rows->len;
        gboolean named = matches(list, own);
        gboolean open = !named || g_hash_table_contains(list->unfolded, id_of(own));
        KERF_JSON_FOREACH(tool, open ? kerf_json_get(extension, "tools") : NULL) {
            KerfExtensionRow row = { extension, tool };
            if (matches(list, row))
                g_array_append_val(list->rows, row);
        }
        if (named || list->rows->len > first)
            g_array_insert_val(list->rows, first, own);
    }
    list->list.count = (int)list->rows->len;
    list->list.selected = 0;
    for (int i = 0; i < list->list.count; i++) {
        KerfExtensionRow row = row_at(list, i);
        if (g_str_equal(id_of(row), id_of(kept)) &&
            (row.tool == NULL || g_str_equal(kerf_json_get_string(kept.tool, "name", ""),
                                             kerf_extension_row_name(row))))
            list->list.selected = i;
    }
    /* An extension that is there only for its tools is not what was looked for. */
    if (kept.extension == NULL && list->list.count > 1 && !matches(list, row_at(list, 0)))
        list->list.selected = 1;
}

void
kerf_extension_list_set(KerfExtensionList *list, const cJSON *extensions)
{
    g_autoptr(cJSON) old = list->extensions;
    list->extensions = kerf_json_copy(extensions);
    rebuild(list, kerf_extension_list_selected(list));
}

void
kerf_extension_list_filter(KerfExtensionList *list)
{
    list->list.top = 0;
    rebuild(list, (KerfExtensionRow){ 0 });
}

void
kerf_extension_list_show_tools(KerfExtensionList *list, gboolean shown)
{
    KerfExtensionRow row = kerf_extension_list_selected(list);
    if (shown)
        g_hash_table_add(list->unfolded, g_strdup(id_of(row)));
    else
        g_hash_table_remove(list->unfolded, id_of(row));
    rebuild(list, row);
    /* Its first tools come into view. */
    int below =
        MIN(cJSON_GetArraySize(kerf_json_get(row.extension, "tools")), list->list.height - 1);
    if (shown && row.tool == NULL)
        list->list.top = MAX(list->list.top, list->list.selected + below + 1 - list->list.height);
}

static void
add_row(KerfLine *line, int index, int width, gboolean selected, gpointer list)
{
    KerfExtensionRow row = row_at(list, index);
    kerf_line_add(line, KERF_STYLE_DETAIL,
                  row.tool != NULL                                                 ? "    "
                  : row_at(list, index + 1).tool != NULL                           ? "▾ "
                  : kerf_json_first(kerf_json_get(row.extension, "tools")) != NULL ? "▸ "
                                                                                   : "  ");
    kerf_extension_row_add(line, row, width, selected);
}

void
kerf_extension_list_draw(KerfExtensionList *list, KerfRect area)
{
    g_autoptr(KerfLine) none = kerf_line_of(KERF_STYLE_DETAIL, "  No extension or tool matches.");
    if (list->list.count == 0 && list->extensions != NULL)
        kerf_canvas_line(area, 0, none);
    kerf_list_draw(&list->list, area, add_row, list);
}
