#include "terminal/items/start.h"

#include "terminal/widgets/hints.h"

enum { LOGO_WIDTH = 25, NARROWEST_WITH_LOGO = 64 };

static const char *const logo[] = {
    "  █               ▄▀▀",
    "  █ ▄▀ ▄▀▀▄ █▄▀▀ ▀█▀▀",
    "  █▀▄  █▀▀▀ █     █",
    "  ▀  ▀  ▀▀▀ ▀     ▀",
};

static void
add_logo(KerfItem *item)
{
    static const char *const beside[G_N_ELEMENTS(logo)] = {
        "",
        "Ask for a change, or about the code.",
        ("Version " KERF_VERSION),
        "",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(logo); i++) {
        KerfLine *row = kerf_lines_add(item->lines, KERF_STYLE_ACCENT, logo[i]);
        kerf_line_pad(row, LOGO_WIDTH);
        kerf_line_add(row, i == 1 ? KERF_STYLE_TEXT : KERF_STYLE_DETAIL, beside[i]);
    }
    kerf_lines_add(item->lines, KERF_STYLE_TEXT, "");
}

static void
layout(KerfItem *item)
{
    if (item->width >= NARROWEST_WITH_LOGO)
        add_logo(item);
    g_autoptr(KerfLine) hints = kerf_line_new();
    kerf_hint_add(hints, KERF_ACTION_SEND, "send");
    kerf_hint_add(hints, KERF_ACTION_NEWLINE, "new line");
    kerf_hint_add(hints, KERF_ACTION_CANCEL, "stop");
    kerf_hint_add_text(hints, "/help", "all keys");
    g_autoptr(KerfLine) indent = kerf_line_of(KERF_STYLE_TEXT, "  ");
    kerf_lines_wrap(item->lines, hints, (KerfFlow){ .width = item->width, .first = indent });
}

KerfItem *
kerf_start_new(void)
{
    static const KerfItemOps ops = { .layout = layout };
    return kerf_item_new(&ops, sizeof(KerfItem));
}
