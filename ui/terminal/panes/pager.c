#include "terminal/panes/pager.h"

#include "terminal/panes/page.h"
#include "terminal/widgets/hints.h"

typedef struct {
    KerfView view;
    char *title;
    KerfTranscript *content;
} Pager;

static void
draw(KerfView *view, KerfRect screen)
{
    Pager *pager = (Pager *)view;
    g_autoptr(KerfLine) hints = kerf_line_new();
    kerf_hint_add(hints, KERF_ACTION_CANCEL, "close");
    kerf_hint_add_pair(hints, KERF_ACTION_PREVIOUS, KERF_ACTION_NEXT, "scroll");
    kerf_hint_add(hints, KERF_ACTION_PAGE_DOWN, "next page");
    kerf_transcript_draw(pager->content, kerf_page_draw(screen, pager->title, hints));
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    Pager *pager = (Pager *)view;
    if (kerf_transcript_act(pager->content, kerf_action_for(KERF_SCOPE_SCROLL, input->key)))
        return TRUE;
    KerfAction action = kerf_action_for(KERF_SCOPE_LIST, input->key);
    if (action == KERF_ACTION_CHOOSE)
        kerf_view_close(view);
    else if (action != KERF_ACTION_NONE)
        kerf_transcript_scroll(pager->content, action == KERF_ACTION_PREVIOUS ? -1 : 1);
    return action != KERF_ACTION_NONE;
}

static void
clear(KerfView *view)
{
    Pager *pager = (Pager *)view;
    g_free(pager->title);
    kerf_transcript_free(pager->content);
}

KerfTranscript *
kerf_pager_open(KerfApp *app, const char *title)
{
    static const KerfViewOps ops = { .draw = draw, .input = input, .clear = clear };
    Pager *pager = kerf_view_open(app, &ops, sizeof(Pager));
    pager->title = g_strdup(title);
    pager->content = kerf_transcript_new();
    kerf_transcript_act(pager->content, KERF_ACTION_SCROLL_TOP);
    return pager->content;
}
