#include "terminal/panes/review_approval.h"

#include "base/json.h"
#include "terminal/panes/question.h"
#include "terminal/panes/review_amend.h"
#include "terminal/panes/review_page.h"
#include "terminal/widgets/hints.h"

typedef struct {
    KerfReviewPage page;
    char *approval; /* the kerf_question_identity of what it shows */
    gint64 version;
    KerfPartChoice *choices; /* NULL unless it goes by hunk */
    int n_parts, n_taken, n_decided;
} Review;

static void
clear(KerfView *view)
{
    Review *review = (Review *)view;
    kerf_review_page_clear(&review->page);
    g_free(review->approval);
    g_free(review->choices);
}

static gboolean
is_outdated(const Review *review)
{
    g_autofree char *identity = kerf_question_identity(review->page.view.app->chat);
    return g_strcmp0(identity, review->approval) != 0;
}

gboolean
kerf_review_approval_is_divisible(const cJSON *request)
{
    return kerf_json_first(kerf_json_get(request, "files")) != NULL &&
           kerf_json_get(request, "git") == NULL;
}

void
kerf_review_approval_add_keys(KerfLine *keys, const cJSON *request, gboolean with_always)
{
    const cJSON *files = kerf_json_get(request, "files");
    kerf_hint_add(keys, KERF_ACTION_APPROVE, "yes");
    kerf_hint_add(keys, KERF_ACTION_DECLINE, "no");
    if (with_always && kerf_json_get(request, "always") != NULL)
        kerf_hint_add(keys, KERF_ACTION_ALWAYS, "always");
    if (!kerf_review_approval_is_divisible(request))
        return;
    kerf_hint_add(keys, KERF_ACTION_BY_HUNK, "by hunk");
    if (files->child->next != NULL || kerf_review_can_amend(files->child))
        kerf_hint_add(keys, KERF_ACTION_AMEND, "edit");
}

static void
add_hunk_keys(KerfLine *keys, const Review *review)
{
    if (review->page.listing)
        return;
    if (review->n_decided == review->n_parts)
        kerf_hint_add(keys, KERF_ACTION_APPLY_HUNKS, review->n_taken > 0 ? "apply" : "decline");
    kerf_hint_add(keys, KERF_ACTION_TAKE_HUNK, "take");
    kerf_hint_add(keys, KERF_ACTION_LEAVE_HUNK, "leave");
    if (review->n_decided == review->n_parts)
        return;
    kerf_hint_add(keys, KERF_ACTION_TAKE_REST, "take the rest");
    g_autofree char *apply = g_strdup_printf("apply %d taken", review->n_taken);
    if (review->n_taken > 0)
        kerf_hint_add(keys, KERF_ACTION_APPLY_HUNKS, apply);
}

static char *
hunk_question(const Review *review)
{
    if (review->n_decided == review->n_parts)
        return g_strdup_printf("Apply %d of %d?", review->n_taken, review->n_parts);
    int number = kerf_diff_view_place(review->page.diff).part;
    const KerfDiffIndex *index = kerf_diff_view_index(review->page.diff);
    gboolean is_hunk = KERF_DIFF_PART(index, number)->hunk != KERF_DIFF_NONE;
    return g_strdup_printf("Take %s %d of %d?", is_hunk ? "hunk" : "change", number + 1,
                           review->n_parts);
}

/* Shows the request again if it has been amended, at the same file. */
static void
refresh(Review *review)
{
    const cJSON *request = review->page.view.app->chat->approval.request;
    gint64 version = kerf_json_get_int(request, "version", 0);
    if (review->page.diff != NULL && version == review->version)
        return;
    int file = review->page.diff != NULL ? kerf_diff_view_place(review->page.diff).file : 0;
    review->version = version;
    kerf_review_page_show(&review->page, "Review", kerf_json_get(request, "files"));
    kerf_diff_view_go_to_file(review->page.diff, file);
}

static void
draw(KerfView *view, KerfRect screen)
{
    Review *review = (Review *)view;
    if (is_outdated(review)) {
        kerf_view_close(view);
        return;
    }
    refresh(review);
    const cJSON *request = view->app->chat->approval.request;
    g_autoptr(KerfLine) keys = kerf_line_new();
    g_autofree char *question = NULL;
    review->page.approval = request;
    if (review->choices != NULL) {
        question = review->page.listing ? g_strdup("Go to which file?") : hunk_question(review);
        add_hunk_keys(keys, review);
    } else {
        question = g_strdup(kerf_json_get_string(request, "question", ""));
        kerf_review_approval_add_keys(keys, request, FALSE);
    }
    kerf_review_page_draw(&review->page, screen, question, keys);
}

static void
go_by_hunk(Review *review)
{
    review->n_parts = kerf_diff_view_index(review->page.diff)->parts->len;
    review->choices = g_new0(KerfPartChoice, review->n_parts);
    review->page.listing = FALSE;
    /* The same keys now mean something else. */
    kerf_review_page_rearm(&review->page);
    kerf_diff_view_show_choices(review->page.diff, review->choices);
    kerf_diff_view_go_to_part(review->page.diff, 0);
}

static void
choose(Review *review, int part, KerfPartChoice choice)
{
    review->n_decided += review->choices[part] == KERF_PART_UNDECIDED;
    review->n_taken += (choice == KERF_PART_TAKEN) - (review->choices[part] == KERF_PART_TAKEN);
    review->choices[part] = choice;
}

static void
choose_and_advance(Review *review, KerfPartChoice choice)
{
    int part = kerf_diff_view_place(review->page.diff).part;
    choose(review, part, choice);
    if (review->n_decided == review->n_parts)
        return;
    while (review->choices[part] != KERF_PART_UNDECIDED)
        part = (part + 1) % review->n_parts;
    kerf_diff_view_go_to_part(review->page.diff, part);
}

static cJSON *
taken_parts(const Review *review)
{
    cJSON *take = cJSON_CreateArray();
    for (int i = 0; i < review->n_parts; i++) {
        const KerfDiffPart *part = KERF_DIFF_PART(kerf_diff_view_index(review->page.diff), i);
        if (review->choices[i] != KERF_PART_TAKEN)
            continue;
        cJSON *hunk = part->hunk != KERF_DIFF_NONE ? kerf_json_int(part->hunk) : NULL;
        cJSON_AddItemToArray(
            take, kerf_json_object("file", kerf_json_int(part->file), "hunk", hunk, NULL));
    }
    return take;
}

static gboolean
act_on_hunks(Review *review, KerfAction action)
{
    KerfChat *chat = review->page.view.app->chat;
    if (action == KERF_ACTION_TAKE_HUNK || action == KERF_ACTION_LEAVE_HUNK) {
        choose_and_advance(review,
                           action == KERF_ACTION_TAKE_HUNK ? KERF_PART_TAKEN : KERF_PART_LEFT);
    } else if (action == KERF_ACTION_TAKE_REST) {
        for (int part = 0; part < review->n_parts; part++) {
            if (review->choices[part] == KERF_PART_UNDECIDED)
                choose(review, part, KERF_PART_TAKEN);
        }
    } else if (action == KERF_ACTION_APPLY_HUNKS && review->n_taken > 0) {
        kerf_view_close(&review->page.view);
        kerf_question_allow(chat, taken_parts(review));
    } else if (action == KERF_ACTION_APPLY_HUNKS && review->n_decided == review->n_parts) {
        kerf_view_close(&review->page.view);
        kerf_question_ask_why_not(chat);
    } else {
        return FALSE;
    }
    return TRUE;
}

static gboolean
act_on_whole(Review *review, KerfAction action)
{
    KerfApp *app = review->page.view.app;
    gboolean divisible = kerf_review_approval_is_divisible(app->chat->approval.request);
    if (action == KERF_ACTION_APPROVE) {
        kerf_view_close(&review->page.view);
        kerf_question_allow(app->chat, NULL);
    } else if (action == KERF_ACTION_DECLINE) {
        kerf_view_close(&review->page.view);
        kerf_question_ask_why_not(app->chat);
    } else if (action == KERF_ACTION_BY_HUNK && divisible) {
        go_by_hunk(review);
    } else if (action == KERF_ACTION_AMEND && divisible) {
        kerf_review_page_rearm(&review->page);
        const KerfDiffFile *file = kerf_review_page_file(&review->page);
        KerfDiffPlace place = kerf_diff_view_place(review->page.diff);
        kerf_review_amend(app, file->json, place.new_number);
    } else if (action == KERF_ACTION_REVIEW) {
        kerf_view_close(&review->page.view);
    } else {
        return FALSE;
    }
    return TRUE;
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    Review *review = (Review *)view;
    KerfReviewPage *page = &review->page;
    if (is_outdated(review)) {
        kerf_view_close(view);
        return TRUE;
    }
    refresh(review);
    if (review->choices == NULL &&
        act_on_whole(review, kerf_review_page_answer(page, KERF_SCOPE_APPROVAL, input)))
        return TRUE;
    if (review->choices != NULL && !page->listing &&
        act_on_hunks(review, kerf_review_page_answer(page, KERF_SCOPE_HUNKS, input)))
        return TRUE;
    return kerf_review_page_input(page, input);
}

void
kerf_review_approval_open(KerfApp *app, KerfReviewMode mode)
{
    static const KerfViewOps ops = { .draw = draw, .input = input, .clear = clear };
    Review *review = kerf_view_open(app, &ops, sizeof(Review));
    review->approval = kerf_question_identity(app->chat);
    refresh(review);
    if (mode == KERF_REVIEW_BY_HUNK)
        go_by_hunk(review);
    else if (mode == KERF_REVIEW_PICK_FILE)
        kerf_review_page_list_files(&review->page);
}
