#include "terminal/items/context.h"

#include "base/json.h"
#include "base/text.h"
#include "terminal/widgets/hints.h"

enum { INDENT = 2, WIDEST_BAR = 60, NAME_WIDTH = 28, FIGURES_WIDTH = 13 };

typedef struct {
    KerfItem item;
    cJSON *context;
} Context;

/* Neighbours differ in every theme. */
static KerfStyle
colour_of(int part)
{
    static const KerfStyle colours[] = { KERF_STYLE_FUNCTION, KERF_STYLE_CONSTANT,
                                         KERF_STYLE_KEYWORD,  KERF_STYLE_STRING,
                                         KERF_STYLE_REMOVED,  KERF_STYLE_TYPE };
    return colours[part % G_N_ELEMENTS(colours)];
}

static gint64
tokens_of(const cJSON *object, const char *key)
{
    return CLAMP(kerf_json_get_int(object, key, 0), 0, G_MAXINT32);
}

static void
fill_to(KerfLine *bar, gint64 cells, KerfStyle style, const char *cell)
{
    while (bar->width < INDENT + cells)
        kerf_line_add(bar, style, cell);
}

/* Each part that has any tokens gets a cell. */
static void
add_bar(KerfItem *item, const cJSON *context, gint64 budget)
{
    int width = MIN(item->width - INDENT, WIDEST_BAR), index = 0;
    KerfLine *bar = kerf_lines_add(item->lines, KERF_STYLE_TEXT, "  ");
    gint64 sum = 0;
    KERF_JSON_FOREACH(part, kerf_json_get(context, "parts")) {
        gint64 least = bar->width - INDENT + (tokens_of(part, "tokens") > 0);
        sum += tokens_of(part, "tokens");
        fill_to(bar, MIN(MAX((sum * width + budget / 2) / budget, least), width),
                colour_of(index++), "█");
    }
    fill_to(bar, MIN(tokens_of(context, "compact_at") * width / budget, width), KERF_STYLE_DETAIL,
            "░");
    fill_to(bar, width, KERF_STYLE_DETAIL, "·");
}

static void
add_share(KerfItem *item, KerfLine *name, gint64 tokens, gint64 budget)
{
    int column = MIN(item->width - FIGURES_WIDTH, NAME_WIDTH);
    g_autofree char *amount = kerf_hint_amount(tokens);
    kerf_line_clip(name, column);
    kerf_line_pad(name, column);
    kerf_line_printf(name, KERF_STYLE_TEXT, "%7s", amount);
    double percent = 100.0 * (double)tokens / (double)budget;
    if (tokens > 0 && percent < 1)
        kerf_line_add(name, KERF_STYLE_DETAIL, "   <1%");
    else
        kerf_line_printf(name, KERF_STYLE_DETAIL, "%5.0f%%", percent);
}

static KerfLine *
add_name(KerfItem *item, KerfStyle style, const char *mark, const char *name)
{
    KerfLine *row = kerf_lines_add(item->lines, KERF_STYLE_TEXT, "  ");
    kerf_line_add(row, style, mark);
    kerf_line_printf(row, KERF_STYLE_TEXT, " %s", name);
    return row;
}

static void
layout(KerfItem *item)
{
    const cJSON *context = ((Context *)item)->context;
    gint64 used = tokens_of(context, "used"), budget = MAX(tokens_of(context, "budget"), 1);
    g_autofree char *amount = kerf_hint_amount(used), *whole = kerf_hint_amount(budget);
    KerfLine *heading = kerf_lines_add(item->lines, KERF_STYLE_HEADING, "Context");
    kerf_line_printf(heading, KERF_STYLE_TEXT, "  %s of %s tokens", amount, whole);
    kerf_line_clip(heading, item->width);
    add_bar(item, context, budget);

    int index = 0;
    KERF_JSON_FOREACH(part, kerf_json_get(context, "parts"))
        add_share(item,
                  add_name(item, colour_of(index++), "■", kerf_json_get_string(part, "name", "")),
                  tokens_of(part, "tokens"), budget);
    add_share(item, add_name(item, KERF_STYLE_DETAIL, "□", "Free"), MAX(budget - used, 0), budget);

    gint64 compactions = tokens_of(context, "compactions");
    g_autofree char *limit = kerf_hint_amount(tokens_of(context, "compact_at"));
    g_autofree char *times = kerf_text_count(compactions, "compaction", "compactions");
    g_autoptr(KerfLine) note = kerf_line_new();
    kerf_line_printf(note, KERF_STYLE_DETAIL, "It is compacted at %s, or by /compact.", limit);
    if (compactions > 0)
        kerf_line_printf(note, KERF_STYLE_DETAIL, " %s so far.", times);
    g_autoptr(KerfLine) margin = kerf_line_of(KERF_STYLE_TEXT, "  ");
    kerf_lines_wrap(item->lines, note, (KerfFlow){ .width = item->width, .first = margin });
}

static void
clear(KerfItem *item)
{
    cJSON_Delete(((Context *)item)->context);
}

KerfItem *
kerf_context_item_new(const cJSON *context)
{
    static const KerfItemOps ops = { .layout = layout, .clear = clear };
    Context *item = kerf_item_new(&ops, sizeof(Context));
    item->context = kerf_json_copy(context);
    return &item->item;
}
