#include "terminal/appearance.h"

#include "terminal/preferences.h"
#include "terminal/tty.h"

void
kerf_appearance_apply(G_GNUC_UNUSED KerfApp *app)
{
    kerf_tty_set_mouse(kerf_json_get_bool(kerf_preferences(), "mouse", TRUE));
}
