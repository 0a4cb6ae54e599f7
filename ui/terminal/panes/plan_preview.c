#include "terminal/panes/plan_preview.h"

#include "terminal/alarm.h"
#include "terminal/panes/pager.h"

enum {
    QUICK_KEY = 250 * KERF_MS, /* it stays hidden this long, so that "please" does not flash it */
    SLOW_KEY = 2000 * KERF_MS,
};

typedef struct {
    KerfView view;
    KerfTranscript *content;
    char *title;
    KerfKey letter; /* that opened it, until another key comes */
    gint64 opened_at;
} Preview;

static void
draw(KerfView *view, KerfRect screen)
{
    Preview *preview = (Preview *)view;
    if (preview->letter != KERF_KEY_NONE && view->app->drawn_at < preview->opened_at + QUICK_KEY) {
        kerf_app_draw_at(view->app, preview->opened_at + QUICK_KEY);
        return;
    }
    g_autoptr(KerfLine) blank = kerf_line_new();
    for (int row = 0; row < screen.height; row++)
        kerf_canvas_line(screen, row, blank);
    kerf_pager_draw(preview->content, screen, preview->title, "type to revise");
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    Preview *preview = (Preview *)view;
    KerfApp *app = view->app;
    KerfKey letter = preview->letter;
    preview->letter = KERF_KEY_NONE;
    if (kerf_pager_scroll(preview->content, input->key))
        return TRUE;
    gboolean typing = kerf_input_is_typing(input);
    if (!typing && kerf_action_for(KERF_SCOPE_LIST, input->key) != KERF_ACTION_CHOOSE)
        return FALSE;
    kerf_view_close(view);
    if (typing && letter != KERF_KEY_NONE && g_get_monotonic_time() < preview->opened_at + SLOW_KEY)
        kerf_app_input(app, &(KerfInput){ .key = letter, .rushed = TRUE });
    if (typing) {
        KerfInput text = *input;
        text.rushed = TRUE; /* and so it opens nothing */
        kerf_app_input(app, &text);
    }
    return TRUE;
}

static void
clear(KerfView *view)
{
    Preview *preview = (Preview *)view;
    kerf_transcript_free(preview->content);
    g_free(preview->title);
}

void
kerf_plan_preview_open(KerfApp *app, KerfKey key)
{
    static const KerfViewOps ops = { draw, input, clear, .overlay = TRUE };
    const cJSON *plan = app->chat->plan.about;
    Preview *preview = kerf_view_open(app, &ops, sizeof(Preview));
    preview->title = g_strdup(kerf_json_get_string(plan, "path", "Plan"));
    preview->letter = kerf_key_is_text(key) ? key : KERF_KEY_NONE;
    preview->opened_at = g_get_monotonic_time();
    preview->content = kerf_transcript_new();
    kerf_reply_item_set(kerf_transcript_add(preview->content, kerf_reply_item_new(KERF_REPLY_TEXT)),
                        kerf_json_get_string(plan, "text", ""));
    kerf_transcript_act(preview->content, KERF_ACTION_SCROLL_TOP);
}
