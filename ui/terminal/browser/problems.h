/* problems.h: finds and shows a file's errors and warnings: an array of KerfProblem, by line. */
#pragma once

#include "terminal/browser/description.h"
#include "terminal/canvas.h"

/* The worst one on `line`, or NULL. */
const KerfProblem *kerf_problems_at(const GArray *problems, int line);

/* The nearest line with one after `line` (`step` is 1) or before it (-1), going round at the ends.
 * There must be one. */
int kerf_problems_step(const GArray *problems, int line, int step);

KerfStyle kerf_problem_style(const KerfProblem *problem);
const char *kerf_problem_mark(const KerfProblem *problem);

/* "2 errors  1 warning", or if `brief` "✗ 2  ! 1". */
KerfLine *kerf_problems_count(const GArray *problems, gboolean brief);

/* Spells out those of `line`, in up to a third of `area`, which it takes off the bottom. */
void kerf_problems_draw(const GArray *problems, int line, KerfRect *area);
