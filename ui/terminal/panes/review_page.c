#include "terminal/panes/review_page.h"

#include "base/json.h"
#include "terminal/panes/question.h"
#include "terminal/widgets/diff.h"
#include "terminal/widgets/diff_rows.h"
#include "terminal/widgets/effects.h"
#include "terminal/widgets/hints.h"
#include "terminal/widgets/warnings.h"

/* The least size at which each part appears. */
enum { ROWS_FOR_TITLE = 5, ROWS_FOR_FRAME = 10, NARROWEST_READABLE = 12 };
enum { SIDE_LIST_WIDTH = 34, COLUMNS_FOR_SIDE_LIST = 156 };

static const KerfDiffIndex *
index_of(const KerfReviewPage *page)
{
    return kerf_diff_view_index(page->diff);
}

void
kerf_review_page_show(KerfReviewPage *page, const char *title, const cJSON *files)
{
    kerf_review_page_clear(page);
    *page = (KerfReviewPage){ page->view, kerf_line_of(KERF_STYLE_ACCENT | KERF_BOLD, title),
                              .files = kerf_json_copy(files) };
    kerf_diff_add_totals(page->title, files);
    page->diff = kerf_diff_view_new(page->files, 0);
    page->list.count = index_of(page)->files->len;
}

void
kerf_review_page_clear(KerfReviewPage *page)
{
    g_clear_pointer(&page->diff, kerf_diff_view_free);
    g_clear_pointer(&page->files, cJSON_Delete);
    g_clear_pointer(&page->title, kerf_line_free);
}

void
kerf_review_page_rearm(KerfReviewPage *page)
{
    page->shown_at = 0;
    page->armed = FALSE;
}

static int
current_file(const KerfReviewPage *page)
{
    return page->listing ? page->list.selected : kerf_diff_view_place(page->diff).file;
}

const KerfDiffFile *
kerf_review_page_file(const KerfReviewPage *page)
{
    return page->list.count > 0 ? KERF_DIFF_FILE(index_of(page), current_file(page)) : NULL;
}

static void
draw_title(const KerfReviewPage *page, KerfRect area)
{
    g_autoptr(KerfLine) left = kerf_line_new();
    g_autoptr(KerfLine) right = kerf_line_new();
    if (page->title->width * 2 < area.width)
        kerf_line_append(left, page->title);
    const KerfDiffFile *file = kerf_review_page_file(page);
    if (page->list.count > 1)
        kerf_line_printf(right, KERF_STYLE_DETAIL, "file %d of %d  ", current_file(page) + 1,
                         page->list.count);
    kerf_line_printf(right, KERF_STYLE_DETAIL, "%3d%%", kerf_diff_view_percent(page->diff));
    int room = right->width * 2 < area.width ? area.width - right->width - 2 : area.width;
    if (file != NULL) {
        kerf_line_add(left, KERF_STYLE_TEXT, left->width > 0 ? "   " : "");
        kerf_hint_add_path(left, file->path, KERF_STYLE_TEXT, room);
    }
    kerf_canvas_ends(area, left, right);
}

/* As many as fit, the most needed first. */
static void
draw_hints(const KerfReviewPage *page, KerfRect area)
{
    const gboolean reading = !page->listing, several = page->list.count > 1;
    const struct {
        gboolean wanted;
        KerfAction action;
        const char *label;
    } hints[] = {
        { TRUE, KERF_ACTION_CANCEL, "back" },
        { !reading, KERF_ACTION_CHOOSE, "read" },
        { reading, KERF_ACTION_DIFF_NEXT_HUNK, "next hunk" },
        { reading, KERF_ACTION_DIFF_PREVIOUS_HUNK, "previous" },
        { reading && several, KERF_ACTION_DIFF_NEXT_FILE, "next file" },
        { reading && several, KERF_ACTION_REVIEW_FILES, "files" },
        { reading, KERF_ACTION_DIFF_SIDES, "sides" },
    };
    g_autoptr(KerfLine) line = kerf_line_new();
    for (gsize i = 0; i < G_N_ELEMENTS(hints); i++) {
        if (hints[i].wanted)
            kerf_hint_add(line, hints[i].action, hints[i].label);
    }
    g_autoptr(KerfLine) fitted = kerf_hints_fit(line, area.width);
    kerf_canvas_line(area, 0, fitted);
}

static void
add_entry(KerfLine *line, int index, int width, gboolean selected, gpointer page)
{
    kerf_diff_add_entry(line, KERF_DIFF_FILE(index_of(page), index),
                        selected ? KERF_STYLE_SELECTED : KERF_STYLE_TEXT, width);
}

static void
draw_body(KerfReviewPage *page, KerfRect area)
{
    if (page->list.count == 0) {
        g_autoptr(KerfLine) line = kerf_line_of(KERF_STYLE_DETAIL, "No changes.");
        kerf_canvas_line(area, 0, line);
        return;
    }
    page->list.selected = current_file(page);
    if ((page->listing || page->list.count >= KERF_DIFF_FEWEST_LISTED) &&
        area.width >= COLUMNS_FOR_SIDE_LIST) {
        kerf_list_draw(&page->list, kerf_rect_take_left(&area, SIDE_LIST_WIDTH - 1), add_entry,
                       page);
        kerf_rect_take_left(&area, 1);
        kerf_canvas_divider(kerf_rect_take_left(&area, 2),
                            page->listing ? KERF_STYLE_ACCENT : KERF_STYLE_BORDER);
    } else if (page->listing) {
        kerf_list_draw(&page->list, area, add_entry, page);
        return;
    }
    kerf_diff_view_draw(page->diff, area, !page->listing);
}

/* Takes at most a third of `area`, and counts what is left out. */
static void
draw_effects(const KerfReviewPage *page, KerfRect *area)
{
    g_autoptr(GPtrArray) lines = kerf_lines_new();
    kerf_effects_layout(lines, page->approval, 0, area->width);
    KerfRect rows = kerf_rect_take_bottom(area, MIN((int)lines->len, area->height / 3));
    g_autoptr(KerfLine) more = kerf_line_new();
    kerf_line_printf(more, KERF_STYLE_DETAIL, "%d more lines in the conversation",
                     (int)lines->len - rows.height + 1);
    for (int row = 0; row < rows.height; row++)
        kerf_canvas_line(
            rows, row,
            row + 1 == rows.height && rows.height < (int)lines->len ? more : lines->pdata[row]);
}

static void
draw_question(KerfReviewPage *page, KerfRect area, const char *question, const KerfLine *keys,
              gboolean visible)
{
    KerfApp *app = page->view.app;
    /* What covers it may be waiting for an editor, whose last keys must not answer. */
    if (app->views->pdata[app->views->len - 1] != page) {
        kerf_review_page_rearm(page);
        return;
    }
    page->armed = kerf_question_is_ready(app, &page->shown_at, page->typed_at) && visible;
    g_autoptr(KerfLine) excuse =
        kerf_line_of(KERF_STYLE_DETAIL, !visible ? "enlarge to answer"
                                        : kerf_question_awaits_pause(app, page->typed_at)
                                            ? "pause typing to answer"
                                            : "");
    kerf_question_draw(area, question, page->armed ? keys : excuse);
}

void
kerf_review_page_draw(KerfReviewPage *page, KerfRect screen, const char *question,
                      const KerfLine *keys)
{
    KerfRect area = kerf_rect_inset(screen);
    gboolean framed = screen.height >= ROWS_FOR_FRAME;
    KerfRect title = kerf_rect_take_top(&area, screen.height >= ROWS_FOR_TITLE);
    kerf_canvas_rule(kerf_rect_take_top(&area, framed), KERF_STYLE_BORDER);
    KerfRect hints = kerf_rect_take_bottom(&area, framed || (!question && title.height > 0));
    int rows = question == NULL ? 0 : framed ? kerf_question_height(question, keys, area.width) : 1;
    KerfRect asking = kerf_rect_take_bottom(&area, rows);
    kerf_warnings_draw(page->approval, &area, MAX(area.height / 2, 1));
    kerf_canvas_rule(kerf_rect_take_bottom(&area, framed),
                     question != NULL ? KERF_STYLE_WARNING : KERF_STYLE_BORDER);

    draw_effects(page, &area);
    draw_body(page, area);
    draw_title(page, title);
    const char *flash = page->view.app->flash;
    if (flash != NULL) {
        g_autoptr(KerfLine) line = kerf_line_of(KERF_STYLE_WARNING, flash);
        kerf_canvas_line(hints.height > 0 ? hints : title, 0, line);
    } else {
        draw_hints(page, hints);
    }
    if (question != NULL)
        draw_question(page, asking, question, keys,
                      area.height > 1 && area.width >= NARROWEST_READABLE);
}

KerfAction
kerf_review_page_answer(const KerfReviewPage *page, KerfScope scope, const KerfInput *input)
{
    return page->armed && !input->rushed ? kerf_action_for(scope, input->key) : KERF_ACTION_NONE;
}

void
kerf_review_page_list_files(KerfReviewPage *page)
{
    page->list.selected = current_file(page);
    page->listing = page->list.count > 1;
}

static gboolean
list_input(KerfReviewPage *page, KerfKey key)
{
    KerfAction movement = kerf_action_for(KERF_SCOPE_DIFF, key);
    const int steps[KERF_N_ACTIONS] = {
        [KERF_ACTION_DIFF_DOWN] = 1,
        [KERF_ACTION_DIFF_NEXT_FILE] = 1,
        [KERF_ACTION_DIFF_UP] = -1,
        [KERF_ACTION_DIFF_PREVIOUS_FILE] = -1,
        [KERF_ACTION_DIFF_PAGE] = page->list.height,
        [KERF_ACTION_DIFF_START] = -page->list.count,
        [KERF_ACTION_DIFF_END] = page->list.count,
    };
    if (kerf_action_for(KERF_SCOPE_LIST, key) == KERF_ACTION_CHOOSE ||
        kerf_action_for(KERF_SCOPE_GLOBAL, key) == KERF_ACTION_CANCEL ||
        kerf_action_for(KERF_SCOPE_REVIEW, key) == KERF_ACTION_REVIEW_FILES) {
        page->listing = FALSE;
        kerf_review_page_rearm(page);
        return TRUE;
    }
    if (steps[movement] != 0)
        page->list.selected = CLAMP(page->list.selected + steps[movement], 0, page->list.count - 1);
    else if (!kerf_list_input(&page->list, key))
        return FALSE;
    kerf_diff_view_go_to_file(page->diff, page->list.selected);
    return TRUE;
}

gboolean
kerf_review_page_input(KerfReviewPage *page, const KerfInput *input)
{
    if (page->listing ? list_input(page, input->key) : kerf_diff_view_input(page->diff, input->key))
        return TRUE;
    KerfAction action = kerf_action_for(KERF_SCOPE_REVIEW, input->key);
    if (action == KERF_ACTION_REVIEW_FILES) {
        kerf_review_page_list_files(page);
    } else if (action == KERF_ACTION_REVIEW_CLOSE) {
        kerf_view_close(&page->view);
    } else if (kerf_input_is_typing(input)) {
        page->typed_at = g_get_monotonic_time();
        page->armed = FALSE;
    } else {
        return FALSE;
    }
    return TRUE;
}
