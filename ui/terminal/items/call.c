#include "terminal/items/call.h"

#include "base/json.h"
#include "base/text.h"
#include "terminal/widgets/diff.h"
#include "terminal/widgets/effects.h"
#include "terminal/widgets/progress.h"
#include "terminal/widgets/request.h"
#include "terminal/widgets/slices.h"
#include "terminal/widgets/tail.h"

#include <string.h>

#define MCP_PREFIX "mcp__"

enum {
    INDENT = 2,
    OUTPUT_ROWS = 6,
    OWN_OUTPUT_ROWS = 40,
    FAILURE_ROWS = 4,
    FEWEST_FOLDED = 3,
    MOST_FOLDED = 100, /* bounds the hidden rows that a frame steps over */
    APPLIED_DIFF_ROWS = 24,
    SHORTEST_SUBJECT = 12,
    NOTICEABLE_MS = 500,
};

typedef enum { RUNNING, DONE, FAILED, DENIED, ABANDONED } State;

typedef struct Call {
    KerfItem item;
    State state;
    gboolean own; /* the user's !command, whose output they want to see */
    char *name, *subject, *summary, *result;
    gint64 duration_ms;
    KerfTail *output; /* NULL until there is some */
    cJSON *changed;
    cJSON *again; /* later changes to those files, as a formatter's are */
    cJSON *task;  /* its subagent's, until there is a result */
    const cJSON *approval;
    KerfDiffColours *colours; /* NULL until there is a diff */
    char *searched;           /* what its own rows are made of, once a search has asked */

    struct Call *first_read; /* of the reads in a row that this is one of, or NULL */
    GPtrArray *reads;        /* all of those, in the first */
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
    if (call->task != NULL && call->state == RUNNING) {
        kerf_line_pad(outcome, outcome->width + 2);
        kerf_progress_add_state(outcome, call->task, TRUE);
    }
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
    gsize prefix = g_str_has_prefix(call->name, MCP_PREFIX) ? strlen(MCP_PREFIX) : 0;
    kerf_line_add_len(row, KERF_STYLE_DETAIL, call->name, prefix);
    kerf_line_add(row, KERF_STYLE_HEADING, call->own ? "you ran" : call->name + prefix);
    /* Most approvals spell their subject out below. */
    if (*call->subject != '\0' &&
        (!call->approval || kerf_json_get(call->approval, "files") ||
         kerf_json_get(call->approval, "host") ||
         (kerf_json_get(call->approval, "path") && g_str_equal(call->name, "run_command")))) {
        kerf_line_add(row, KERF_STYLE_TEXT, "  ");
        kerf_line_add_exact(row, KERF_STYLE_TEXT, call->subject, strlen(call->subject));
    }
    g_autoptr(KerfLine) outcome = outcome_of(call);
    gboolean whole = row->width + outcome->width <= width;
    kerf_line_clip(row, MAX(width - outcome->width, (int)strlen(call->name) + SHORTEST_SUBJECT));
    kerf_line_append(row, outcome);
    if (call->state == RUNNING && row->width + SHORTEST_SUBJECT <= width)
        kerf_progress_add_doing(row, call->task);
    kerf_line_clip(row, width);
    return whole;
}

static gboolean
is_uneventful(const Call *call)
{
    return call->approval == NULL && (call->state == RUNNING || call->state == DONE);
}

static void
add_reads(Call *first)
{
    State state = DONE;
    guint count = 0;
    g_autoptr(KerfLine) subjects = kerf_line_new();
    for (guint i = 0; i < first->reads->len; i++) {
        const Call *read = first->reads->pdata[i];
        if (!is_uneventful(read))
            continue;
        count++;
        state = read->state == RUNNING ? RUNNING : state;
        if (subjects->width < first->item.width)
            kerf_line_printf(subjects, KERF_STYLE_DETAIL, "%s%s", count > 1 ? ", " : "  ",
                             *read->subject != '\0' ? read->subject : read->name);
    }
    if (count == 0)
        return;
    g_autofree char *title = kerf_text_count(count, "read", "reads");
    KerfLine *row = kerf_lines_add(first->item.lines, marks[state].style, marks[state].mark);
    kerf_line_add(row, KERF_STYLE_HEADING, title);
    kerf_line_append(row, subjects);
    kerf_line_clip(row, first->item.width);
}

/* Returns whether the row for all the reads stands for this one. */
static gboolean
fold_into_reads(Call *call)
{
    if (call->item.detail != KERF_DETAIL_COMPACT || call->first_read == NULL ||
        call->first_read->reads->len < FEWEST_FOLDED)
        return FALSE;
    if (call->first_read == call)
        add_reads(call);
    return is_uneventful(call);
}

static KerfLine *
new_bar(void)
{
    return kerf_line_of(KERF_STYLE_BORDER, "  │ ");
}

static void
add_glimpse(Call *call)
{
    g_autoptr(KerfLine) bar = new_bar();
    if (call->output != NULL)
        kerf_tail_layout(call->output, call->item.lines, bar, call->item.width);
    else if (call->state != DONE && call->result != NULL)
        kerf_excerpt_layout(&call->item, call->result, FAILURE_ROWS);
}

static void
on_colours(gpointer item)
{
    kerf_item_changed(item);
}

static void
add_diff(Call *call, const cJSON *files, KerfDiffLayout diff)
{
    if (files != NULL && call->colours == NULL)
        call->colours = kerf_diff_colours_new(on_colours, call);
    diff.colours = call->colours;
    kerf_diff_layout(call->item.lines, files, diff);
}

static void
layout(KerfItem *item)
{
    Call *call = (Call *)item;
    if (fold_into_reads(call))
        return;
    KerfDiffLayout diff = { .width = item->width, .indent = INDENT };
    diff.subject = add_row(call) ? call->subject : NULL;
    if (call->approval != NULL) {
        const cJSON *files = kerf_json_get(call->approval, "files");
        gboolean named = diff.subject != NULL && kerf_json_get(call->approval, "tool") != NULL;
        kerf_request_layout(item, call->approval,
                            named           ? call->name
                            : files != NULL ? diff.subject
                                            : NULL);
        add_glimpse(call);
        kerf_effects_layout(item->lines, call->approval, INDENT, item->width);
        add_diff(call, files, diff);
        return;
    }
    if (item->detail == KERF_DETAIL_COMPACT && !call->own)
        return;
    if (item->detail != KERF_DETAIL_EXPANDED) {
        add_glimpse(call);
        diff.max_rows = APPLIED_DIFF_ROWS;
    }
    add_diff(call, call->changed, diff);
    if (call->again != NULL) {
        KerfLine *row = kerf_lines_add(item->lines, KERF_STYLE_DETAIL, "  then changed again");
        kerf_diff_add_totals(row, call->again);
        kerf_line_clip(row, item->width);
        add_diff(call, call->again, diff);
    }
}

static KerfSlice
whole_output(const Call *call)
{
    if (call->output != NULL)
        return kerf_tail_text(call->output);
    /* A diff says more than the words that report it. */
    if (call->result == NULL || (call->changed != NULL && call->state == DONE))
        return (KerfSlice){ "", 0 };
    return (KerfSlice){ call->result, strlen(call->result) };
}

static guint
count_parts(KerfItem *item)
{
    const Call *call = (Call *)item;
    return call->approval != NULL ? 0 : kerf_slices_count(whole_output(call));
}

static void
layout_part(KerfItem *item, guint part, GPtrArray *lines)
{
    g_autoptr(KerfLine) bar = new_bar();
    kerf_slice_wrap(lines, KERF_STYLE_DETAIL, kerf_slice_at(whole_output((Call *)item), part - 1),
                    (KerfFlow){ item->width, KERF_WRAP_CELLS, bar, bar });
}

static KerfSlice
source(KerfItem *item, guint part)
{
    Call *call = (Call *)item;
    if (part > 0)
        return kerf_slice_at(whole_output(call), part - 1);
    if (call->searched == NULL) {
        const cJSON *shown = call->approval != NULL ? call->approval : call->changed;
        g_autofree char *details = shown != NULL ? kerf_json_print(shown) : g_strdup("");
        g_autofree char *again = call->again != NULL ? kerf_json_print(call->again) : g_strdup("");
        call->searched =
            g_strjoin(" ", call->name, call->subject, details, again, call->summary, NULL);
    }
    return (KerfSlice){ call->searched, strlen(call->searched) };
}

static guint
count_clips(G_GNUC_UNUSED KerfItem *item)
{
    return 1;
}

static char *
clip(KerfItem *item, G_GNUC_UNUSED guint index, KerfClip *about)
{
    const Call *call = (Call *)item;
    KerfSlice output = whole_output(call);
    about->noun = output.length > 0 ? "output" : "subject";
    return output.length > 0 ? g_strndup(output.text, output.length) : g_strdup(call->subject);
}

static void
clear(KerfItem *item)
{
    Call *call = (Call *)item;
    g_free(call->name);
    g_free(call->subject);
    g_free(call->summary);
    g_free(call->result);
    g_free(call->searched);
    g_clear_pointer(&call->output, kerf_tail_free);
    g_clear_pointer(&call->reads, g_ptr_array_unref);
    g_clear_pointer(&call->colours, kerf_diff_colours_free);
    cJSON_Delete(call->changed);
    cJSON_Delete(call->again);
    cJSON_Delete(call->task);
}

static cJSON *
pack(KerfItem *item)
{
    Call *call = (Call *)item;
    return kerf_json_object(
        "state", kerf_json_int(call->state), "by_user", kerf_json_bool(call->own), "name",
        kerf_json_string(call->name), "subject", kerf_json_string(call->subject), "summary",
        kerf_json_string(call->summary), "result", kerf_json_string(call->result), "duration_ms",
        kerf_json_int(call->duration_ms), "text",
        kerf_json_string(call->output != NULL ? kerf_tail_text(call->output).text : NULL),
        "changed", g_steal_pointer(&call->changed), "again", g_steal_pointer(&call->again), NULL);
}

static KerfItem *unpack(cJSON *packed, KerfItem *previous);

static const KerfItemOps ops = {
    .layout = layout,
    .clear = clear,
    .tight = TRUE,
    .folds = TRUE,
    .count_parts = count_parts,
    .layout_part = layout_part,
    .source = source,
    .count_clips = count_clips,
    .clip = clip,
    .pack = pack,
    .unpack = unpack,
};

KerfItem *
kerf_call_item_new(void)
{
    Call *call = kerf_item_new(&ops, sizeof(Call));
    call->name = g_strdup("");
    call->subject = g_strdup("");
    return &call->item;
}

static Call *
change(KerfItem *item)
{
    Call *call = (Call *)item;
    kerf_item_changed(item);
    g_clear_pointer(&call->searched, g_free);
    if (call->first_read != NULL)
        kerf_item_changed(&call->first_read->item);
    return call;
}

static void
join_reads(Call *call)
{
    static const char *const names[] = { "read_file", "list_file", "tree", "glob",
                                         "grep",      "file_diff", NULL };
    if (call->first_read != NULL || !g_strv_contains(names, call->name))
        return;
    KerfItem *previous = call->item.previous;
    Call *first = previous != NULL && previous->ops == &ops ? ((Call *)previous)->first_read : NULL;
    if (first == NULL || first->reads->len == MOST_FOLDED) {
        first = call;
        first->reads = g_ptr_array_new();
    }
    call->first_read = first;
    g_ptr_array_add(first->reads, call);
    for (guint i = 0; i < MIN(first->reads->len, FEWEST_FOLDED); i++)
        kerf_item_changed(first->reads->pdata[i]);
}

static void
copy_member(char **field, const cJSON *event, const char *key, const char *fallback)
{
    g_free(*field);
    *field = g_strdup(kerf_json_get_string(event, key, fallback));
}

/* The subject of a call_tool starts with the tool that it runs. */
static void
name_inner_tool(Call *call)
{
    g_auto(GStrv) words = g_strsplit(call->subject, " ", 2);
    g_free(call->name);
    g_free(call->subject);
    call->name = g_strdup(words[0]);
    call->subject = g_strdup(words[1] != NULL ? words[1] : "");
}

void
kerf_call_item_start(KerfItem *item, const cJSON *event)
{
    Call *call = change(item);
    call->state = RUNNING;
    call->own = kerf_json_get_bool(event, "by_user", FALSE);
    copy_member(&call->name, event, "name", "");
    copy_member(&call->subject, event, "subject", "");
    if (g_str_equal(call->name, "call_tool") && *call->subject != '\0')
        name_inner_tool(call);
    join_reads(call);
}

void
kerf_call_item_output(KerfItem *item, const cJSON *event)
{
    Call *call = change(item);
    if (call->output == NULL)
        call->output = kerf_tail_new(call->own ? OWN_OUTPUT_ROWS : OUTPUT_ROWS);
    kerf_tail_feed(call->output, kerf_json_get_string(event, "text", ""));
}

static KerfItem *
unpack(cJSON *packed, KerfItem *previous)
{
    KerfItem *item = kerf_call_item_new();
    Call *call = (Call *)item;
    item->previous = previous;
    kerf_call_item_start(item, packed);
    if (kerf_json_get(packed, "text") != NULL)
        kerf_call_item_output(item, packed);
    call->state = kerf_json_get_int(packed, "state", DONE);
    call->duration_ms = kerf_json_get_int(packed, "duration_ms", 0);
    copy_member(&call->summary, packed, "summary", NULL);
    copy_member(&call->result, packed, "result", NULL);
    call->changed = kerf_json_steal(packed, "changed");
    call->again = kerf_json_steal(packed, "again");
    return item;
}

static gboolean
has_changed(const Call *call, const cJSON *file)
{
    KERF_JSON_FOREACH(earlier, call->changed)
        if (cJSON_Compare(kerf_json_get(earlier, "path"), kerf_json_get(file, "path"), TRUE))
            return TRUE;
    return FALSE;
}

void
kerf_call_item_changes(KerfItem *item, cJSON *event)
{
    Call *call = change(item);
    cJSON *files = kerf_json_get(event, "files");
    gboolean again = !g_str_equal(call->name, "task") && has_changed(call, kerf_json_first(files));
    cJSON **list = again ? &call->again : &call->changed;
    if (*list == NULL)
        *list = cJSON_CreateArray();
    while (kerf_json_first(files) != NULL)
        cJSON_AddItemToArray(*list, cJSON_DetachItemFromArray(files, 0));
}

static gboolean
has_printed(const cJSON *data)
{
    return *kerf_json_get_string(data, "stdout", "") != '\0' ||
           *kerf_json_get_string(data, "stderr", "") != '\0';
}

void
kerf_call_item_result(KerfItem *item, const cJSON *event)
{
    Call *call = change(item);
    call->state = kerf_json_get_bool(event, "denied", FALSE)  ? DENIED
                  : kerf_json_get_bool(event, "error", FALSE) ? FAILED
                                                              : DONE;
    g_clear_pointer(&call->task, cJSON_Delete);
    call->duration_ms = kerf_json_get_int(event, "duration_ms", 0);
    if (*call->name == '\0')
        copy_member(&call->name, event, "name", "");
    copy_member(&call->summary, event, "summary", NULL);
    /* Live output is not saved, so a resumed command shows the end of its result. */
    const cJSON *data = kerf_json_get(event, "data");
    gboolean command_failed = call->state != DONE && kerf_json_get(data, "exitCode") != NULL;
    if (call->output == NULL && (command_failed || has_printed(data)))
        kerf_call_item_output(item, event);
    const char *text = kerf_json_get_string(event, "text", "");
    g_free(call->result);
    call->result = call->output == NULL && *text != '\0' ? g_strdup(text) : NULL;
}

void
kerf_call_item_progress(KerfItem *item, const cJSON *task)
{
    Call *call = change(item);
    cJSON_Delete(call->task);
    call->task = kerf_json_copy(task);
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

void
kerf_call_item_end(KerfItem *item, gboolean succeeded)
{
    change(item)->state = succeeded ? DONE : FAILED;
}

gboolean
kerf_call_item_has_effects(const KerfItem *item)
{
    const Call *call = (const Call *)item;
    return call->output != NULL || call->changed != NULL;
}
