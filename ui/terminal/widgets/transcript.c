#include "terminal/widgets/transcript.h"

#include "terminal/preferences.h"
#include "terminal/widgets/shelf.h"

enum { SCROLL_ROWS = 3, PAGE_OVERLAP = 2, NO_ANCHOR = -1, ITEMS_AT_HAND = 32 };

struct KerfTranscript {
    KerfShelf *items;
    int width, height;
    KerfRect area;
    KerfPlace top, bottom; /* the first row in view, and the one after the last */
    gint64 anchor; /* the ink above `top` in its part, kept so that many resizes do not drift */
    gboolean following, expanded, compact;
    KerfItem *revealed;
};

KerfTranscript *
kerf_transcript_new(void)
{
    KerfTranscript *transcript = g_new0(KerfTranscript, 1);
    transcript->items = kerf_shelf_new();
    transcript->following = TRUE;
    transcript->anchor = NO_ANCHOR;
    return transcript;
}

void
kerf_transcript_free(KerfTranscript *transcript)
{
    kerf_shelf_free(transcript->items);
    g_free(transcript);
}

KerfItem *
kerf_transcript_add(KerfTranscript *transcript, KerfItem *item)
{
    kerf_shelf_add(transcript->items, item);
    return item;
}

guint
kerf_transcript_count(const KerfTranscript *transcript)
{
    return kerf_shelf_count(transcript->items);
}

void
kerf_transcript_put_away(KerfTranscript *transcript)
{
    guint count = kerf_transcript_count(transcript);
    if (!transcript->following)
        return;
    transcript->revealed = NULL;
    kerf_shelf_put_away(transcript->items,
                        count - MIN(count, ITEMS_AT_HAND + (guint)transcript->height));
}

KerfItem *
kerf_transcript_item(const KerfTranscript *transcript, guint index)
{
    KerfItem *item = kerf_shelf_get(transcript->items, index);
    KerfDetail folded = transcript->compact ? KERF_DETAIL_COMPACT : KERF_DETAIL_USUAL;
    kerf_item_set_detail(item,
                         transcript->expanded != item->flipped ? KERF_DETAIL_EXPANDED : folded);
    return item;
}

const GPtrArray *
kerf_transcript_rows(const KerfTranscript *transcript, KerfPlace place)
{
    return kerf_item_part(kerf_transcript_item(transcript, place.item), place.part,
                          transcript->width);
}

int
kerf_place_compare(KerfPlace a, KerfPlace b)
{
    if (a.item != b.item)
        return a.item < b.item ? -1 : 1;
    if (a.part != b.part)
        return a.part < b.part ? -1 : 1;
    return (a.row > b.row) - (a.row < b.row);
}

static guint
parts_of(const KerfTranscript *transcript, guint index)
{
    return kerf_item_count_shown_parts(kerf_transcript_item(transcript, index));
}

static gboolean
is_end(const KerfTranscript *transcript, KerfPlace place)
{
    return place.item == kerf_transcript_count(transcript);
}

static int
end_row(const KerfTranscript *transcript, KerfPlace place)
{
    return (int)kerf_transcript_rows(transcript, place)->len;
}

/* 0, 1, or something more. */
static int
rough_height(const KerfTranscript *transcript, guint index)
{
    return parts_of(transcript, index) > 1 ? G_MAXINT
                                           : end_row(transcript, (KerfPlace){ .item = index });
}

static gboolean
is_tight(const KerfTranscript *transcript, guint index)
{
    return kerf_shelf_get(transcript->items, index)->ops->tight;
}

/* -1 if a blank row comes first. */
static int
first_row(const KerfTranscript *transcript, KerfPlace place)
{
    if (is_end(transcript, place) || place.part > 0 || rough_height(transcript, place.item) == 0)
        return 0;
    for (guint below = place.item;
         below > 0 && is_tight(transcript, below) && is_tight(transcript, below - 1); below--) {
        int height = rough_height(transcript, below - 1);
        if (height > 0)
            return height > 1 ? -1 : 0;
    }
    return -1;
}

/* Stops at either end. */
static KerfPlace
moved(const KerfTranscript *transcript, KerfPlace place, int rows)
{
    place.row += rows;
    while (place.row < first_row(transcript, place) && (place.item > 0 || place.part > 0)) {
        place.row -= first_row(transcript, place);
        if (place.part == 0)
            place.part = parts_of(transcript, --place.item);
        place.part--;
        place.row += end_row(transcript, place);
    }
    place.row = MAX(place.row, first_row(transcript, place));
    while (!is_end(transcript, place) && place.row >= end_row(transcript, place)) {
        place.row -= end_row(transcript, place);
        if (++place.part == parts_of(transcript, place.item))
            place = (KerfPlace){ place.item + 1, 0, place.row };
        place.row += first_row(transcript, place);
    }
    return is_end(transcript, place) ? (KerfPlace){ .item = place.item } : place;
}

/* If the top row has been folded away, the start of its item takes its place. */
static void
mend_top(KerfTranscript *transcript)
{
    KerfPlace *top = &transcript->top;
    if (is_end(transcript, *top))
        return;
    if (top->part >= parts_of(transcript, top->item) || top->row >= end_row(transcript, *top)) {
        *top = (KerfPlace){ .item = top->item };
        transcript->anchor = NO_ANCHOR;
    }
    top->row = MAX(top->row, first_row(transcript, *top));
}

static void
settle(KerfTranscript *transcript)
{
    const KerfItem *revealed = transcript->revealed;
    if (revealed != NULL)
        transcript->top = (KerfPlace){ .item = revealed->index };
    if (revealed != NULL || !transcript->following) {
        mend_top(transcript);
        transcript->top = moved(transcript, transcript->top, 0);
        transcript->bottom = moved(transcript, transcript->top, transcript->height);
        transcript->following = is_end(transcript, transcript->bottom);
    }
    if (transcript->following) {
        transcript->bottom = (KerfPlace){ .item = kerf_transcript_count(transcript) };
        transcript->top = moved(transcript, transcript->bottom, -transcript->height);
    }
}

/* A measure of text that wrapping does not change. */
static gint64
ink_of(const KerfLine *line)
{
    gint64 ink = 0;
    for (gsize i = line->lead; i < line->text->len; i++)
        ink += line->text->str[i] != ' ';
    return ink;
}

/* Keeps the same words at the top. */
static void
rewrap(KerfTranscript *transcript, int width)
{
    KerfPlace *top = &transcript->top;
    mend_top(transcript);
    if (is_end(transcript, *top) || (top->row <= 0 && transcript->anchor == NO_ANCHOR))
        return;
    const GPtrArray *rows = kerf_transcript_rows(transcript, *top);
    if (transcript->anchor == NO_ANCHOR) {
        transcript->anchor = 0;
        for (int row = 0; row < top->row; row++)
            transcript->anchor += ink_of(rows->pdata[row]);
    }
    transcript->width = width;
    rows = kerf_transcript_rows(transcript, *top);
    gint64 ink = 0;
    for (top->row = 0; top->row + 1 < (int)rows->len; top->row++) {
        ink += ink_of(rows->pdata[top->row]);
        if (ink > transcript->anchor)
            break;
    }
}

void
kerf_transcript_fit(KerfTranscript *transcript, int width, int height)
{
    transcript->compact =
        g_str_equal(kerf_json_get_string(kerf_preferences(), "display", ""), "compact");
    if (width != transcript->width && transcript->width > 0 && !transcript->following)
        rewrap(transcript, width);
    transcript->width = width;
    transcript->height = height;
    settle(transcript);
}

void
kerf_transcript_prepare(KerfTranscript *transcript)
{
    if (transcript->width > 0 && transcript->following)
        moved(transcript, (KerfPlace){ .item = kerf_transcript_count(transcript) },
              -transcript->height);
}

static void
hold_at(KerfTranscript *transcript, KerfPlace top)
{
    transcript->revealed = NULL;
    transcript->following = FALSE;
    transcript->anchor = NO_ANCHOR;
    transcript->top = top;
    settle(transcript);
}

void
kerf_transcript_scroll(KerfTranscript *transcript, int rows)
{
    if (transcript->width == 0)
        return;
    settle(transcript);
    hold_at(transcript, moved(transcript, transcript->top, rows));
}

void
kerf_transcript_show(KerfTranscript *transcript, KerfPlace place)
{
    settle(transcript);
    if (kerf_place_compare(place, transcript->top) < 0 ||
        kerf_place_compare(place, transcript->bottom) >= 0)
        hold_at(transcript, moved(transcript, place, -transcript->height / 3));
}

gboolean
kerf_transcript_toggle_expanded(KerfTranscript *transcript)
{
    for (guint i = 0; i < kerf_transcript_count(transcript); i++) {
        KerfItem *item = kerf_shelf_peek(transcript->items, i);
        if (item != NULL)
            item->flipped = FALSE;
    }
    transcript->expanded = !transcript->expanded;
    return transcript->expanded;
}

void
kerf_transcript_flip(KerfTranscript *transcript, KerfItem *item)
{
    item->flipped = !item->flipped;
    hold_at(transcript, transcript->top);
}

gboolean
kerf_transcript_act(KerfTranscript *transcript, KerfAction action)
{
    int page = MAX(transcript->height - PAGE_OVERLAP, 1), little = MIN(SCROLL_ROWS, page);
    switch (action) {
    case KERF_ACTION_PAGE_UP:
    case KERF_ACTION_PAGE_DOWN:
        kerf_transcript_scroll(transcript, action == KERF_ACTION_PAGE_UP ? -page : page);
        return TRUE;
    case KERF_ACTION_SCROLL_UP:
    case KERF_ACTION_SCROLL_DOWN:
        kerf_transcript_scroll(transcript, action == KERF_ACTION_SCROLL_UP ? -little : little);
        return TRUE;
    case KERF_ACTION_SCROLL_TOP:
    case KERF_ACTION_SCROLL_END:
        transcript->revealed = NULL;
        transcript->following = action == KERF_ACTION_SCROLL_END;
        transcript->top = (KerfPlace){ .row = -1 };
        transcript->anchor = NO_ANCHOR;
        return TRUE;
    default:
        return FALSE;
    }
}

void
kerf_transcript_follow(KerfTranscript *transcript)
{
    kerf_transcript_act(transcript, KERF_ACTION_SCROLL_END);
}

void
kerf_transcript_reveal(KerfTranscript *transcript, KerfItem *item)
{
    transcript->revealed = item;
    transcript->anchor = NO_ANCHOR;
}

GArray *
kerf_transcript_places(const KerfTranscript *transcript)
{
    GArray *places = g_array_sized_new(FALSE, FALSE, sizeof(KerfPlace), transcript->height);
    for (KerfPlace place = transcript->top;
         (int)places->len < transcript->height && !is_end(transcript, place);
         place = moved(transcript, place, 1))
        g_array_append_val(places, place);
    return places;
}

void
kerf_transcript_draw(KerfTranscript *transcript, KerfRect area)
{
    transcript->area = area;
    kerf_transcript_fit(transcript, area.width, area.height);
    g_autoptr(GArray) places = kerf_transcript_places(transcript);
    for (guint i = 0; i < places->len; i++) {
        KerfPlace place = g_array_index(places, KerfPlace, i);
        if (place.row >= 0)
            kerf_canvas_line(area, (int)i,
                             kerf_transcript_rows(transcript, place)->pdata[place.row]);
    }
}

KerfRect
kerf_transcript_area(const KerfTranscript *transcript)
{
    return transcript->area;
}

KerfPlace
kerf_transcript_bottom(const KerfTranscript *transcript)
{
    return transcript->bottom;
}

gboolean
kerf_transcript_shows_end(const KerfTranscript *transcript)
{
    return transcript->following;
}

int
kerf_transcript_rows_below(const KerfTranscript *transcript, KerfItem *item)
{
    KerfPlace bottom = transcript->bottom;
    if (item->index < bottom.item || (item->index == bottom.item && bottom.part > 0))
        return 0;
    int rows = end_row(transcript, (KerfPlace){ .item = item->index });
    return item->index > bottom.item ? rows : rows - MAX(bottom.row, 0);
}
