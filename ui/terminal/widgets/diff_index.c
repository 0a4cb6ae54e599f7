#include "terminal/widgets/diff_index.h"

#include "base/json.h"

#include <string.h>

/* How many added lines are searched for the one that replaces a removed line. */
enum { LOOKAHEAD = 12 };

/* The end of the run of lines with `sign` that starts at `line`. */
static int
run_end(const KerfDiffIndex *index, int line, int end, char sign)
{
    while (line < end && KERF_DIFF_LINE(index, line)->sign == sign)
        line++;
    return line;
}

/* Lines from `old` to `middle` were removed, and those from there to `end` added. */
static void
pair_lines(KerfDiffIndex *index, int old, int middle, int end)
{
    if (old == middle || middle == end)
        return;
    g_autofree KerfSketch *added = g_new(KerfSketch, end - middle);
    for (int line = middle; line < end; line++)
        added[line - middle] = kerf_words_sketch(KERF_DIFF_LINE(index, line)->content);
    for (int next = middle; old < middle && next < end; old++) {
        KerfDiffLine *removed = KERF_DIFF_LINE(index, old);
        KerfSketch sketch = kerf_words_sketch(removed->content);
        int limit = MIN(end, next + LOOKAHEAD), match = next;
        while (match < limit && !kerf_words_alike(sketch, added[match - middle]))
            match++;
        if (match == limit && middle - old != end - next)
            continue;
        removed->partner = match < limit ? match : next;
        KERF_DIFF_LINE(index, removed->partner)->partner = old;
        next = removed->partner + 1;
    }
}

static int
start_of(const cJSON *hunk, const char *key)
{
    gint64 start = kerf_json_get_int(hunk, key, 1);
    return (int)CLAMP(start, 1, G_MAXINT / 2);
}

static void
add_hunk(KerfDiffIndex *index, const cJSON *json)
{
    KerfDiffHunk hunk = { .part = (int)index->parts->len - 1, .first_line = index->lines->len };
    int numbers[] = { start_of(json, "old_start"), start_of(json, "new_start") };
    gsize offsets[] = { 0, 0 };
    KERF_JSON_FOREACH(item, kerf_json_get(json, "lines")) {
        const char *text = cJSON_IsString(item) ? item->valuestring : "";
        if (*text == '\\' && (int)index->lines->len > hunk.first_line)
            KERF_DIFF_LINE(index, index->lines->len - 1)->unended = TRUE;
        if (*text != ' ' && *text != '-' && *text != '+')
            continue;
        KerfDiffLine line = { { text + 1, strlen(text + 1) },
                              *text,
                              .hunk = index->hunks->len,
                              .partner = KERF_DIFF_NONE };
        for (int side = KERF_DIFF_OLD; side <= KERF_DIFF_NEW; side++) {
            if (*text == "+-"[side])
                continue;
            line.numbers[side] = numbers[side]++;
            line.offset[side] = offsets[side];
            offsets[side] += line.content.length + 1;
        }
        g_array_append_val(index->lines, line);
    }
    hunk.end_line = index->lines->len;
    g_array_append_val(index->hunks, hunk);

    for (int line = hunk.first_line; line < hunk.end_line;) {
        int middle = run_end(index, line, hunk.end_line, '-');
        int end = run_end(index, middle, hunk.end_line, '+');
        pair_lines(index, line, middle, end);
        line = MAX(end, line + 1);
    }
}

static void
survey(const KerfDiffIndex *index, KerfDiffFile *file, guint first_line)
{
    int highest = 0, with_cr = 0, without_cr = 0;
    for (guint i = first_line; i < index->lines->len; i++) {
        const KerfDiffLine *line = KERF_DIFF_LINE(index, i);
        highest = MAX(highest, MAX(line->numbers[KERF_DIFF_OLD], line->numbers[KERF_DIFF_NEW]));
        gboolean has_cr =
            line->content.length > 0 && line->content.text[line->content.length - 1] == '\r';
        with_cr += has_cr && !line->unended;
        without_cr += !has_cr && !line->unended;
    }
    file->all_crlf = with_cr > 0 && without_cr == 0;
    file->digits = g_snprintf(NULL, 0, "%3d", highest);
}

static void
add_part(KerfDiffIndex *index, int hunk)
{
    KerfDiffPart part = { .file = index->files->len, .hunk = hunk };
    g_array_append_val(index->parts, part);
}

static void
add_file(KerfDiffIndex *index, const cJSON *json)
{
    const char *status = kerf_json_get_string(json, "status", "");
    const cJSON *hunks = kerf_json_get(json, "hunks");
    KerfDiffFile file = {
        .json = json,
        .path = kerf_json_get_string(json, "path", ""),
        .first_part = index->parts->len,
        .first_hunk = index->hunks->len,
        .one_sided = g_str_equal(status, "added") || g_str_equal(status, "deleted"),
    };
    gboolean divisible = !file.one_sided && kerf_json_first(hunks) != NULL &&
                         g_str_equal(kerf_json_get_string(json, "kind", "file"), "file");
    if (!divisible || g_str_equal(status, "renamed") || kerf_json_get(json, "new_mode") != NULL)
        add_part(index, KERF_DIFF_NONE);

    guint first_line = index->lines->len;
    KERF_JSON_FOREACH(hunk, hunks) {
        if (divisible)
            add_part(index, (int)index->hunks->len - file.first_hunk);
        add_hunk(index, hunk);
    }
    file.end_hunk = index->hunks->len;
    survey(index, &file, first_line);
    g_array_append_val(index->files, file);
}

KerfDiffIndex *
kerf_diff_index_new(const cJSON *files, gboolean split)
{
    KerfDiffIndex *index = g_new(KerfDiffIndex, 1);
    *index = (KerfDiffIndex){
        .files = g_array_new(FALSE, FALSE, sizeof(KerfDiffFile)),
        .hunks = g_array_new(FALSE, FALSE, sizeof(KerfDiffHunk)),
        .lines = g_array_new(FALSE, FALSE, sizeof(KerfDiffLine)),
        .parts = g_array_new(FALSE, FALSE, sizeof(KerfDiffPart)),
        .rows = g_array_new(FALSE, FALSE, sizeof(KerfDiffRow)),
    };
    KERF_JSON_FOREACH(file, files)
        add_file(index, file);
    kerf_diff_index_arrange(index, split);
    return index;
}

void
kerf_diff_index_free(KerfDiffIndex *index)
{
    g_array_unref(index->files);
    g_array_unref(index->hunks);
    g_array_unref(index->lines);
    g_array_unref(index->parts);
    g_array_unref(index->rows);
    g_free(index);
}

static void
add_row(KerfDiffIndex *index, KerfDiffRowKind kind, int part, gboolean split)
{
    KerfDiffRow row = { kind, part, .lines = { KERF_DIFF_NONE, KERF_DIFF_NONE }, .split = split };
    g_array_append_val(index->rows, row);
}

static void
add_lines(KerfDiffIndex *index, int part, int old, int new, gboolean split)
{
    KerfDiffRow row = { KERF_ROW_LINES, part, { old, new }, .split = split };
    gsize longest = 0;
    for (int side = KERF_DIFF_OLD; side <= KERF_DIFF_NEW; side++) {
        if (row.lines[side] != KERF_DIFF_NONE)
            longest = MAX(longest, KERF_DIFF_LINE(index, row.lines[side])->content.length);
    }
    do {
        g_array_append_val(index->rows, row);
    } while ((gsize)++row.piece * KERF_WORDS_MAX_LINE < longest);
}

/* Partners share a row, and the lines between them fill the rows between. */
static void
arrange_block(KerfDiffIndex *index, int part, int old, int middle, int end)
{
    for (int added = middle; old < middle || added < end;) {
        gboolean old_alone = old < middle && KERF_DIFF_LINE(index, old)->partner == KERF_DIFF_NONE;
        gboolean new_alone = added < end && KERF_DIFF_LINE(index, added)->partner == KERF_DIFF_NONE;
        int left = old_alone || !new_alone ? old++ : KERF_DIFF_NONE;
        int right = new_alone || !old_alone ? added++ : KERF_DIFF_NONE;
        add_lines(index, part, left, right, TRUE);
    }
}

static void
arrange_hunk(KerfDiffIndex *index, const KerfDiffHunk *hunk, gboolean split)
{
    for (int line = hunk->first_line; line < hunk->end_line;) {
        char sign = KERF_DIFF_LINE(index, line)->sign;
        if (sign == ' ' || !split) {
            add_lines(index, hunk->part, sign == '+' ? KERF_DIFF_NONE : line,
                      sign == '-' ? KERF_DIFF_NONE : line, split);
            line++;
            continue;
        }
        int middle = run_end(index, line, hunk->end_line, '-');
        int end = run_end(index, middle, hunk->end_line, '+');
        arrange_block(index, hunk->part, line, middle, end);
        line = end;
    }
}

void
kerf_diff_index_arrange(KerfDiffIndex *index, gboolean split)
{
    g_array_set_size(index->rows, 0);
    for (guint i = 0; i < index->files->len; i++) {
        const KerfDiffFile *file = KERF_DIFF_FILE(index, i);
        if (i > 0)
            add_row(index, KERF_ROW_BLANK, file->first_part, FALSE);
        KERF_DIFF_PART(index, file->first_part)->row = index->rows->len;
        add_row(index, KERF_ROW_HEADING, file->first_part, FALSE);
        for (int number = file->first_hunk; number < file->end_hunk; number++) {
            const KerfDiffHunk *hunk = KERF_DIFF_HUNK(index, number);
            KerfDiffPart *part = KERF_DIFF_PART(index, hunk->part);
            if (number > file->first_hunk)
                add_row(index, KERF_ROW_GAP, hunk->part, split);
            if (part->hunk != KERF_DIFF_NONE && hunk->end_line > hunk->first_line)
                part->row = index->rows->len;
            else if (part->hunk != KERF_DIFF_NONE)
                part->row = (int)index->rows->len - 1;
            arrange_hunk(index, hunk, split && !file->one_sided);
        }
    }
}

const KerfDiffFile *
kerf_diff_file_of(const KerfDiffIndex *index, const KerfDiffRow *row)
{
    return KERF_DIFF_FILE(index, KERF_DIFF_PART(index, row->part)->file);
}
