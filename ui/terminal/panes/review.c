#include "terminal/panes/review.h"

#include "terminal/panes/review_page.h"

static void
draw(KerfView *view, KerfRect screen)
{
    kerf_review_page_draw((KerfReviewPage *)view, screen, NULL, NULL);
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    return kerf_review_page_input((KerfReviewPage *)view, input);
}

static void
clear(KerfView *view)
{
    kerf_review_page_clear((KerfReviewPage *)view);
}

void
kerf_review_open(KerfApp *app, const char *title, const cJSON *files)
{
    static const KerfViewOps ops = { .draw = draw, .input = input, .clear = clear };
    kerf_review_page_show(kerf_view_open(app, &ops, sizeof(KerfReviewPage)), title, files);
}
