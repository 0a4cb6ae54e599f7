#include "terminal/widgets/diff_view.h"

#include "terminal/actions.h"
#include "terminal/widgets/diff_rows.h"

enum { SMALL_STEP = 3, NARROWEST_SPLIT = 40, CURSOR_MARGIN = 1, CHOICE_MARGIN = 3 };

/* One line of the screen: a row, and how many of its wrapped lines come before. */
typedef struct {
    int row, skip;
} Position;

struct KerfDiffView {
    KerfDiffIndex *index;
    KerfDiffColours *colours;
    const KerfPartChoice *choices;
    gboolean has_cursor;
    gboolean split, sides_swapped;
    int first_row;
    int width, height; /* of the last frame, less the margin */
    Position top;
    int current;
    gboolean seeks_change; /* the next frame, which knows the height, must get past the context */
    int end_row;           /* the first that the last frame did not finish */
};

static int
row_count(const KerfDiffView *view)
{
    return view->index->rows->len;
}

KerfDiffView *
kerf_diff_view_new(const cJSON *files, KerfDiffViewFlags flags)
{
    KerfDiffView *view = g_new0(KerfDiffView, 1);
    view->index = kerf_diff_index_new(files, FALSE);
    view->colours = kerf_diff_colours_new(NULL, NULL);
    view->has_cursor = (flags & KERF_DIFF_CURSOR) != 0;
    view->first_row = (flags & KERF_DIFF_NO_HEADING) && row_count(view) > 1;
    view->top.row = view->current = view->first_row;
    view->width = NARROWEST_SPLIT;
    view->height = 1;
    return view;
}

void
kerf_diff_view_free(KerfDiffView *view)
{
    kerf_diff_index_free(view->index);
    kerf_diff_colours_free(view->colours);
    g_free(view);
}

static int
height_of(const KerfDiffView *view, int row)
{
    KerfDiffPainter painter = { view->index, .width = view->width, .faded = TRUE };
    g_autoptr(GPtrArray) lines = kerf_diff_row_lines(&painter, KERF_DIFF_ROW(view->index, row));
    return lines->len;
}

/* Stops at the first line, and at the last. */
static Position
moved(const KerfDiffView *view, Position at, int lines)
{
    at.skip += lines;
    while (at.skip < 0 && at.row > view->first_row)
        at.skip += height_of(view, --at.row);
    at.skip = MAX(at.skip, 0);
    for (int height; at.skip >= (height = height_of(view, at.row)); at.row++) {
        if (at.row == row_count(view) - 1)
            return (Position){ at.row, height - 1 };
        at.skip -= height;
    }
    return at;
}

static gboolean
is_before(Position a, Position b)
{
    return a.row < b.row || (a.row == b.row && a.skip < b.skip);
}

/* The top at which the end of `row` is at the bottom. */
static Position
top_for_end_of(const KerfDiffView *view, int row)
{
    return moved(view, (Position){ row, 0 }, height_of(view, row) - view->height);
}

static void
fill_screen(KerfDiffView *view)
{
    view->top.skip = MIN(view->top.skip, height_of(view, view->top.row) - 1);
    if (view->top.row + view->height < row_count(view))
        return;
    Position lowest = top_for_end_of(view, row_count(view) - 1);
    if (is_before(lowest, view->top))
        view->top = lowest;
}

/* The row that now shows what `old` showed before the rows were made again. */
static int
find_again(const KerfDiffView *view, KerfDiffRow old)
{
    for (int i = view->first_row; i < row_count(view); i++) {
        const KerfDiffRow *row = KERF_DIFF_ROW(view->index, i);
        KerfDiffSide side =
            old.lines[KERF_DIFF_NEW] != KERF_DIFF_NONE ? KERF_DIFF_NEW : KERF_DIFF_OLD;
        if (row->part == old.part && row->kind == old.kind && row->lines[side] == old.lines[side])
            return i;
    }
    return view->first_row;
}

static void
arrange(KerfDiffView *view)
{
    gboolean split = view->width >= NARROWEST_SPLIT &&
                     (view->width >= KERF_DIFF_SPLIT_WIDTH) != view->sides_swapped;
    if (split == view->split)
        return;
    KerfDiffRow top = *KERF_DIFF_ROW(view->index, view->top.row);
    KerfDiffRow current = *KERF_DIFF_ROW(view->index, view->current);
    view->split = split;
    kerf_diff_index_arrange(view->index, split);
    view->top = (Position){ find_again(view, top), 0 };
    view->current = find_again(view, current);
}

/* The part that row `number` is in, or KERF_DIFF_NONE. */
static int
part_at(const KerfDiffView *view, int number)
{
    int part = KERF_DIFF_ROW(view->index, number)->part;
    return number >= KERF_DIFF_PART(view->index, part)->row ? part : KERF_DIFF_NONE;
}

static KerfLine *
margin_of(const KerfDiffView *view, Position at, gboolean focused)
{
    if (view->choices == NULL)
        return kerf_line_of(KERF_STYLE_SELECTED, !view->has_cursor                    ? ""
                                                 : focused && at.row == view->current ? "▌"
                                                                                      : " ");
    int part = part_at(view, at.row);
    gboolean current = focused && part == KERF_DIFF_ROW(view->index, view->current)->part;
    KerfLine *margin = kerf_line_of(KERF_STYLE_SELECTED, current ? "▌" : " ");
    gboolean first = part != KERF_DIFF_NONE &&
                     ((at.row == KERF_DIFF_PART(view->index, part)->row && at.skip == 0) ||
                      !is_before(view->top, at));
    if (first && view->choices[part] == KERF_PART_TAKEN)
        kerf_line_add(margin, KERF_STYLE_SUCCESS | KERF_BOLD, "✓");
    else if (first && view->choices[part] == KERF_PART_LEFT)
        kerf_line_add(margin, KERF_STYLE_WARNING | KERF_BOLD, "✗");
    else if (first)
        kerf_line_add(margin, KERF_STYLE_DETAIL, "?");
    kerf_line_pad(margin, CHOICE_MARGIN);
    return margin;
}

static GPtrArray *
lines_of(const KerfDiffView *view, int row)
{
    int part = part_at(view, row);
    KerfDiffPainter painter = { view->index, view->colours, view->width,
                                view->choices != NULL && part != KERF_DIFF_NONE &&
                                    view->choices[part] == KERF_PART_LEFT };
    return kerf_diff_row_lines(&painter, KERF_DIFF_ROW(view->index, row));
}

static gboolean
is_context(const KerfDiffView *view, int number)
{
    const KerfDiffRow *row = KERF_DIFF_ROW(view->index, number);
    return row->kind == KERF_ROW_LINES && row->lines[KERF_DIFF_OLD] == row->lines[KERF_DIFF_NEW];
}

/* Brings the first change from the current row on into the upper half. */
static void
seek_change(KerfDiffView *view)
{
    int row = view->current;
    while (row < row_count(view) - 1 && is_context(view, row))
        row++;
    Position highest = moved(view, (Position){ row, 0 }, -(view->height - 1) / 2);
    if (is_before(view->top, highest))
        view->top = highest;
    view->seeks_change = FALSE;
}

void
kerf_diff_view_draw(KerfDiffView *view, KerfRect area, gboolean focused)
{
    if (row_count(view) == 0)
        return;
    KerfRect margin = kerf_rect_take_left(&area, view->choices != NULL ? CHOICE_MARGIN
                                                 : view->has_cursor    ? CURSOR_MARGIN
                                                                       : 0);
    view->width = MAX(area.width, 1);
    view->height = MAX(area.height, 1);
    arrange(view);
    if (view->seeks_change)
        seek_change(view);
    fill_screen(view);

    Position at = view->top;
    for (int y = 0; y < area.height && at.row < row_count(view);) {
        g_autoptr(GPtrArray) lines = lines_of(view, at.row);
        for (; y < area.height && at.skip < (int)lines->len; at.skip++, y++) {
            g_autoptr(KerfLine) mark = margin_of(view, at, focused);
            kerf_canvas_line(margin, y, mark);
            kerf_canvas_line(area, y, lines->pdata[at.skip]);
        }
        if (at.skip == (int)lines->len)
            at = (Position){ at.row + 1, 0 };
    }
    view->end_row = at.row;
}

/* With a little of what comes before, if there is room for it. */
static void
jump(KerfDiffView *view, int row)
{
    view->current = CLAMP(row, view->first_row, row_count(view) - 1);
    gboolean heading = KERF_DIFF_ROW(view->index, view->current)->kind == KERF_ROW_HEADING;
    view->top = moved(view, (Position){ view->current, 0 }, heading ? 0 : -1);
    if (view->height == 1 && view->end_row > 0)
        view->top = (Position){ view->current, 0 };
    view->seeks_change = FALSE;
}

static void
scroll(KerfDiffView *view, int lines)
{
    view->top = moved(view, view->top, lines);
    fill_screen(view);
    /* What is current stays so while it is in view: a hunk is read to its end, and then chosen. */
    int bottom = moved(view, view->top, view->height - 1).row;
    if (view->has_cursor || view->choices != NULL)
        view->current = CLAMP(view->current, view->top.row, bottom);
    else
        view->current = view->top.row;
}

static void
step(KerfDiffView *view, int rows)
{
    if (!view->has_cursor) {
        scroll(view, rows);
        return;
    }
    view->current = CLAMP(view->current + rows, view->first_row, row_count(view) - 1);
    Position highest = top_for_end_of(view, view->current), lowest = { view->current, 0 };
    if (is_before(view->top, highest))
        view->top = highest;
    if (is_before(lowest, view->top))
        view->top = lowest;
}

static void
turn_page(KerfDiffView *view, int direction)
{
    int lines = direction * MAX(view->height - 1, 1), current = view->current;
    scroll(view, lines);
    if (view->has_cursor) {
        int bottom = moved(view, view->top, view->height - 1).row;
        view->current = CLAMP(current + lines, view->top.row, bottom);
    }
}

void
kerf_diff_view_go_to_part(KerfDiffView *view, int part)
{
    if (part < 0 || part >= (int)view->index->parts->len)
        return;
    jump(view, KERF_DIFF_PART(view->index, part)->row);
    view->seeks_change = !view->has_cursor;
}

void
kerf_diff_view_go_to_file(KerfDiffView *view, int file)
{
    if (file < 0 || file >= (int)view->index->files->len)
        return;
    int part = KERF_DIFF_FILE(view->index, file)->first_part;
    int row = KERF_DIFF_PART(view->index, part)->row;
    jump(view, row - (KERF_DIFF_ROW(view->index, row)->kind != KERF_ROW_HEADING));
}

void
kerf_diff_view_go_to_line(KerfDiffView *view, int new_number)
{
    for (int row = view->first_row; row < row_count(view); row++) {
        int line = KERF_DIFF_ROW(view->index, row)->lines[KERF_DIFF_NEW];
        if (row == row_count(view) - 1 ||
            (line != KERF_DIFF_NONE &&
             KERF_DIFF_LINE(view->index, line)->numbers[KERF_DIFF_NEW] >= new_number)) {
            jump(view, row);
            return;
        }
    }
}

gboolean
kerf_diff_view_input(KerfDiffView *view, KerfKey key)
{
    KerfAction action = kerf_action_for(KERF_SCOPE_DIFF, key);
    if (action == KERF_ACTION_NONE)
        action = kerf_action_for(KERF_SCOPE_SCROLL, key);
    if (row_count(view) == 0)
        return action != KERF_ACTION_NONE;
    KerfDiffPlace place = kerf_diff_view_place(view);
    if (action == KERF_ACTION_DIFF_DOWN || action == KERF_ACTION_DIFF_UP)
        step(view, action == KERF_ACTION_DIFF_UP ? -1 : 1);
    else if (action == KERF_ACTION_SCROLL_DOWN || action == KERF_ACTION_SCROLL_UP)
        scroll(view, action == KERF_ACTION_SCROLL_UP ? -SMALL_STEP : SMALL_STEP);
    else if (action == KERF_ACTION_PAGE_DOWN || action == KERF_ACTION_DIFF_PAGE)
        turn_page(view, 1);
    else if (action == KERF_ACTION_PAGE_UP)
        turn_page(view, -1);
    else if (action == KERF_ACTION_SCROLL_TOP || action == KERF_ACTION_DIFF_START)
        jump(view, 0);
    else if (action == KERF_ACTION_SCROLL_END || action == KERF_ACTION_DIFF_END)
        jump(view, row_count(view) - 1);
    else if (action == KERF_ACTION_DIFF_NEXT_HUNK || action == KERF_ACTION_DIFF_PREVIOUS_HUNK)
        kerf_diff_view_go_to_part(
            view, action == KERF_ACTION_DIFF_NEXT_HUNK ? place.part + 1 : MAX(place.part - 1, 0));
    else if (action == KERF_ACTION_DIFF_NEXT_FILE || action == KERF_ACTION_DIFF_PREVIOUS_FILE)
        kerf_diff_view_go_to_file(
            view, action == KERF_ACTION_DIFF_NEXT_FILE ? place.file + 1 : MAX(place.file - 1, 0));
    else if (action == KERF_ACTION_DIFF_SIDES)
        view->sides_swapped = !view->sides_swapped;
    else
        return FALSE;
    return TRUE;
}

static void
describe_side(const KerfDiffView *view, KerfDiffSide side, int *number, const char **text)
{
    int line = KERF_DIFF_ROW(view->index, view->current)->lines[side];
    if (line == KERF_DIFF_NONE)
        return;
    *number = KERF_DIFF_LINE(view->index, line)->numbers[side];
    *text = KERF_DIFF_LINE(view->index, line)->content.text;
}

KerfDiffPlace
kerf_diff_view_place(const KerfDiffView *view)
{
    KerfDiffPlace place = { .file = KERF_DIFF_NONE, .part = KERF_DIFF_NONE };
    if (row_count(view) == 0)
        return place;
    place.part = KERF_DIFF_ROW(view->index, view->current)->part;
    place.file = KERF_DIFF_PART(view->index, place.part)->file;
    describe_side(view, KERF_DIFF_OLD, &place.old_number, &place.old_text);
    describe_side(view, KERF_DIFF_NEW, &place.new_number, &place.new_text);
    return place;
}

const KerfDiffIndex *
kerf_diff_view_index(const KerfDiffView *view)
{
    return view->index;
}

int
kerf_diff_view_percent(const KerfDiffView *view)
{
    return row_count(view) == 0 ? 100 : (int)((gint64)view->end_row * 100 / row_count(view));
}

void
kerf_diff_view_show_choices(KerfDiffView *view, const KerfPartChoice *choices)
{
    view->choices = choices;
}
