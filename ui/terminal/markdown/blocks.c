#include "terminal/markdown/blocks.h"

#include <string.h>

enum {
    LONGEST_LINE = 8192,
    FULL_BLOCK = 4096,
    FULL_CODE = 1024,
    FULL_TABLE = 16384,
    DEEPEST_LIST = 12,
    CODE_INDENT = 4,
    TAB_STOP = 4,
    MOST_DIGITS = 9,
};

typedef struct {
    guint content; /* the column of its text */
    guint margin;  /* the same, as it is shown */
    gboolean numbered;
    guint number;
} Level;

/* All of it is copied, to undo what an unfinished line did. */
typedef struct {
    gsize at, previous_line;
    gboolean mid_line;
    gboolean open;   /* the last block may grow */
    gboolean spaced; /* a blank line has come since it */
    Level levels[DEEPEST_LIST];
    guint depth;
    char fence; /* its character, or 0 outside one */
    gsize fence_length;
    gboolean in_formula; /* the last block starts with one, so a lone $$ ends that */
} State;

struct KerfBlocks {
    GArray *all;
    State state;

    /* As they were after the last whole line. */
    State settled;
    guint settled_count;
    KerfBlock settled_last;
};

typedef struct {
    gsize start, end;
    guint indent;
    KerfSlice body; /* without the space at either end */
    gboolean finished;
} Line;

KerfBlocks *
kerf_blocks_new(void)
{
    KerfBlocks *blocks = g_new0(KerfBlocks, 1);
    blocks->all = g_array_new(FALSE, FALSE, sizeof(KerfBlock));
    return blocks;
}

void
kerf_blocks_free(KerfBlocks *blocks)
{
    g_array_unref(blocks->all);
    g_free(blocks);
}

guint
kerf_blocks_count(const KerfBlocks *blocks)
{
    return blocks->all->len;
}

const KerfBlock *
kerf_blocks_at(const KerfBlocks *blocks, guint index)
{
    return &g_array_index(blocks->all, KerfBlock, index);
}

static KerfBlock *
last_block(const KerfBlocks *blocks)
{
    return &g_array_index(blocks->all, KerfBlock, blocks->all->len - 1);
}

static KerfSlice
skip(KerfSlice slice, gsize bytes)
{
    return (KerfSlice){ slice.text + bytes, slice.length - bytes };
}

/* How many bytes at its start are among `set`. */
static gsize
span(KerfSlice slice, const char *set)
{
    gsize length = 0;
    while (length < slice.length && strchr(set, slice.text[length]) != NULL)
        length++;
    return length;
}

static gboolean
has(KerfSlice slice, char character)
{
    return memchr(slice.text, character, slice.length) != NULL;
}

static gboolean
is(KerfSlice slice, const char *text)
{
    return slice.length == strlen(text) && memcmp(slice.text, text, slice.length) == 0;
}

/* Takes up to `limit` columns of space off `slice`, and returns how many. */
static guint
take_indent(KerfSlice *slice, guint limit)
{
    guint column = 0;
    for (; column < limit && slice->length > 0 && strchr(" \t", *slice->text) != NULL;
         *slice = skip(*slice, 1))
        column += *slice->text == '\t' ? TAB_STOP - column % TAB_STOP : 1;
    return column;
}

KerfSlice
kerf_blocks_dedent(KerfSlice line, guint columns)
{
    take_indent(&line, columns);
    return line;
}

KerfSlice
kerf_blocks_take_line(KerfSlice *text)
{
    const char *end = memchr(text->text, '\n', text->length);
    KerfSlice line = { text->text, end != NULL ? (gsize)(end + 1 - text->text) : text->length };
    *text = skip(*text, line.length);
    return line;
}

static KerfBlock *
start_block(KerfBlocks *blocks, KerfBlockKind kind, const Line *line)
{
    State *state = &blocks->state;
    Level level = state->depth > 0 ? state->levels[state->depth - 1] : (Level){ 0 };
    KerfBlock block = {
        .start = line->start,
        .end = line->end,
        .kind = kind,
        .head = blocks->all->len,
        .inset = level.content,
        .margin = level.margin,
        .depth = state->depth,
        .spaced = state->spaced && blocks->all->len > 0,
    };
    g_array_append_val(blocks->all, block);
    state->open = TRUE;
    state->spaced = FALSE;
    state->in_formula =
        line->body.length > 2 && span(line->body, "$") == 2 && !has(skip(line->body, 2), '$');
    return last_block(blocks);
}

/* Adds `line` to the last block, or to one that carries on from it if that is full. */
static void
extend(KerfBlocks *blocks, const Line *line)
{
    KerfBlock last = *last_block(blocks);
    gsize full = last.kind == KERF_BLOCK_TABLE  ? FULL_TABLE
                 : last.kind == KERF_BLOCK_CODE ? FULL_CODE
                                                : FULL_BLOCK;
    if (last.kind != KERF_BLOCK_FENCE && last.end - last.start < full) {
        last_block(blocks)->end = line->end;
        return;
    }
    gboolean fenced = blocks->state.fence != 0;
    KerfBlock *block = start_block(blocks, fenced ? KERF_BLOCK_CODE : last.kind, line);
    block->head = last.head;
    block->inset = fenced ? last.inset : block->inset;
    block->spaced = last.kind == KERF_BLOCK_TABLE;
}

static gboolean
closes_fence(const State *state, const Line *line)
{
    /* A formula holds no blank line, so one whose end was missed takes no more than a paragraph. */
    if (strchr("$\\", state->fence) != NULL && line->body.length == 0)
        return line->finished;
    if (state->fence == '\\')
        return is(line->body, "\\]");
    gsize marks = span(line->body, (char[]){ state->fence, '\0' });
    /* Half a closing fence would flash by as code. */
    return marks == line->body.length && marks >= (line->finished ? state->fence_length : 1);
}

static void
read_fenced(KerfBlocks *blocks, const Line *line)
{
    State *state = &blocks->state;
    KerfBlock *last = last_block(blocks);
    if (line->indent < last->inset + (guint)CODE_INDENT && closes_fence(state, line)) {
        last->ended = TRUE;
        state->fence = 0;
        state->open = FALSE;
        state->spaced = state->depth == 0;
    } else {
        extend(blocks, line);
    }
}

/* The length of the marks, if `body` opens a fence. LaTeX's display brackets count as one. */
static gsize
fence_length(KerfSlice body)
{
    if (is(body, "$$") || is(body, "\\["))
        return body.length;
    gsize marks = MAX(span(body, "`"), span(body, "~"));
    return marks >= 3 && !has(skip(body, marks), '`') ? marks : 0;
}

static void
open_fence(KerfBlocks *blocks, const Line *line, KerfSlice body, guint column)
{
    State *state = &blocks->state;
    state->fence = *body.text;
    state->fence_length = fence_length(body);
    state->spaced |= state->depth == 0;
    KerfSlice info = skip(body, state->fence_length);
    KerfBlock *block = start_block(blocks, KERF_BLOCK_FENCE, line);
    block->start = line->end - (gsize)(line->body.text + line->body.length - info.text);
    block->inset = column;
}

static gboolean
is_rule(KerfSlice body)
{
    gsize marks = 0;
    for (gsize i = 0; i < body.length; i++)
        marks += body.text[i] == *body.text;
    return marks >= 3 && strchr("-*_", *body.text) != NULL &&
           span(body, (char[]){ *body.text, ' ', '\0' }) == body.length;
}

/* The length of the bullet or number that starts a list item, or 0. */
static gsize
marker_length(KerfSlice body)
{
    gsize digits = span(body, "0123456789");
    if (digits > MOST_DIGITS || digits == body.length || is_rule(body) ||
        strchr(digits > 0 ? ".)" : "-*+", body.text[digits]) == NULL)
        return 0;
    return digits + 1 == body.length || span(skip(body, digits + 1), " \t") > 0 ? digits + 1 : 0;
}

static void
leave_lists(State *state, guint indent)
{
    /* The next item of a list may follow only the one just left. */
    while (state->depth > 0 && state->levels[state->depth - 1].content > indent)
        if (state->depth-- < DEEPEST_LIST)
            state->levels[state->depth + 1].numbered = FALSE;
}

static void
open_item(KerfBlocks *blocks, const Line *line, gsize marker)
{
    State *state = &blocks->state;
    KerfSlice rest = skip(line->body, marker);
    gsize spaces = span(rest, " \t");
    rest = skip(rest, spaces);
    KerfBlock *block = start_block(blocks, KERF_BLOCK_PROSE, line);
    Level *level = &state->levels[state->depth++];
    guint written = marker > 1 ? g_ascii_strtoull(line->body.text, NULL, 10) : 0;
    /* Those who number every item 1 leave the counting to the reader. */
    gboolean lazy = level->numbered && written == 1 && !block->spaced;
    block->number = level->number = lazy ? level->number + 1 : written;
    block->inset = line->indent;
    level->numbered = marker > 1;
    level->content = line->indent + marker + (spaces > CODE_INDENT ? 1 : MAX(spaces, 1));
    level->margin = block->margin + (marker > 1 ? g_snprintf(NULL, 0, "%u. ", level->number) : 2);
    if (state->depth < DEEPEST_LIST)
        state->levels[state->depth].numbered = FALSE;
    if (fence_length(rest) > 0) {
        block->end -= rest.length;
        open_fence(blocks, line, rest, level->content);
    }
}

/* md4c sees a table only at the start of a paragraph, so its heading gets a block of its own. */
static void
open_table(KerfBlocks *blocks, const Line *line)
{
    KerfBlock *last = last_block(blocks);
    gsize heading = blocks->state.previous_line;
    if (last->start < heading) {
        last->end = heading;
        blocks->state.spaced = TRUE;
        last = start_block(blocks, KERF_BLOCK_TABLE, &(Line){ .start = heading });
    }
    last->kind = KERF_BLOCK_TABLE;
    last->head = blocks->all->len - 1;
    last->end = line->end;
}

static gboolean
is_table_rule(KerfSlice body)
{
    return has(body, '|') && has(body, '-') && span(body, "|-: \t") == body.length;
}

static gboolean
is_heading(KerfSlice body)
{
    gsize marks = span(body, "#");
    return marks > 0 && marks <= 6 && span(skip(body, marks), " \t") > 0;
}

/* Whether the open block takes `line`, which starts nothing itself. */
static gboolean
continues(const KerfBlocks *blocks, const Line *line)
{
    if (!blocks->state.open)
        return FALSE;
    return last_block(blocks)->kind != KERF_BLOCK_TABLE || has(line->body, '|');
}

static void
read_unfenced(KerfBlocks *blocks, const Line *line)
{
    State *state = &blocks->state, outer = *state;
    leave_lists(&outer, line->indent);
    guint content = outer.depth > 0 ? outer.levels[outer.depth - 1].content : 0;
    gboolean indented = line->indent >= content + CODE_INDENT;
    gsize marker = indented || outer.depth == DEEPEST_LIST ? 0 : marker_length(line->body);
    gboolean fence = fence_length(line->body) > 0, heading = !indented && is_heading(line->body);
    fence &= !(state->open && state->in_formula && is(line->body, "$$"));
    gboolean quote = state->depth > outer.depth && *line->body.text == '>';

    if (marker == 0 && !fence && !heading && !quote && continues(blocks, line)) {
        if (last_block(blocks)->kind == KERF_BLOCK_PROSE && is_table_rule(line->body))
            open_table(blocks, line);
        else
            extend(blocks, line);
        return;
    }
    *state = outer;
    state->spaced |= heading || (state->open && last_block(blocks)->kind == KERF_BLOCK_TABLE);
    if (marker > 0) {
        open_item(blocks, line, marker);
        return;
    }
    if (state->depth < DEEPEST_LIST)
        state->levels[state->depth].numbered = FALSE;
    if (fence)
        open_fence(blocks, line, line->body, line->indent);
    else
        start_block(blocks, KERF_BLOCK_PROSE, line);
    state->open = !heading;
    state->spaced = heading;
}

static void
read_line(KerfBlocks *blocks, KerfSlice text, gboolean finished)
{
    State *state = &blocks->state;
    Line line = { state->at, state->at + text.length, .body = text, .finished = finished };
    line.indent = take_indent(&line.body, G_MAXUINT);
    while (line.body.length > 0 && g_ascii_isspace(line.body.text[line.body.length - 1]))
        line.body.length--;
    gsize trailing = (gsize)(text.text + text.length - line.body.text) - line.body.length;

    if (state->mid_line && state->open) {
        extend(blocks, &line);
    } else if (state->fence != 0) {
        read_fenced(blocks, &line);
    } else if (line.body.length == 0) {
        state->open = FALSE;
        state->spaced = TRUE;
    } else {
        line.end -= trailing;
        read_unfenced(blocks, &line);
    }
    state->previous_line = state->at;
    state->at += text.length;
    state->mid_line = text.text[text.length - 1] != '\n';
}

guint
kerf_blocks_update(KerfBlocks *blocks, KerfSlice text)
{
    guint first_changed = MAX(blocks->settled_count, 1) - 1;
    blocks->state = blocks->settled;
    g_array_set_size(blocks->all, blocks->settled_count);
    if (blocks->settled_count > 0)
        *last_block(blocks) = blocks->settled_last;

    while (blocks->state.at < text.length) {
        KerfSlice line = skip(text, blocks->state.at);
        const char *end = memchr(line.text, '\n', MIN(line.length, LONGEST_LINE));
        if (end == NULL && line.length <= LONGEST_LINE) {
            read_line(blocks, line, FALSE);
            break;
        }
        line.length =
            end != NULL ? (gsize)(end + 1 - line.text) : kerf_slice_cut(line.text, LONGEST_LINE);
        read_line(blocks, line, TRUE);
        blocks->settled = blocks->state;
        blocks->settled_count = blocks->all->len;
        if (blocks->settled_count > 0)
            blocks->settled_last = *last_block(blocks);
    }
    return first_changed;
}
