/* completion.h: offers commands, their arguments and files for the word before the caret. */
#pragma once

#include "terminal/app.h"

/* After the user has typed. Any other change of the draft closes the menu. */
void kerf_completion_update(KerfApp *app);

/* After the list of commands has changed. */
void kerf_completion_refresh(KerfApp *app);

/* NULL unless it is open. */
KerfMenu *kerf_completion_menu(KerfChat *chat);

/* FALSE if the menu has no use for `input`. Enter may complete a command and still be left over, to
 * run it. */
gboolean kerf_completion_input(KerfApp *app, const KerfInput *input);
