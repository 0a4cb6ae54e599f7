#include "terminal/commands/groups.h"
#include "terminal/tty.h"

static void
run_mouse(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    kerf_tty_set_mouse(!kerf_tty_get_mouse());
    kerf_app_flash(app, "%s",
                   kerf_tty_get_mouse() ? "The wheel scrolls. Hold Shift to select text."
                                        : "The mouse is left to the terminal.");
}

const KerfSlashCommand kerf_commands_reading[] = {
    { "mouse", "switch between wheel scrolling and plain selection", .run = run_mouse },
    { NULL },
};
