#include "terminal/widgets/finder.h"

/* How far above the view a match that reaches into it is looked for. */
enum { ROWS_ABOVE = 3 };

struct KerfFinder {
    gunichar *wanted; /* in lower case */
    GPtrArray *words; /* a GRegex for each */
};

static void
add_word(KerfFinder *finder, const char *word)
{
    g_autofree char *pattern = g_regex_escape_string(word, -1);
    GRegex *regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    if (regex != NULL)
        g_ptr_array_add(finder->words, regex);
}

KerfFinder *
kerf_finder_new(const char *wanted)
{
    KerfFinder *finder = g_new(KerfFinder, 1);
    finder->wanted = g_utf8_to_ucs4_fast(wanted, -1, NULL);
    for (gunichar *at = finder->wanted; *at != 0; at++)
        *at = g_unichar_tolower(*at);
    finder->words = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    g_auto(GStrv) words = g_regex_split_simple("[^\\pL\\pN]+", wanted, 0, 0);
    for (GStrv word = words; *word != NULL; word++)
        if (**word != '\0')
            add_word(finder, *word);
    if (finder->words->len == 0)
        add_word(finder, wanted);
    return finder;
}

void
kerf_finder_free(KerfFinder *finder)
{
    g_ptr_array_unref(finder->words);
    g_free(finder->wanted);
    g_free(finder);
}

static gboolean
may_hold(const KerfFinder *finder, KerfItem *item, guint part)
{
    if (item->ops->source == NULL)
        return TRUE;
    KerfSlice source = item->ops->source(item, part);
    for (guint i = 0; i < finder->words->len; i++)
        if (!g_regex_match_full(finder->words->pdata[i], source.text, source.length, 0, 0, NULL,
                                NULL))
            return FALSE;
    return TRUE;
}

static const KerfLine *
row_of(const GPtrArray *rows, KerfMatch at)
{
    return rows->pdata[at.place.row];
}

/* Moves `at` to the end of the match that starts there, if one does. */
static gboolean
read_match(const KerfFinder *finder, const GPtrArray *rows, KerfMatch *at)
{
    for (const gunichar *wanted = finder->wanted; *wanted != 0;) {
        const char *text = row_of(rows, *at)->text->str + at->offset;
        if (*text != '\0') {
            if (g_unichar_tolower(g_utf8_get_char(text)) != *wanted++)
                return FALSE;
            at->offset += g_utf8_next_char(text) - text;
            continue;
        }
        if (++at->place.row == (int)rows->len)
            return FALSE;
        at->offset = row_of(rows, *at)->lead;
        wanted += *wanted == ' '; /* which the break took */
    }
    return TRUE;
}

typedef struct {
    KerfMatch start, end;
} Range;

/* The Range of each match that starts from the row of `from` to the one before `end_row`. */
static GArray *
find_ranges(const KerfFinder *finder, const GPtrArray *rows, KerfPlace from, int end_row)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    for (; from.row < MIN(end_row, (int)rows->len); from.row++) {
        const KerfLine *row = rows->pdata[from.row];
        for (const char *at = row->text->str + row->lead; *at != '\0'; at = g_utf8_next_char(at)) {
            KerfMatch start = { from, .offset = at - row->text->str }, end = start;
            if (read_match(finder, rows, &end))
                g_array_append_vals(ranges, &(Range){ start, end }, 1);
        }
    }
    return ranges;
}

static int
compare(KerfMatch a, KerfMatch b)
{
    int order = kerf_place_compare(a.place, b.place);
    return order != 0 ? order : (a.offset > b.offset) - (a.offset < b.offset);
}

static gboolean
step_in_part(const KerfFinder *finder, const KerfTranscript *transcript, KerfPlace part,
             KerfMatch *match, int step)
{
    g_autoptr(GArray) ranges =
        find_ranges(finder, kerf_transcript_rows(transcript, part), part, G_MAXINT);
    for (guint i = 0; i < ranges->len; i++) {
        KerfMatch found = g_array_index(ranges, Range, step > 0 ? i : ranges->len - 1 - i).start;
        if (compare(found, *match) == step) {
            *match = found;
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean
step_in_item(const KerfFinder *finder, KerfTranscript *transcript, guint index, KerfMatch *match,
             int step)
{
    KerfItem *item = kerf_transcript_item(transcript, index);
    gint64 parts = kerf_item_count_parts(item), part = step > 0 ? 0 : parts - 1;
    if (index == match->place.item)
        part = MIN(match->place.part, parts - 1);
    gboolean folded = item->ops->folds && item->detail != KERF_DETAIL_EXPANDED;
    for (; part >= 0 && part < parts; part += step) {
        KerfPlace place = { index, part, 0 };
        if (!may_hold(finder, item, part))
            continue;
        if ((!folded || part == 0) && step_in_part(finder, transcript, place, match, step))
            return TRUE;
        if (!folded)
            continue;
        item->flipped = !item->flipped;
        if (step_in_part(finder, transcript, place, match, step)) {
            match->opened = TRUE;
            return TRUE;
        }
        item->flipped = !item->flipped;
    }
    return FALSE;
}

gboolean
kerf_finder_step(const KerfFinder *finder, KerfTranscript *transcript, KerfMatch *match, int step)
{
    gint64 count = kerf_transcript_count(transcript);
    for (gint64 i = MIN(match->place.item, count - 1); i >= 0 && i < count; i += step)
        if (step_in_item(finder, transcript, i, match, step))
            return TRUE;
    return FALSE;
}

static void
mark(KerfLine *line, KerfPlace place, Range range, KerfStyle style)
{
    if (range.end.place.row >= place.row)
        kerf_line_restyle(
            line, range.start.place.row == place.row ? range.start.offset : line->lead,
            range.end.place.row == place.row ? range.end.offset : line->text->len, style);
}

static KerfLine *
marked_row(const KerfFinder *finder, const GPtrArray *rows, KerfPlace place, KerfMatch current)
{
    const KerfLine *row = rows->pdata[place.row];
    KerfLine *line = kerf_line_new();
    kerf_line_append(line, row);
    line->fill = row->fill;
    line->lead = row->lead;
    KerfPlace from = { place.item, place.part, MAX(place.row - ROWS_ABOVE, 0) };
    g_autoptr(GArray) ranges = find_ranges(finder, rows, from, place.row + 1);
    for (guint i = 0; i < ranges->len; i++)
        mark(line, place, g_array_index(ranges, Range, i), KERF_STYLE_MATCH);
    for (guint i = 0; i < ranges->len; i++)
        if (compare(g_array_index(ranges, Range, i).start, current) == 0)
            mark(line, place, g_array_index(ranges, Range, i),
                 KERF_STYLE_ACCENT | KERF_REVERSE | KERF_BOLD | KERF_UNDERLINE);
    return line;
}

void
kerf_finder_draw(const KerfFinder *finder, const KerfTranscript *transcript, KerfMatch current)
{
    g_autoptr(GArray) places = kerf_transcript_places(transcript);
    for (guint i = 0; i < places->len; i++) {
        KerfPlace place = g_array_index(places, KerfPlace, i);
        if (place.row < 0)
            continue;
        g_autoptr(KerfLine) line =
            marked_row(finder, kerf_transcript_rows(transcript, place), place, current);
        kerf_canvas_line(kerf_transcript_area(transcript), (int)i, line);
    }
}
