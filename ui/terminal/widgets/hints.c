#include "terminal/widgets/hints.h"

#include <string.h>

#define BETWEEN "   "

void
kerf_hint_add_text(KerfLine *line, const char *key, const char *label)
{
    if (line->width > 0)
        kerf_line_add(line, KERF_STYLE_TEXT, BETWEEN);
    kerf_line_add(line, KERF_STYLE_KEY, key);
    kerf_line_printf(line, KERF_STYLE_DETAIL, " %s", label);
}

void
kerf_hint_add(KerfLine *line, KerfAction action, const char *label)
{
    g_autofree char *first = kerf_action_key_name(action);
    if (first != NULL)
        kerf_hint_add_text(line, first, label);
}

void
kerf_hint_add_pair(KerfLine *line, KerfAction back, KerfAction forth, const char *label)
{
    g_autofree char *first = kerf_action_key_name(back);
    g_autofree char *second = kerf_action_key_name(forth);
    if (first == NULL || second == NULL) {
        kerf_hint_add(line, first != NULL ? back : forth, label);
        return;
    }
    g_autofree char *both = g_strconcat(first, "/", second, NULL);
    kerf_hint_add_text(line,
                       g_str_equal(both, "Up/Down")      ? "↑↓"
                       : g_str_equal(both, "Left/Right") ? "←→"
                                                         : both,
                       label);
}

KerfLine *
kerf_hints_fit(const KerfLine *hints, int width)
{
    const char *text = hints->text->str;
    gsize length = kerf_cells_fit(text, hints->text->len, width);
    const char *gap = g_strrstr_len(text, (gssize)(length + strlen(BETWEEN)), BETWEEN);
    length = hints->width > width && gap != NULL ? (gsize)(gap - text) : hints->text->len;

    KerfLine *fitted = kerf_line_new();
    for (guint i = 0; i < hints->spans->len && fitted->text->len < length; i++) {
        const KerfSpan *span = &g_array_index(hints->spans, KerfSpan, i);
        gsize start = fitted->text->len;
        kerf_line_add_len(fitted, span->style, text + start, MIN(span->end, length) - start);
    }
    kerf_line_clip(fitted, width);
    return fitted;
}

void
kerf_hint_add_path(KerfLine *line, const char *path, KerfStyle style, int width)
{
    const char *slash = strrchr(path, '/'), *name = slash != NULL ? slash + 1 : path;
    for (const char *from = path;; from = strchr(from, '/') + 1) {
        g_autoptr(KerfLine) shown = kerf_line_of(KERF_STYLE_DETAIL, from != path ? "…/" : "");
        kerf_line_add_exact(shown, KERF_STYLE_DETAIL, from, name - from);
        kerf_line_add_exact(shown, style, name, strlen(name));
        if (line->width + shown->width <= width || from == name) {
            kerf_line_append(line, shown);
            kerf_line_clip(line, width);
            return;
        }
    }
}

const char *
kerf_hint_spinner(void)
{
    static const char *const frames[] = { "⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏" };
    gint64 tick = g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND / KERF_SPINNER_MS;
    return frames[tick % G_N_ELEMENTS(frames)];
}

char *
kerf_hint_duration(gint64 seconds)
{
    if (seconds < 60)
        return g_strdup_printf("%ds", (int)seconds);
    return g_strdup_printf("%dm %02ds", (int)(seconds / 60), (int)(seconds % 60));
}

char *
kerf_hint_amount(gint64 count)
{
    if (count < 1000)
        return g_strdup_printf("%d", (int)MAX(count, 0));
    gboolean millions = count >= 999500;
    double scaled = (double)count / (millions ? 1e6 : 1e3);
    return g_strdup_printf("%.*f%s", scaled < 9.95, scaled, millions ? "M" : "k");
}
