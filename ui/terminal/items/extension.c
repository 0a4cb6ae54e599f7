#include "terminal/items/extension.h"

#include "base/paths.h"
#include "base/text.h"
#include "terminal/widgets/hints.h"

enum {
    GAP = 2,
    TOKENS_WIDTH = 6,
    NARROWEST_HEAD = 42,
    WIDEST_HEAD = 64,
    SHORTEST_WORDS = 16,
    LABEL_WIDTH = 10
};

typedef struct {
    KerfItem item;
    KerfExtensionRow row;
} Details;

static const cJSON *
subject_of(KerfExtensionRow row)
{
    return row.tool != NULL ? row.tool : row.extension;
}

const char *
kerf_extension_row_name(KerfExtensionRow row)
{
    return kerf_json_get_string(subject_of(row), row.tool != NULL ? "name" : "id", "");
}

static const char *
state_of(KerfExtensionRow row)
{
    if (row.tool != NULL)
        return kerf_json_get_bool(row.tool, "on", FALSE) ? "on" : "off";
    return kerf_json_get_string(row.extension, "state", "");
}

gboolean
kerf_extension_row_is_on(KerfExtensionRow row)
{
    return g_str_equal(state_of(row), "on");
}

static KerfStyle
style_of(KerfExtensionRow row)
{
    if (!kerf_extension_row_is_on(row))
        return g_str_equal(state_of(row), "off") ? KERF_STYLE_DETAIL : KERF_STYLE_ERROR;
    return kerf_json_first(kerf_json_get(subject_of(row), "errors")) != NULL ? KERF_STYLE_WARNING
                                                                             : KERF_STYLE_SUCCESS;
}

/* Its state if that is not "on", else its errors or its tools. */
static char *
note_of(KerfExtensionRow row)
{
    if (!kerf_extension_row_is_on(row))
        return g_strdup(state_of(row));
    int errors = cJSON_GetArraySize(kerf_json_get(subject_of(row), "errors")), all = 0, on = 0;
    KERF_JSON_FOREACH(tool, kerf_json_get(subject_of(row), "tools")) {
        all++;
        on += kerf_json_get_bool(tool, "on", FALSE);
    }
    return errors > 0 ? kerf_text_count(errors, "error", "errors")
           : on < all ? g_strdup_printf("%d/%d tools", on, all)
           : all > 0  ? kerf_text_count(all, "tool", "tools")
                      : g_strdup("");
}

void
kerf_extension_row_add(KerfLine *line, KerfExtensionRow row, int width, gboolean selected)
{
    KerfStyle style = style_of(row);
    gboolean on = kerf_extension_row_is_on(row);
    int head = CLAMP(width * 3 / 5, NARROWEST_HEAD, WIDEST_HEAD);
    head = head + GAP + SHORTEST_WORDS <= width ? head : width;

    g_autofree char *note = note_of(row);
    g_autofree char *tokens = kerf_hint_amount(kerf_json_get_int(subject_of(row), "tokens", 0));
    g_autoptr(KerfLine) figures =
        kerf_line_of(style == KERF_STYLE_SUCCESS ? KERF_STYLE_DETAIL : style, note);
    kerf_line_printf(figures, KERF_STYLE_TEXT, "%*s", TOKENS_WIDTH, on ? tokens : "");

    kerf_line_add(line, style, on ? "● " : style == KERF_STYLE_ERROR ? "✗ " : "○ ");
    kerf_line_add(line,
                  selected ? KERF_STYLE_SELECTED
                  : on     ? KERF_STYLE_TEXT
                           : KERF_STYLE_DETAIL,
                  kerf_extension_row_name(row));
    kerf_line_clip(line, head - figures->width - (*note != '\0'));
    kerf_line_pad(line, head - figures->width);
    kerf_line_append(line, figures);
    if (head == width)
        return;
    g_autofree char *words =
        kerf_text_headline(kerf_json_get_string(subject_of(row), "description", ""), width);
    kerf_line_printf(line, KERF_STYLE_DETAIL, "%*s%s", GAP, "", words);
}

static void
add_fact(KerfItem *item, const char *label, const char *text)
{
    g_autoptr(KerfLine) first = kerf_line_of(KERF_STYLE_DETAIL, label);
    kerf_line_pad(first, LABEL_WIDTH);
    if (*text != '\0')
        kerf_lines_wrap_text(item->lines, KERF_STYLE_TEXT, text,
                             (KerfFlow){ .width = item->width, .first = first });
}

static void
add_heading(KerfItem *item, KerfExtensionRow row)
{
    g_autoptr(KerfLine) line = kerf_line_of(KERF_STYLE_HEADING, kerf_extension_row_name(row));
    const char *version = kerf_json_get_string(subject_of(row), "version", NULL);
    if (version != NULL)
        kerf_line_printf(line, KERF_STYLE_DETAIL, "  %s", version);
    kerf_line_printf(line, style_of(row), "  %s", state_of(row));
    if (kerf_json_get_bool(subject_of(row), "bundled", FALSE))
        kerf_line_add(line, KERF_STYLE_DETAIL, "  bundled");
    if (row.tool != NULL)
        kerf_line_printf(line, KERF_STYLE_DETAIL, "  %s%s",
                         kerf_json_get_string(row.tool, "effect", ""),
                         kerf_json_get_bool(row.tool, "on_demand", FALSE) ? "  on demand" : "");
    kerf_lines_wrap(item->lines, line, (KerfFlow){ .width = item->width });
}

/* Names with `mark` before each. An entry is a string, or has a `name`. */
static void
add_names(KerfItem *item, const char *label, const char *mark, const cJSON *entries)
{
    g_autoptr(GString) text = g_string_new(NULL);
    KERF_JSON_FOREACH(entry, entries)
        g_string_append_printf(text, "%s%s%s", text->len > 0 ? ", " : "", mark,
                               cJSON_IsString(entry) ? entry->valuestring
                                                     : kerf_json_get_string(entry, "name", ""));
    add_fact(item, label, text->str);
}

static void
add_settings(KerfItem *item, const cJSON *settings)
{
    KERF_JSON_FOREACH(setting, settings) {
        const cJSON *value = kerf_json_get(setting, "value");
        const char *name = kerf_json_get_string(setting, "name", "");
        gboolean secret = cJSON_IsString(value) && g_regex_match_simple("key|token|secret|password",
                                                                        name, G_REGEX_CASELESS, 0);
        g_autofree char *shown = value == NULL ? g_strdup("(not set)")
                                 : secret      ? g_strdup("••••••••")
                                               : kerf_json_print(value);
        g_autofree char *text = g_strdup_printf("%s = %s", name, shown);
        add_fact(item, setting == settings->child ? "settings" : "", text);
        g_autoptr(KerfLine) margin = kerf_line_new();
        kerf_line_pad(margin, LABEL_WIDTH + GAP);
        kerf_lines_wrap_text(item->lines, KERF_STYLE_DETAIL,
                             kerf_json_get_string(setting, "description", ""),
                             (KerfFlow){ .width = item->width, .first = margin });
    }
}

/* A compiler names the file on every line, and its folder would crowd out the rest. */
static void
add_errors(KerfItem *item, KerfExtensionRow row)
{
    const char *path = kerf_json_get_string(row.extension, "path", "");
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(KerfLine) mark = kerf_line_of(style_of(row) | KERF_BOLD, "! ");
    KERF_JSON_FOREACH(error, kerf_json_get(subject_of(row), "errors")) {
        g_autoptr(GString) text = g_string_new(cJSON_GetStringValue(error));
        g_string_replace(text, path, name, 0);
        kerf_lines_wrap_text(item->lines, KERF_STYLE_TEXT, g_strchomp(text->str),
                             (KerfFlow){ .width = item->width, .first = mark });
    }
}

static void
layout(KerfItem *item)
{
    KerfExtensionRow row = ((Details *)item)->row;
    const cJSON *subject = subject_of(row);
    if (subject == NULL)
        return;
    add_heading(item, row);
    add_errors(item, row);
    const char *description = kerf_json_get_string(subject, "description", "");
    if (*description != '\0')
        kerf_lines_wrap_text(item->lines, KERF_STYLE_TEXT, description,
                             (KerfFlow){ .width = item->width });
    if (row.tool != NULL)
        return;
    g_autofree char *path = kerf_path_abbreviate(kerf_json_get_string(subject, "path", ""));
    add_fact(item, "path", path);
    add_names(item, "commands", "/", kerf_json_get(subject, "commands"));
    add_settings(item, kerf_json_get(subject, "settings"));
    add_names(item, "tools", "", kerf_json_get(subject, "tools"));
}

KerfItem *
kerf_extension_item_new(void)
{
    static const KerfItemOps ops = { .layout = layout };
    return kerf_item_new(&ops, sizeof(Details));
}

void
kerf_extension_item_set(KerfItem *item, KerfExtensionRow row)
{
    ((Details *)item)->row = row;
    kerf_item_changed(item);
}
