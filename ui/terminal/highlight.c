/* While a text grows, only its end is coloured again, a few times a second. That can be wrong, as
 * it is parsed without its beginning, so the whole is coloured whenever it has doubled and once it
 * has come to rest. The cost stays in proportion to the text's length. */
#include "terminal/highlight.h"

#include "syntax/roles.h"
#include "terminal/highlight_worker.h"

enum {
    UPDATE_MS = 80,
    REST_MS = 300,
    REST_BYTES_PER_MS = 64, /* a longer text must rest longer, since it costs more */
    CONTEXT_BYTES = 2048,
};

struct KerfHighlight {
    char *hint;
    GString *text;
    GArray *runs; /* KerfSyntaxRun */
    KerfHighlightFunc ready;
    gpointer user_data;

    gboolean changed;   /* since the last job started */
    gsize unchanged;    /* how much of the text that job saw as it is now */
    gsize whole_length; /* of the text when all of it was last coloured */
    gboolean plain;     /* there is no grammar for it */

    /* At most one of these two is set. */
    guint timer;
    KerfHighlightJob *job;
    gsize parsed_from, coloured_from; /* the job's */
};

static const KerfStyle styles[] = {
    [KERF_SYNTAX_PLAIN] = KERF_STYLE_TEXT,        [KERF_SYNTAX_OPERATOR] = KERF_STYLE_OPERATOR,
    [KERF_SYNTAX_STRING] = KERF_STYLE_STRING,     [KERF_SYNTAX_PROPERTY] = KERF_STYLE_PROPERTY,
    [KERF_SYNTAX_FUNCTION] = KERF_STYLE_FUNCTION, [KERF_SYNTAX_TYPE] = KERF_STYLE_TYPE,
    [KERF_SYNTAX_CONSTANT] = KERF_STYLE_CONSTANT, [KERF_SYNTAX_KEYWORD] = KERF_STYLE_KEYWORD,
    [KERF_SYNTAX_COMMENT] = KERF_STYLE_COMMENT,
};

static KerfHighlightFunc redraw_func;
static gpointer redraw_data;

static void on_timer(gpointer data);

/* Puts a job's runs in place of those from `coloured_from` on. */
static void
splice(KerfHighlight *highlight, const GArray *fresh)
{
    gsize base = highlight->parsed_from, from = highlight->coloured_from;
    guint first = kerf_runs_through(fresh, from - base);
    kerf_runs_set_rest(highlight->runs, from, kerf_runs_role(fresh, first));
    for (guint i = first; i < fresh->len; i++) {
        KerfSyntaxRun run = g_array_index(fresh, KerfSyntaxRun, i);
        kerf_runs_set_rest(highlight->runs, base + run.start, run.role);
    }
}

static void
schedule(KerfHighlight *highlight)
{
    g_clear_handle_id(&highlight->timer, g_source_remove);
    if (highlight->changed)
        highlight->timer = g_timeout_add_once(UPDATE_MS, on_timer, highlight);
    else if (highlight->parsed_from > 0)
        highlight->timer = g_timeout_add_once(REST_MS + highlight->text->len / REST_BYTES_PER_MS,
                                              on_timer, highlight);
}

static void
on_done(const GArray *runs, gpointer data)
{
    KerfHighlight *highlight = data;
    highlight->job = NULL;
    highlight->plain = runs == NULL;
    schedule(highlight);
    if (runs == NULL || runs->len + highlight->runs->len == 0)
        return;
    splice(highlight, runs);
    if (highlight->ready != NULL)
        highlight->ready(highlight->user_data);
    if (redraw_func != NULL)
        redraw_func(redraw_data);
}

static void
start_job(KerfHighlight *highlight, gsize parsed_from, gsize coloured_from)
{
    highlight->parsed_from = parsed_from;
    highlight->coloured_from = parsed_from > 0 ? coloured_from : 0;
    highlight->changed = FALSE;
    highlight->unchanged = highlight->text->len;
    if (parsed_from == 0)
        highlight->whole_length = highlight->text->len;
    highlight->job =
        kerf_highlight_job_start(highlight->hint, highlight->text, parsed_from, on_done, highlight);
}

/* Colours from the line that changed, parsing from a little before it. */
static void
start_job_on_end(KerfHighlight *highlight)
{
    const char *text = highlight->text->str;
    gsize from = highlight->unchanged - CONTEXT_BYTES;
    const char *newline = memrchr(text + from, '\n', CONTEXT_BYTES);
    if (newline != NULL)
        from = newline + 1 - text;
    gsize seam = from > CONTEXT_BYTES
                     ? kerf_runs_find_seam(highlight->runs, text, from - CONTEXT_BYTES, from)
                     : 0;
    start_job(highlight, seam, from);
}

static void
on_timer(gpointer data)
{
    KerfHighlight *highlight = data;
    highlight->timer = 0;
    if (!highlight->changed || highlight->text->len >= 2 * highlight->whole_length ||
        highlight->unchanged <= CONTEXT_BYTES)
        start_job(highlight, 0, 0);
    else if (!highlight->plain)
        start_job_on_end(highlight);
    else
        highlight->changed = FALSE;
}

KerfHighlight *
kerf_highlight_new(const char *hint, const char *text, gsize length, KerfHighlightFunc ready,
                   gpointer user_data)
{
    KerfHighlight *highlight = g_new(KerfHighlight, 1);
    *highlight = (KerfHighlight){
        .hint = g_strdup(hint != NULL ? hint : ""),
        .text = g_string_new_len(text, MIN(length, KERF_SYNTAX_MAX_LENGTH)),
        .runs = g_array_new(FALSE, FALSE, sizeof(KerfSyntaxRun)),
        .ready = ready,
        .user_data = user_data,
    };
    if (length > 0)
        start_job(highlight, 0, 0);
    return highlight;
}

static gsize
common_length(const GString *old, const char *text, gsize length)
{
    gsize shorter = MIN(old->len, length), common = 0;
    if (shorter == 0 || memcmp(old->str, text, shorter) == 0)
        return shorter;
    while (old->str[common] == text[common])
        common++;
    return common;
}

void
kerf_highlight_update(KerfHighlight *highlight, const char *text, gsize length)
{
    length = MIN(length, KERF_SYNTAX_MAX_LENGTH);
    gsize common = common_length(highlight->text, text, length);
    if (common == length && common == highlight->text->len)
        return;
    g_string_truncate(highlight->text, common);
    g_string_append_len(highlight->text, text + common, length - common);
    highlight->unchanged = MIN(highlight->unchanged, common);

    gboolean due = highlight->changed || highlight->job != NULL;
    highlight->changed = TRUE;
    /* A short text costs less to colour now than the frame that late colours would need. */
    if (!due && highlight->timer == 0 && !highlight->plain && length <= CONTEXT_BYTES)
        start_job(highlight, 0, 0);
    else if (!due)
        schedule(highlight);
}

void
kerf_highlight_free(KerfHighlight *highlight)
{
    if (highlight == NULL)
        return;
    g_clear_pointer(&highlight->job, kerf_highlight_job_cancel);
    g_clear_handle_id(&highlight->timer, g_source_remove);
    g_array_unref(highlight->runs);
    g_string_free(highlight->text, TRUE);
    g_free(highlight->hint);
    g_free(highlight);
}

KerfStyle
kerf_highlight_at(const KerfHighlight *highlight, gsize offset, gsize *run_end)
{
    *run_end = G_MAXSIZE;
    if (highlight == NULL)
        return KERF_STYLE_TEXT;
    guint next = kerf_runs_through(highlight->runs, offset);
    if (next < highlight->runs->len)
        *run_end = g_array_index(highlight->runs, KerfSyntaxRun, next).start;
    return styles[kerf_runs_role(highlight->runs, next)];
}

void
kerf_highlight_set_redraw(KerfHighlightFunc redraw, gpointer user_data)
{
    redraw_func = redraw;
    redraw_data = user_data;
}
