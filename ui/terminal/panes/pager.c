#include "terminal/panes/pager.h"

#include "terminal/panes/page.h"
#include "terminal/widgets/hints.h"

typedef struct {
    KerfView view;
    char *title;
    KerfTranscript *content;
} Pager;

void
kerf_pager_draw(KerfTranscript *content, KerfRect screen, const char *title, const char *note)
{
    g_autoptr(KerfLine) hints = kerf_line_new();
    kerf_hint_add(hints, KERF_ACTION_CANCEL, "close");
    kerf_hint_add_pair(hints, KERF_ACTION_PREVIOUS, KERF_ACTION_NEXT, "scroll");
    kerf_hint_add(hints, KERF_ACTION_PAGE_DOWN, "next page");
    if (note != NULL)
        kerf_line_printf(hints, KERF_STYLE_DETAIL, "   %s", note);
    kerf_transcript_draw(content, kerf_page_draw(screen, title, hints));
}

gboolean
kerf_pager_scroll(KerfTranscript *content, KerfKey key)
{
    if (kerf_transcript_act(content, kerf_action_for(KERF_SCOPE_SCROLL, key)))
        return TRUE;
    KerfAction action = kerf_action_for(KERF_SCOPE_LIST, key);
    int step = (action == KERF_ACTION_NEXT) - (action == KERF_ACTION_PREVIOUS);
    if (step != 0)
        kerf_transcript_scroll(content, step);
    return step != 0;
}

static void
draw(KerfView *view, KerfRect screen)
{
    Pager *pager = (Pager *)view;
    kerf_pager_draw(pager->content, screen, pager->title, NULL);
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    if (kerf_action_for(KERF_SCOPE_LIST, input->key) != KERF_ACTION_CHOOSE)
        return kerf_pager_scroll(((Pager *)view)->content, input->key);
    kerf_view_close(view);
    return TRUE;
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
