/* form.h: a question of the model's, its options, and a last row for the user's own words. What
 * does not fit scrolls, so all of it can be read in any window. */
#pragma once

#include "base/json.h"
#include "terminal/widgets/editor.h"

typedef struct KerfForm KerfForm;

/* `request` is an approval of kind `question`. */
KerfForm *kerf_form_new(const cJSON *request);
void kerf_form_free(KerfForm *form);

/* The user's own words. */
KerfEditor *kerf_form_editor(const KerfForm *form);

int kerf_form_height(KerfForm *form, int width);

/* Unless it is `active`, no row is selected. */
void kerf_form_draw(KerfForm *form, KerfRect area, gboolean active);

/* For the keys that work on the selected row. */
void kerf_form_add_hints(const KerfForm *form, KerfLine *hints);

/* Moves, ticks or types. FALSE for what it has no use for, as for Enter, or Up at the very top. */
gboolean kerf_form_input(KerfForm *form, const KerfInput *input);

/* The members of the answer. NULL if the selected row is not in view: it then scrolls there. */
cJSON *kerf_form_submit(KerfForm *form);
