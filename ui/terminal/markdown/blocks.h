/* blocks.h: cuts Markdown into small blocks that can be rendered one by one. md4c has no
 * incremental parser and reports no positions, so this follows just enough of the structure (list
 * items, fences and tables) to know where a cut is safe. Every byte is read once, but for those of
 * an unfinished last line. */
#pragma once

#include "terminal/widgets/slices.h"

typedef enum {
    KERF_BLOCK_PROSE,
    KERF_BLOCK_TABLE,
    KERF_BLOCK_FENCE, /* the line that opens one; the range is what follows its marks */
    KERF_BLOCK_CODE,  /* some of the lines in it */
} KerfBlockKind;

typedef struct {
    gsize start, end;
    KerfBlockKind kind;
    guint head;          /* the block that starts its table or fence */
    guint number;        /* to show, if it starts an item of a numbered list */
    guint16 inset;       /* columns to take off its lines */
    guint8 margin;       /* cells to put before its rows */
    guint8 depth;        /* of the lists around it */
    gboolean spaced : 1; /* a blank row comes before it */
    gboolean ended : 1;  /* of a fence: it has been closed */
} KerfBlock;

typedef struct KerfBlocks KerfBlocks;

KerfBlocks *kerf_blocks_new(void);
void kerf_blocks_free(KerfBlocks *blocks);

/* `text` is all of it, and starts with what was given before. The result does not depend on how it
 * was divided among calls. Returns the first block that may have changed. */
guint kerf_blocks_update(KerfBlocks *blocks, KerfSlice text);

guint kerf_blocks_count(const KerfBlocks *blocks);

/* Valid until the next update. */
const KerfBlock *kerf_blocks_at(const KerfBlocks *blocks, guint index);

/* `line` without up to `columns` of indentation. */
KerfSlice kerf_blocks_dedent(KerfSlice line, guint columns);

/* Takes the first line off `text`, and returns it with its newline. */
KerfSlice kerf_blocks_take_line(KerfSlice *text);
