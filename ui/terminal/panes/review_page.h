/* review_page.h: what every full-screen review has: the diff, a list of its files, and a question
 * whose keys obey question.h. */
#pragma once

#include "terminal/actions.h"
#include "terminal/app.h"
#include "terminal/widgets/diff_view.h"
#include "terminal/widgets/list.h"

/* A kind of review starts with this. */
typedef struct {
    KerfView view;
    KerfLine *title;
    cJSON *files;
    const cJSON *approval; /* NULL, or one whose other effects are shown; borrowed for a frame */
    KerfDiffView *diff;
    KerfList list;
    gboolean listing;
    gint64 shown_at, typed_at;
    gboolean armed;
} KerfReviewPage;

/* Copies both, in place of what it showed. */
void kerf_review_page_show(KerfReviewPage *page, const char *title, const cJSON *files);
void kerf_review_page_clear(KerfReviewPage *page);

/* `question` may be NULL. `keys` are shown once they count. */
void kerf_review_page_draw(KerfReviewPage *page, KerfRect screen, const char *question,
                           const KerfLine *keys);

/* What `input` means in `scope`, if it may count as an answer. */
KerfAction kerf_review_page_answer(const KerfReviewPage *page, KerfScope scope,
                                   const KerfInput *input);

/* Makes the question as if it had just appeared. */
void kerf_review_page_rearm(KerfReviewPage *page);

/* For all that was no answer. */
gboolean kerf_review_page_input(KerfReviewPage *page, const KerfInput *input);

void kerf_review_page_list_files(KerfReviewPage *page);

/* The one that is selected or being read, or NULL if there are none. */
const KerfDiffFile *kerf_review_page_file(const KerfReviewPage *page);
