#include "terminal/panes/bars.h"

#include "base/json.h"
#include "base/paths.h"

enum { GAP = 2, SHORTEST_RULE = 3, SHORTEST_NAME = 8, CONTEXT_WARNING_PERCENT = 85 };

void
kerf_header_draw(KerfRect area, const char *title)
{
    g_autoptr(KerfLine) line = kerf_line_of(KERF_STYLE_ACCENT | KERF_BOLD, "kerf");
    if (title != NULL)
        kerf_line_printf(line, KERF_STYLE_DETAIL, "  %s", title);
    kerf_line_clip(line, area.width - SHORTEST_RULE - 1);
    kerf_line_pad(line, line->width + 1);
    kerf_canvas_rule(area, KERF_STYLE_BORDER);
    area.width = MIN(area.width, line->width);
    kerf_canvas_line(area, 0, line);
}

static KerfLine *
permissions_of(const KerfChat *chat)
{
    g_autofree char *mode = g_strdup(kerf_json_get_string(chat->session, "mode", "normal"));
    KerfStyle style =
        g_str_equal(mode, "normal") ? KERF_STYLE_TEXT : KERF_STYLE_WARNING | KERF_BOLD;
    mode[0] = g_ascii_toupper(mode[0]);
    KerfLine *line = kerf_line_of(style, mode);
    const char *sandbox = kerf_json_get_string(chat->session, "sandbox", NULL);
    if (sandbox != NULL)
        kerf_line_printf(line, g_str_equal(sandbox, "none") ? KERF_STYLE_ERROR : KERF_STYLE_DETAIL,
                         "  sandbox: %s", sandbox);
    return line;
}

static KerfLine *
context_of(const KerfChat *chat)
{
    KerfLine *line = kerf_line_new();
    double window = kerf_json_get_double(chat->session, "context_window", 0);
    double tokens = (double)chat->tally.context_tokens;
    if (tokens > 0 && window > 0) {
        double percent = MAX(100 * tokens / window, 1);
        kerf_line_printf(
            line, percent >= CONTEXT_WARNING_PERCENT ? KERF_STYLE_WARNING : KERF_STYLE_DETAIL,
            "  context %.0f%%", percent);
    } else if (tokens > 0) {
        kerf_line_printf(line, KERF_STYLE_DETAIL, "  context %.1fk", tokens / 1000);
    }
    return line;
}

/* Empty if there is no room for it. */
static KerfLine *
folder_of(const KerfChat *chat, int room)
{
    if (room < SHORTEST_NAME)
        return kerf_line_new();
    g_autofree char *path = kerf_path_abbreviate(kerf_json_get_string(chat->session, "cwd", ""));
    KerfLine *line = kerf_line_of(KERF_STYLE_DETAIL, path);
    for (const char *rest = path; line->width > room && (rest = strchr(rest + 1, '/')) != NULL;) {
        kerf_line_free(line);
        line = kerf_line_of(KERF_STYLE_DETAIL, "…");
        kerf_line_add(line, KERF_STYLE_DETAIL, rest);
    }
    kerf_line_clip(line, room);
    kerf_line_pad(line, line->width + GAP);
    return line;
}

/* When room is short the folder gives way first, then the model. What may run unasked stays. */
void
kerf_status_draw(KerfRect area, const KerfChat *chat)
{
    g_autoptr(KerfLine) permissions = permissions_of(chat);
    g_autoptr(KerfLine) context = context_of(chat);
    int room = area.width - permissions->width - GAP - context->width;

    const char *model = kerf_json_get_string(chat->session, "model", chat->open ? "no model" : "");
    g_autoptr(KerfLine) right = kerf_line_of(KERF_STYLE_DETAIL, model);
    kerf_line_clip(right, room < SHORTEST_NAME ? 0 : room);

    g_autoptr(KerfLine) left = folder_of(chat, room - right->width - GAP);
    kerf_line_append(left, permissions);
    kerf_line_append(right, context);
    kerf_canvas_ends(area, left, right);
}
