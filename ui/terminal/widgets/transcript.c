#include "terminal/widgets/transcript.h"

enum { SCROLL_ROWS = 3, PAGE_OVERLAP = 2 };

/* An item's rows count from the blank one before it, if it has one. */
typedef struct {
    guint item;
    int row;
} Place;

struct KerfTranscript {
    GPtrArray *items;
    int width, height;
    Place top, bottom; /* the first row in view, and the one after the last */
    gboolean following;
    KerfItem *revealed;
};

KerfTranscript *
kerf_transcript_new(void)
{
    KerfTranscript *transcript = g_new0(KerfTranscript, 1);
    transcript->items = g_ptr_array_new_with_free_func((GDestroyNotify)kerf_item_free);
    transcript->following = TRUE;
    return transcript;
}

void
kerf_transcript_free(KerfTranscript *transcript)
{
    g_ptr_array_unref(transcript->items);
    g_free(transcript);
}

KerfItem *
kerf_transcript_add(KerfTranscript *transcript, KerfItem *item)
{
    item->index = transcript->items->len;
    g_ptr_array_add(transcript->items, item);
    return item;
}

const GPtrArray *
kerf_transcript_items(const KerfTranscript *transcript)
{
    return transcript->items;
}

static int
gap_before(const KerfTranscript *transcript, guint index)
{
    KerfItem **items = (KerfItem **)transcript->items->pdata;
    if (index == 0 || !items[index - 1]->ops->tight || !items[index]->ops->tight)
        return 1;
    return kerf_item_lines(items[index - 1], transcript->width)->len > 1 ? 1 : 0;
}

static int
height_of(const KerfTranscript *transcript, guint index)
{
    if (index == transcript->items->len)
        return 0;
    int rows = kerf_item_lines(transcript->items->pdata[index], transcript->width)->len;
    return rows == 0 ? 0 : gap_before(transcript, index) + rows;
}

static Place
end_of(const KerfTranscript *transcript)
{
    return (Place){ transcript->items->len, 0 };
}

/* Stops at either end. */
static Place
moved(const KerfTranscript *transcript, Place place, int rows)
{
    place.row += rows;
    while (place.row < 0 && place.item > 0)
        place.row += height_of(transcript, --place.item);
    place.row = MAX(place.row, 0);
    while (place.item < transcript->items->len && place.row >= height_of(transcript, place.item))
        place.row -= height_of(transcript, place.item++);
    return place.item < transcript->items->len ? place : end_of(transcript);
}

static void
settle(KerfTranscript *transcript)
{
    const KerfItem *revealed = transcript->revealed;
    if (revealed != NULL)
        transcript->top = (Place){ revealed->index, gap_before(transcript, revealed->index) };
    if (revealed != NULL || !transcript->following) {
        transcript->top = moved(transcript, transcript->top, 0);
        transcript->bottom = moved(transcript, transcript->top, transcript->height);
        transcript->following = transcript->bottom.item == transcript->items->len;
    }
    if (transcript->following) {
        transcript->bottom = end_of(transcript);
        transcript->top = moved(transcript, transcript->bottom, -transcript->height);
    }
}

void
kerf_transcript_fit(KerfTranscript *transcript, int width, int height)
{
    /* At a new width, stay about as far through the top item. */
    Place *top = &transcript->top;
    gboolean rescale = width != transcript->width && !transcript->following && top->row > 0;
    int before = rescale ? height_of(transcript, top->item) : 0;
    transcript->width = width;
    transcript->height = height;
    if (before > 0)
        top->row = (gint64)top->row * height_of(transcript, top->item) / before;
    settle(transcript);
}

void
kerf_transcript_scroll(KerfTranscript *transcript, int rows)
{
    if (transcript->width == 0)
        return;
    settle(transcript);
    transcript->revealed = NULL;
    transcript->following = FALSE;
    transcript->top = moved(transcript, transcript->top, rows);
    settle(transcript);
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
        transcript->top = (Place){ 0, 0 };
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
}

void
kerf_transcript_draw(KerfTranscript *transcript, KerfRect area)
{
    kerf_transcript_fit(transcript, area.width, area.height);
    Place place = transcript->top;
    for (int row = 0; row < area.height && place.item < transcript->items->len; row++) {
        const KerfItem *item = transcript->items->pdata[place.item];
        int line = place.row - gap_before(transcript, place.item);
        if (line >= 0)
            kerf_canvas_line(area, row, item->lines->pdata[line]);
        place = moved(transcript, place, 1);
    }
}

gboolean
kerf_transcript_shows_end(const KerfTranscript *transcript)
{
    return transcript->following;
}

int
kerf_transcript_rows_below(const KerfTranscript *transcript, KerfItem *item)
{
    if (item->index < transcript->bottom.item)
        return 0;
    int rows = kerf_item_lines(item, transcript->width)->len;
    if (item->index > transcript->bottom.item)
        return rows;
    return MIN(rows, height_of(transcript, item->index) - transcript->bottom.row);
}
