/* editor_folds.h: large pastes and images, each kept behind a token such as "[Paste 1: 120 lines]".
 * The token is plain text in the draft, so cutting, undoing and recalling it need nothing more. */
#pragma once

#include "base/json.h"

typedef struct KerfFolds KerfFolds;

KerfFolds *kerf_folds_new(void);
void kerf_folds_free(KerfFolds *folds);

/* What to insert for `pasted`: itself if it is small, else a token that lives as long as `folds`.
 * Here and below, `folds` may be NULL for none. */
const char *kerf_folds_add(KerfFolds *folds, const char *pasted);

/* Takes `picture`. Its token is its label, and expands to itself. `folds` is not NULL. */
const char *kerf_folds_add_picture(KerfFolds *folds, cJSON *picture);

/* Copies of the pictures whose tokens are in `text`, each once and in order; NULL for none. */
cJSON *kerf_folds_pictures(const KerfFolds *folds, const char *text);

/* Whether byte `at` of `text` is in a token, and if so where that starts and ends. */
gboolean kerf_folds_find(const KerfFolds *folds, const char *text, gsize at, gsize *start,
                         gsize *end);

/* `text` with each token replaced by its paste. */
char *kerf_folds_expand(const KerfFolds *folds, const char *text);
