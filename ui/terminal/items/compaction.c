#include "terminal/items/compaction.h"

#include "base/json.h"
#include "terminal/items/reply.h"
#include "terminal/widgets/hints.h"

typedef struct {
    KerfItem item;
    KerfItem *summary; /* whose parts are this item's */
    cJSON *outcome;    /* NULL while it streams */
} Compaction;

static KerfItem *
summary_of(KerfItem *item)
{
    return ((Compaction *)item)->summary;
}

static void
add_marker(KerfItem *item, const cJSON *outcome)
{
    KerfLine *row = kerf_lines_add(item->lines, KERF_STYLE_BORDER, "── ");
    kerf_line_add(row, KERF_STYLE_ACCENT | KERF_BOLD,
                  outcome != NULL ? "Compacted" : "Compacting the conversation");
    if (outcome != NULL) {
        g_autofree char *before = kerf_hint_amount(kerf_json_get_int(outcome, "before", 0));
        g_autofree char *after = kerf_hint_amount(kerf_json_get_int(outcome, "after", 0));
        kerf_line_printf(row, KERF_STYLE_TEXT, "  %s → %s tokens", before, after);
    }
    if (outcome != NULL && item->detail != KERF_DETAIL_EXPANDED)
        kerf_hint_add(row, KERF_ACTION_EXPAND, "summary");
    kerf_line_pad(row, row->width + 1);
    while (row->width < item->width)
        kerf_line_add(row, KERF_STYLE_BORDER, "─");
    kerf_line_clip(row, item->width);
}

static void
layout(KerfItem *item)
{
    const Compaction *compaction = (Compaction *)item;
    add_marker(item, compaction->outcome);
    const char *archive = kerf_json_get_string(compaction->outcome, "archive", NULL);
    g_autoptr(KerfLine) margin = kerf_line_of(KERF_STYLE_TEXT, "   ");
    g_autoptr(KerfLine) where = kerf_line_of(KERF_STYLE_DETAIL, "What was cut is in ");
    if (archive != NULL) {
        kerf_line_add(where, KERF_STYLE_DETAIL, archive);
        kerf_lines_wrap(item->lines, where, (KerfFlow){ .width = item->width, .first = margin });
    }
    kerf_item_set_detail(compaction->summary, item->detail);
    const GPtrArray *glimpse = kerf_item_lines(compaction->summary, item->width);
    for (guint i = 0; compaction->outcome == NULL && i < glimpse->len; i++)
        kerf_line_append(kerf_lines_add(item->lines, KERF_STYLE_TEXT, ""), glimpse->pdata[i]);
}

static guint
count_parts(KerfItem *item)
{
    return kerf_item_count_parts(summary_of(item)) - 1;
}

static void
layout_part(KerfItem *item, guint part, GPtrArray *lines)
{
    summary_of(item)->ops->layout_part(summary_of(item), part, lines);
}

static KerfSlice
source(KerfItem *item, guint part)
{
    const char *archive = kerf_json_get_string(((Compaction *)item)->outcome, "archive", "");
    return part > 0 ? summary_of(item)->ops->source(summary_of(item), part)
                    : (KerfSlice){ archive, strlen(archive) };
}

static guint
count_clips(KerfItem *item)
{
    return kerf_item_count_clips(summary_of(item));
}

static char *
clip(KerfItem *item, guint index, KerfClip *about)
{
    char *text = kerf_item_clip(summary_of(item), index, about);
    about->noun = "summary";
    return text;
}

static void
clear(KerfItem *item)
{
    kerf_item_free(summary_of(item));
    cJSON_Delete(((Compaction *)item)->outcome);
}

static cJSON *
pack(KerfItem *item)
{
    const cJSON *outcome = ((Compaction *)item)->outcome;
    g_autofree char *summary = clip(item, 0, &(KerfClip){ 0 });
    cJSON *event = kerf_json_pick(outcome, "before", "after", "archive", NULL);
    kerf_json_set(event, "summary", kerf_json_string(summary));
    return event;
}

static KerfItem *
unpack(cJSON *event, G_GNUC_UNUSED KerfItem *previous)
{
    KerfItem *item = kerf_compaction_item_new();
    kerf_compaction_item_finish(item, event);
    return item;
}

KerfItem *
kerf_compaction_item_new(void)
{
    static const KerfItemOps ops = {
        .layout = layout,
        .clear = clear,
        .folds = TRUE,
        .count_parts = count_parts,
        .layout_part = layout_part,
        .source = source,
        .count_clips = count_clips,
        .clip = clip,
        .pack = pack,
        .unpack = unpack,
    };
    Compaction *compaction = kerf_item_new(&ops, sizeof(Compaction));
    compaction->summary = kerf_reply_item_new(KERF_REPLY_THINKING);
    return &compaction->item;
}

void
kerf_compaction_item_delta(KerfItem *item, const cJSON *event)
{
    Compaction *compaction = (Compaction *)item;
    if (kerf_json_get_bool(event, "restart", FALSE)) {
        kerf_item_free(compaction->summary);
        compaction->summary = kerf_reply_item_new(KERF_REPLY_THINKING);
    }
    kerf_reply_item_append(compaction->summary, kerf_json_get_string(event, "text", ""));
    kerf_item_changed(item);
}

void
kerf_compaction_item_finish(KerfItem *item, const cJSON *event)
{
    Compaction *compaction = (Compaction *)item;
    compaction->outcome = kerf_json_pick(event, "before", "after", "archive", NULL);
    kerf_reply_item_set(compaction->summary, kerf_json_get_string(event, "summary", ""));
    kerf_item_changed(item);
}
