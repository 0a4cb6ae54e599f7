#include "terminal/widgets/effects.h"

#include "base/text.h"

#include <string.h>

static void
add_list(GPtrArray *lines, const cJSON *list, const KerfLine *label, int width)
{
    g_autoptr(KerfLine) blank = kerf_line_new();
    kerf_line_pad(blank, label->width);
    KERF_JSON_FOREACH(entry, list) {
        const char *text = cJSON_IsString(entry) ? entry->valuestring : "";
        g_autoptr(KerfLine) line = kerf_line_new();
        kerf_line_add_exact(line, KERF_STYLE_TEXT, text, strlen(text));
        kerf_lines_wrap(
            lines, line,
            (KerfFlow){ width, KERF_WRAP_WORDS, entry == list->child ? label : blank, blank });
    }
}

void
kerf_effects_layout(GPtrArray *lines, const cJSON *approval, int indent, int width)
{
    g_autoptr(KerfLine) git = kerf_line_new(), deletes = kerf_line_new();
    kerf_line_printf(git, KERF_STYLE_DETAIL, "%*sgit  ", indent, "");
    add_list(lines, kerf_json_get(approval, "git"), git, width);
    kerf_line_printf(deletes, KERF_STYLE_WARNING, "%*sdeletes ignored  ", indent, "");
    add_list(lines, kerf_json_get(approval, "deleted"), deletes, width);

    gint64 ignored = kerf_json_get_int(approval, "ignored", 0);
    if (ignored > 0) {
        g_autofree char *count = kerf_text_count(ignored, "ignored file", "ignored files");
        KerfLine *line = kerf_lines_add(lines, KERF_STYLE_DETAIL, "");
        kerf_line_printf(line, KERF_STYLE_DETAIL, "%*salso changes %s", indent, "", count);
        kerf_line_clip(line, width);
    }
}
