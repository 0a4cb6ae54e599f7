/* ledger.h: works out from the labels of undo records, as the workspace lists them, which turns are
 * in force and which have been undone. Does no I/O.
 *
 * Each function returns the labels of the records to reverse, oldest first, which refer to
 * `labels`. The record of that reversal must have its `kind`, and as `of` the turn of the first of
 * them. */
#pragma once

#include "base/json.h"

/* The latest turn in force that changed more than build output, with those after it. Failing that,
 * all in force. Of several sessions, the one that has the latest such turn. */
cJSON *kerf_ledger_undo(const cJSON *labels);

/* The latest undo, unless files have been changed since. `labels` are of one session. */
cJSON *kerf_ledger_redo(const cJSON *labels);

/* All that happened from `turn` on. */
cJSON *kerf_ledger_since(const cJSON *labels, const char *turn);
