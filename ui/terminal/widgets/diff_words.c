#include "terminal/widgets/diff_words.h"

#include <string.h>

/* Past this, all between the common start and the common end counts as changed. */
enum { MAX_COMPARISONS = 128 * 128 };

/* A multiplier that spreads a word over the top bits of its hash. */
#define GOLDEN_RATIO 0x9E3779B1U

typedef struct {
    KerfSlice line;
    guint16 starts[KERF_WORDS_MAX_LINE + 1];
    guint8 kept[KERF_WORDS_MAX_LINE];
    int count;
} Words;

static KerfSlice
unindented(KerfSlice line)
{
    while (line.length > 0 && g_ascii_isspace(*line.text))
        line = (KerfSlice){ line.text + 1, line.length - 1 };
    return line;
}

static gboolean
share_ends(KerfSlice a, KerfSlice b)
{
    a = unindented(a);
    b = unindented(b);
    gsize shorter = MIN(a.length, b.length), head = 0, tail = 0;
    while (head < shorter && a.text[head] == b.text[head])
        head++;
    while (head + tail < shorter && a.text[a.length - 1 - tail] == b.text[b.length - 1 - tail])
        tail++;
    return shorter > 0 && (head + tail) * 5 >= a.length + b.length;
}

KerfSketch
kerf_words_sketch(KerfSlice line)
{
    KerfSketch sketch = { .line = line };
    guint32 hash = 0;
    for (gsize i = 0; line.length <= KERF_WORDS_MAX_LINE && i <= line.length; i++) {
        guchar byte = i < line.length ? line.text[i] : ' ';
        if (g_ascii_isalnum(byte) || byte == '_' || byte >= 0x80) {
            hash = (hash + byte) * GOLDEN_RATIO;
        } else if (hash != 0) {
            sketch.words |= (guint64)1 << (hash >> 26);
            hash = 0;
        }
    }
    return sketch;
}

gboolean
kerf_words_alike(KerfSketch a, KerfSketch b)
{
    if (MAX(a.line.length, b.line.length) > KERF_WORDS_MAX_LINE)
        return FALSE;
    return __builtin_popcountll(a.words & b.words) * 2 > __builtin_popcountll(a.words | b.words) ||
           share_ends(a.line, b.line);
}

static gboolean
is_in_word(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return character == '_' || g_unichar_ismark(character) ||
           (g_unichar_isalnum(character) && !g_unichar_iswide(character));
}

static void
split(Words *words, KerfSlice line)
{
    *words = (Words){ .line = line };
    gboolean in_word = FALSE;
    for (const char *at = line.text; at < line.text + line.length; at = g_utf8_next_char(at)) {
        gboolean was_in_word = in_word;
        in_word = is_in_word(at);
        if (!in_word || !was_in_word)
            words->starts[words->count++] = at - line.text;
    }
    words->starts[words->count] = line.length;
}

static int
length_of(const Words *words, int index)
{
    return words->starts[index + 1] - words->starts[index];
}

static gboolean
is_blank(const Words *words, int index)
{
    return g_ascii_isspace(words->line.text[words->starts[index]]);
}

static gboolean
same(const Words *a, int i, const Words *b, int j)
{
    return length_of(a, i) == length_of(b, j) &&
           memcmp(a->line.text + a->starts[i], b->line.text + b->starts[j], length_of(a, i)) == 0;
}

/* Keeps the common subsequence with the most bytes, of `rows` and `columns` words from `start`. */
static void
keep_middle(Words *a, Words *b, int start, int rows, int columns)
{
    int stride = columns + 1;
    g_autofree guint16 *best = g_new0(guint16, (gsize)(rows + 1) * stride);
    for (int i = rows - 1; i >= 0; i--) {
        for (int j = columns - 1; j >= 0; j--) {
            int at = (i * stride) + j;
            best[at] = same(a, start + i, b, start + j)
                           ? best[at + stride + 1] + length_of(a, start + i)
                           : MAX(best[at + stride], best[at + 1]);
        }
    }
    for (int i = 0, j = 0; i < rows && j < columns;) {
        if (same(a, start + i, b, start + j))
            a->kept[start + i++] = b->kept[start + j++] = TRUE;
        else if (best[((i + 1) * stride) + j] >= best[(i * stride) + j + 1])
            i++;
        else
            j++;
    }
}

static void
keep_common(Words *a, Words *b)
{
    int start = 0, a_end = a->count, b_end = b->count;
    for (; start < MIN(a_end, b_end) && same(a, start, b, start); start++)
        a->kept[start] = b->kept[start] = TRUE;
    while (start < MIN(a_end, b_end) && same(a, a_end - 1, b, b_end - 1))
        a->kept[--a_end] = b->kept[--b_end] = TRUE;
    if ((a_end - start) * (b_end - start) <= MAX_COMPARISONS)
        keep_middle(a, b, start, a_end - start, b_end - start);
}

/* Whether a third of it is kept, blanks aside. */
static gboolean
is_recognisable(const Words *words)
{
    int kept = 0, all = 0;
    for (int i = 0; i < words->count; i++) {
        int length = is_blank(words, i) ? 0 : length_of(words, i);
        all += length;
        kept += words->kept[i] ? length : 0;
    }
    return kept * 3 >= all;
}

void
kerf_words_mark(KerfSlice line, KerfSlice other, gboolean line_is_old,
                guint8 changed[KERF_WORDS_MAX_LINE])
{
    if (MAX(line.length, other.length) > KERF_WORDS_MAX_LINE || other.length == 0)
        return;
    Words ours, theirs;
    split(&ours, line);
    split(&theirs, other);
    keep_common(line_is_old ? &ours : &theirs, line_is_old ? &theirs : &ours);
    if (!is_recognisable(&ours) && !is_recognisable(&theirs))
        return;
    for (int i = 0; i < ours.count; i++) {
        /* A phrase reads better than its words. */
        gboolean joins = i > 0 && i + 1 < ours.count && is_blank(&ours, i) && !ours.kept[i - 1] &&
                         !ours.kept[i + 1];
        if (!ours.kept[i] || joins)
            memset(changed + ours.starts[i], TRUE, length_of(&ours, i));
    }
}
