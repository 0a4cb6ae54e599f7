#include "terminal/widgets/request.h"

#include "base/json.h"
#include "base/text.h"

#include <string.h>

enum { INDENT = 2, EDIT_ROWS = 10, LONGEST_ROW = 250 };

/* Every character of `text`, with `label` before it and a sign where a line had to be broken. */
static void
add_exact(KerfItem *item, const char *label, KerfStyle style, const char *text)
{
    g_autoptr(KerfLine) first = kerf_line_new();
    kerf_line_printf(first, KERF_STYLE_DETAIL, "%*s%s ", INDENT, "", label);
    g_autoptr(KerfLine) next = kerf_line_new();
    kerf_line_pad(next, first->width);
    g_autoptr(KerfLine) broken = kerf_line_new();
    kerf_line_printf(broken, KERF_STYLE_DETAIL, "%*s↪ ", first->width - 2, "");
    const char *at = text;
    do {
        gsize length = strcspn(at, "\n");
        g_autoptr(KerfLine) line = kerf_line_new();
        kerf_line_add_exact(line, style, at, length);
        KerfFlow flow = { item->width, KERF_WRAP_CELLS, at == text ? first : next, broken };
        kerf_lines_wrap(item->lines, line, flow);
        at += length;
    } while (*at++ != '\0');
}

/* The width of the widest name with its colon, or 0 unless all are fit to be labels. */
static int
label_width(const cJSON *arguments, int width)
{
    int widest = 0;
    KERF_JSON_FOREACH(member, cJSON_IsObject(arguments) ? arguments : NULL) {
        gsize length = strspn(member->string, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.");
        if (member->string[length] != '\0' || length > (gsize)width / 2)
            return 0;
        widest = MAX(widest, (int)length + 1);
    }
    return widest;
}

/* One to a row, and text as it reads, without JSON's escapes. */
static void
add_arguments(KerfItem *item, const char *json)
{
    g_autoptr(cJSON) arguments = kerf_json_parse(json, -1, NULL);
    int column = label_width(arguments, item->width);
    if (column == 0 && !g_str_equal(json, "{}"))
        add_exact(item, "with", KERF_STYLE_ACCENT, json);
    KERF_JSON_FOREACH(member, column > 0 ? arguments : NULL) {
        g_autofree char *name = g_strconcat(member->string, ":", NULL);
        g_autofree char *label = g_strdup_printf("%-*s", MIN(column, item->width / 4), name);
        gboolean is_text = cJSON_IsString(member) && *member->valuestring != '\0';
        g_autofree char *value = is_text ? g_strdup(member->valuestring) : kerf_json_print(member);
        add_exact(item, label, is_text ? KERF_STYLE_TEXT : KERF_STYLE_CONSTANT, value);
    }
}

void
kerf_excerpt_layout(KerfItem *item, const char *text, guint rows)
{
    guint limit = item->lines->len + rows;
    g_autofree char *start =
        g_strndup(text, kerf_text_prefix_length(text, strlen(text), (gsize)rows * LONGEST_ROW));
    g_autoptr(KerfLine) bar = kerf_line_of(KERF_STYLE_BORDER, "  │ ");
    kerf_lines_wrap_text(item->lines, KERF_STYLE_DETAIL, start,
                         (KerfFlow){ item->width, KERF_WRAP_WORDS, bar, bar });
    if (item->lines->len > limit + 1) {
        g_ptr_array_set_size(item->lines, (int)limit);
        kerf_line_prepend(kerf_lines_add(item->lines, KERF_STYLE_DETAIL, "…"), bar);
    }
}

/* The editor will show all of it. */
static void
add_text_to_edit(KerfItem *item, const cJSON *approval)
{
    const char *text = kerf_json_get_string(approval, "text", "");
    add_exact(item, "edit", KERF_STYLE_ACCENT, kerf_json_get_string(approval, "name", ""));
    kerf_excerpt_layout(item, text, EDIT_ROWS);
}

void
kerf_request_layout(KerfItem *item, const cJSON *approval, const char *on_row)
{
    const char *obstacle = kerf_json_get_string(approval, "obstacle", NULL);
    const char *why = kerf_json_get_string(approval, "why", obstacle);
    if (why != NULL) {
        g_autoptr(KerfLine) mark = kerf_line_of(KERF_STYLE_WARNING | KERF_BOLD, "  ! ");
        kerf_lines_wrap_text(item->lines, KERF_STYLE_TEXT, why,
                             (KerfFlow){ .width = item->width, .first = mark });
    }
    const char *cwd = kerf_json_get_string(approval, "cwd", NULL);
    if (cwd != NULL)
        add_exact(item, "in", KERF_STYLE_TEXT, cwd);
    g_auto(GStrv) variables = kerf_json_get_strv(approval, "env");
    for (GStrv variable = variables; *variable != NULL; variable++)
        add_exact(item, "with", KERF_STYLE_TEXT, *variable);
    const char *command = kerf_json_get_string(approval, "command", NULL);
    if (command != NULL && g_strcmp0(command, on_row) != 0)
        add_exact(item, "$", KERF_STYLE_ACCENT, command);
    const char *const members[][2] = { { "path", "read" },
                                       { "host", "connect to" },
                                       { "tool", "call" } };
    for (gsize i = 0; i < G_N_ELEMENTS(members); i++) {
        const char *text = kerf_json_get_string(approval, members[i][0], NULL);
        if (text != NULL && g_strcmp0(text, on_row) != 0)
            add_exact(item, members[i][1], KERF_STYLE_ACCENT, text);
    }
    add_arguments(item, kerf_json_get_string(approval, "arguments", "{}"));
    if (g_str_equal(kerf_json_get_string(approval, "kind", ""), "edit"))
        add_text_to_edit(item, approval);
    g_auto(GStrv) items = kerf_json_get_strv(approval, "items");
    for (GStrv line = items; *line != NULL; line++)
        add_exact(item, "•", KERF_STYLE_TEXT, *line);
}
