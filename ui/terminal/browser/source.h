/* source.h: part of a file as numbered, coloured lines with a cursor. */
#pragma once

#include "base/json.h"
#include "terminal/canvas.h"

typedef struct KerfSource KerfSource;

KerfSource *kerf_source_new(void);
void kerf_source_free(KerfSource *source);

/* `part` is a result of read_part. The cursor keeps its number, unless the file ends before it. */
void kerf_source_set(KerfSource *source, const char *name, const cJSON *part);

/* Lines count from 1. The cursor may be beyond the part until another is set. */
int kerf_source_line(const KerfSource *source);
void kerf_source_move(KerfSource *source, int lines);
void kerf_source_centre(KerfSource *source, int line);
void kerf_source_page(KerfSource *source, int direction);
void kerf_source_click(KerfSource *source, int row);

/* Shifts long lines sideways. FALSE if there is no more to see that way. */
gboolean kerf_source_pan(KerfSource *source, int direction);

/* Whether the cursor is near an end of the part that is not an end of the file. */
gboolean kerf_source_needs_more(const KerfSource *source);

/* The line at the cursor, or NULL. */
char *kerf_source_text(const KerfSource *source);

/* `problems` are as in problems.h. */
void kerf_source_draw(KerfSource *source, const GArray *problems, KerfRect area, gboolean focused);
