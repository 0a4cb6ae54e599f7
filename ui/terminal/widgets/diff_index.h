/* diff_index.h: the `files` of a session event as arrays, so that any row can be reached at once
 * and drawn by itself. It borrows the JSON. */
#pragma once

#include "terminal/highlight.h"
#include "terminal/widgets/diff_words.h"

#include <cJSON.h>

enum { KERF_DIFF_NONE = -1 };
typedef enum { KERF_DIFF_OLD, KERF_DIFF_NEW } KerfDiffSide;

typedef struct {
    const cJSON *json;
    const char *path;
    int first_part, first_hunk, end_hunk;
    int digits;         /* of its highest line number */
    gboolean all_crlf;  /* which makes the \r not worth showing */
    gboolean one_sided; /* added or deleted */
} KerfDiffFile;

typedef struct {
    int part, first_line, end_line;
    const KerfHighlight *highlights[2]; /* by side; NULL until they are first needed */
} KerfDiffHunk;

typedef struct {
    KerfSlice content;
    char sign;
    gboolean unended;
    int hunk;
    int partner;     /* the line that it replaces or is replaced by, or KERF_DIFF_NONE */
    int numbers[2];  /* by side; 0 on a side that lacks it */
    gsize offset[2]; /* in the text of each side of its hunk */
} KerfDiffLine;

/* What can be taken or left: a hunk, or what happens to a file as a whole. */
typedef struct {
    int file;
    int hunk; /* counted within the file, or KERF_DIFF_NONE */
    int row;
} KerfDiffPart;

typedef enum { KERF_ROW_BLANK, KERF_ROW_HEADING, KERF_ROW_GAP, KERF_ROW_LINES } KerfDiffRowKind;

/* It may wrap. A very long line has a row for each piece of KERF_WORDS_MAX_LINE bytes. */
typedef struct {
    KerfDiffRowKind kind;
    int part;     /* that it is in, or else comes before */
    int lines[2]; /* by side, or KERF_DIFF_NONE */
    int piece;
    gboolean split; /* it has two columns */
} KerfDiffRow;

typedef struct {
    GArray *files, *hunks, *lines, *parts, *rows;
} KerfDiffIndex;

#define KERF_DIFF_FILE(index, i) (&g_array_index((index)->files, KerfDiffFile, i))
#define KERF_DIFF_HUNK(index, i) (&g_array_index((index)->hunks, KerfDiffHunk, i))
#define KERF_DIFF_LINE(index, i) (&g_array_index((index)->lines, KerfDiffLine, i))
#define KERF_DIFF_PART(index, i) (&g_array_index((index)->parts, KerfDiffPart, i))
#define KERF_DIFF_ROW(index, i) (&g_array_index((index)->rows, KerfDiffRow, i))

KerfDiffIndex *kerf_diff_index_new(const cJSON *files, gboolean split);
void kerf_diff_index_free(KerfDiffIndex *index);

/* Makes the rows again, side by side or unified. */
void kerf_diff_index_arrange(KerfDiffIndex *index, gboolean split);

const KerfDiffFile *kerf_diff_file_of(const KerfDiffIndex *index, const KerfDiffRow *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfDiffIndex, kerf_diff_index_free)
