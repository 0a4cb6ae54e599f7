#include "terminal/items/call.h"

#include "base/json.h"
#include "base/text.h"
#include "terminal/widgets/diff.h"
#include "terminal/widgets/tail.h"

#include <string.h>

enum {
    INDENT = 2,
    OUTPUT_ROWS = 6,
    FAILURE_ROWS = 4,
    FAILURE_CHARACTERS = 1000,
    APPLIED_DIFF_ROWS = 24,
    SHORTEST_SUBJECT = 12,
    NOTICEABLE_MS = 500,
};

typedef enum { RUNNING, DONE, FAILED, DENIED, ABANDONED } State;

typedef struct {
    KerfItem item;
    State state;
    char *name, *subject, *summary, *failure;
    gint64 duration_ms;
    KerfTail *output; /* NULL until there is some */
    cJSON *changed;
    const cJSON *approval;
} Call;

static const struct {
    const char *mark;
    KerfStyle style;
} marks[] = {
    [RUNNING] = { "● ", KERF_STYLE_ACCENT },   [DONE] = { "✓ ", KERF_STYLE_SUCCESS },
    [FAILED] = { "✗ ", KERF_STYLE_ERROR },     [DENIED] = { "⊘ ", KERF_STYLE_WARNING },
    [ABANDONED] = { "○ ", KERF_STYLE_DETAIL },
};

static KerfLine *
outcome_of(const Call *call)
{
    KerfLine *outcome = kerf_line_new();
    const cJSON *files = call->approval ? kerf_json_get(call->approval, "files") : call->changed;
    kerf_diff_add_totals(outcome, files);
    const char *words = call->state == ABANDONED ? "interrupted"
                        : call->state == DENIED  ? "declined"
                                                 : call->summary;
    if (outcome->width == 0 && words != NULL)
        kerf_line_printf(outcome, KERF_STYLE_DETAIL, "  %s", words);
    if (call->duration_ms >= NOTICEABLE_MS)
        kerf_line_printf(outcome, KERF_STYLE_DETAIL, "  %.1fs", call->duration_ms / 1000.0);
    return outcome;
}

/* Returns whether the whole subject is on it. */
static gboolean
add_row(Call *call)
{
    GPtrArray *lines = call->item.lines;
    int width = call->item.width;
    KerfLine *row = call->approval != NULL
                        ? kerf_lines_add(lines, KERF_STYLE_WARNING | KERF_BOLD, "? ")
                        : kerf_lines_add(lines, marks[call->state].style, marks[call->state].mark);
    kerf_line_add(row, KERF_STYLE_HEADING, call->name);
    /* An approval of anything but changes spells its subject out below. */
    if (*call->subject != '\0' && (!call->approval || kerf_json_get(call->approval, "files"))) {
        kerf_line_add(row, KERF_STYLE_TEXT, "  ");
        kerf_line_add_exact(row, KERF_STYLE_TEXT, call->subject, strlen(call->subject));
    }
    g_autoptr(KerfLine) outcome = outcome_of(call);
    gboolean whole = row->width + outcome->width <= width;
    kerf_line_clip(row, MAX(width - outcome->width, (int)strlen(call->name) + SHORTEST_SUBJECT));
    kerf_line_append(row, outcome);
    kerf_line_clip(row, width);
    return whole;
}

/* Every character of `text`, with `label` before it and a sign where a line had to be broken. */
static void
add_exact(Call *call, const char *label, KerfStyle style, const char *text)
{
    g_autoptr(KerfLine) first = kerf_line_new();
    kerf_line_printf(first, KERF_STYLE_DETAIL, "%*s%s ", INDENT, "", label);
    g_autoptr(KerfLine) next = kerf_line_new();
    kerf_line_pad(next, first->width);
    g_autoptr(KerfLine) broken = kerf_line_new();
    kerf_line_printf(broken, KERF_STYLE_DETAIL, "%*s↪ ", first->width - 2, "");
    const char *at = text;
    do {
        gsize length = strcspn(at, "\n");
        g_autoptr(KerfLine) line = kerf_line_new();
        kerf_line_add_exact(line, style, at, length);
        KerfFlow flow = { call->item.width, KERF_WRAP_CELLS, at == text ? first : next, broken };
        kerf_lines_wrap(call->item.lines, line, flow);
        at += length;
    } while (*at++ != '\0');
}

static void
add_request(Call *call)
{
    const char *why = kerf_json_get_string(call->approval, "why", NULL);
    if (why != NULL) {
        g_autoptr(KerfLine) mark = kerf_line_of(KERF_STYLE_WARNING | KERF_BOLD, "  ! ");
        kerf_lines_wrap_text(call->item.lines, KERF_STYLE_TEXT, why,
                             (KerfFlow){ .width = call->item.width, .first = mark });
    }
    const char *cwd = kerf_json_get_string(call->approval, "cwd", NULL);
    if (cwd != NULL)
        add_exact(call, "in", KERF_STYLE_TEXT, cwd);
    g_auto(GStrv) variables = kerf_json_get_strv(call->approval, "env");
    for (GStrv variable = variables; *variable != NULL; variable++)
        add_exact(call, "with", KERF_STYLE_TEXT, *variable);
    const char *command = kerf_json_get_string(call->approval, "command", NULL);
    if (command != NULL)
        add_exact(call, "$", KERF_STYLE_ACCENT, command);
    const char *path = kerf_json_get_string(call->approval, "path", NULL);
    if (path != NULL)
        add_exact(call, "read", KERF_STYLE_ACCENT, path);
}

static void
add_failure(Call *call, const KerfLine *bar)
{
    GPtrArray *lines = call->item.lines;
    guint limit = lines->len + FAILURE_ROWS;
    kerf_lines_wrap_text(lines, KERF_STYLE_DETAIL, call->failure,
                         (KerfFlow){ call->item.width, KERF_WRAP_WORDS, bar, bar });
    if (lines->len > limit + 1) {
        g_ptr_array_set_size(lines, (int)limit);
        kerf_line_append(kerf_lines_add(lines, KERF_STYLE_TEXT, ""), bar);
        kerf_line_add(lines->pdata[limit], KERF_STYLE_DETAIL, "…");
    }
}

static void
layout(KerfItem *item)
{
    Call *call = (Call *)item;
    KerfDiffLayout diff = { .width = item->width, .indent = INDENT };
    diff.subject = add_row(call) ? call->subject : NULL;
    if (call->approval != NULL) {
        add_request(call);
        kerf_diff_layout(item->lines, kerf_json_get(call->approval, "files"), diff);
        return;
    }
    g_autoptr(KerfLine) bar = kerf_line_of(KERF_STYLE_BORDER, "  │ ");
    if (call->output != NULL)
        kerf_tail_layout(call->output, item->lines, bar, item->width);
    else if (call->failure != NULL)
        add_failure(call, bar);
    diff.max_rows = APPLIED_DIFF_ROWS;
    kerf_diff_layout(item->lines, call->changed, diff);
}

static void
clear(KerfItem *item)
{
    Call *call = (Call *)item;
    g_free(call->name);
    g_free(call->subject);
    g_free(call->summary);
    g_free(call->failure);
    g_clear_pointer(&call->output, kerf_tail_free);
    cJSON_Delete(call->changed);
}

KerfItem *
kerf_call_item_new(void)
{
    static const KerfItemOps ops = { .layout = layout, .clear = clear, .tight = TRUE };
    Call *call = kerf_item_new(&ops, sizeof(Call));
    call->name = g_strdup("");
    call->subject = g_strdup("");
    return &call->item;
}

static Call *
change(KerfItem *item)
{
    kerf_item_changed(item);
    return (Call *)item;
}

static void
copy_member(char **field, const cJSON *event, const char *key, const char *fallback)
{
    g_free(*field);
    *field = g_strdup(kerf_json_get_string(event, key, fallback));
}

void
kerf_call_item_start(KerfItem *item, const cJSON *event)
{
    Call *call = change(item);
    call->state = RUNNING;
    copy_member(&call->name, event, "name", "");
    copy_member(&call->subject, event, "subject", "");
}

void
kerf_call_item_output(KerfItem *item, const cJSON *event)
{
    Call *call = change(item);
    if (call->output == NULL)
        call->output = kerf_tail_new(OUTPUT_ROWS);
    kerf_tail_feed(call->output, kerf_json_get_string(event, "text", ""));
}

void
kerf_call_item_changes(KerfItem *item, cJSON *event)
{
    Call *call = change(item);
    if (call->changed == NULL)
        call->changed = cJSON_CreateArray();
    cJSON *files = kerf_json_get(event, "files");
    while (kerf_json_first(files) != NULL)
        cJSON_AddItemToArray(call->changed, cJSON_DetachItemFromArray(files, 0));
}

void
kerf_call_item_result(KerfItem *item, const cJSON *event)
{
    Call *call = change(item);
    call->state = kerf_json_get_bool(event, "denied", FALSE)  ? DENIED
                  : kerf_json_get_bool(event, "error", FALSE) ? FAILED
                                                              : DONE;
    call->duration_ms = kerf_json_get_int(event, "duration_ms", 0);
    copy_member(&call->name, event, "name", "");
    copy_member(&call->summary, event, "summary", NULL);
    /* Live output is not saved, so a resumed command shows the end of its result. */
    if (call->output == NULL && kerf_json_get(kerf_json_get(event, "data"), "exitCode") != NULL)
        kerf_call_item_output(item, event);
    const char *text = kerf_json_get_string(event, "text", "");
    g_clear_pointer(&call->failure, g_free);
    if (call->state != DONE && *text != '\0')
        call->failure =
            g_strndup(text, kerf_text_prefix_length(text, strlen(text), FAILURE_CHARACTERS));
}

void
kerf_call_item_ask(KerfItem *item, const cJSON *approval)
{
    change(item)->approval = approval;
}

void
kerf_call_item_abandon(KerfItem *item)
{
    change(item)->state = ABANDONED;
}
