/* table.h: a table that fits its width: cells wrap, and if that is not enough, rows become lists.
 */
#pragma once

#include "terminal/line.h"

typedef enum { KERF_ALIGN_LEFT, KERF_ALIGN_CENTRE, KERF_ALIGN_RIGHT } KerfAlign;

enum { KERF_TABLE_COLUMNS = 64 };

typedef struct KerfTable KerfTable;

/* `columns` is from 1 to KERF_TABLE_COLUMNS. */
KerfTable *kerf_table_new(guint columns);
void kerf_table_free(KerfTable *table);

/* Takes the lines of the next cell. The first row is the heading. */
void kerf_table_add(KerfTable *table, GPtrArray *cell, KerfAlign align);

void kerf_table_layout(const KerfTable *table, GPtrArray *lines, int width);
