#include "terminal/style.h"

#define PLAIN KERF_COLOUR_DEFAULT

static const KerfLook looks[KERF_N_ROLES] = {
    [KERF_STYLE_TEXT] = { PLAIN, PLAIN, 0 },
    [KERF_STYLE_DETAIL] = { PLAIN, PLAIN, KERF_DIM },
    [KERF_STYLE_HEADING] = { PLAIN, PLAIN, KERF_BOLD },
    [KERF_STYLE_ACCENT] = { KERF_COLOUR_CYAN, PLAIN, 0 },
    [KERF_STYLE_BORDER] = { PLAIN, PLAIN, KERF_DIM },
    [KERF_STYLE_KEY] = { KERF_COLOUR_CYAN, PLAIN, KERF_BOLD },
    [KERF_STYLE_SELECTED] = { KERF_COLOUR_CYAN, PLAIN, KERF_BOLD },
    [KERF_STYLE_PROMPT] = { PLAIN, PLAIN, KERF_BOLD },
    [KERF_STYLE_THINKING] = { PLAIN, PLAIN, KERF_DIM | KERF_ITALIC },
    [KERF_STYLE_SUCCESS] = { KERF_COLOUR_GREEN, PLAIN, 0 },
    [KERF_STYLE_WARNING] = { KERF_COLOUR_YELLOW, PLAIN, 0 },
    [KERF_STYLE_ERROR] = { KERF_COLOUR_RED, PLAIN, 0 },
    [KERF_STYLE_HIDDEN] = { KERF_COLOUR_MAGENTA, PLAIN, KERF_REVERSE },
    [KERF_STYLE_ADDED] = { KERF_COLOUR_GREEN, PLAIN, 0 },
    [KERF_STYLE_REMOVED] = { KERF_COLOUR_RED, PLAIN, 0 },
    [KERF_STYLE_LINE_NUMBER] = { PLAIN, PLAIN, KERF_DIM },
};

KerfLook
kerf_style_look(KerfStyle style)
{
    KerfLook look = looks[style & KERF_ROLE_MASK];
    KerfRole beneath = (style >> 8) & KERF_ROLE_MASK;
    if (beneath != KERF_STYLE_TEXT)
        look.background = looks[beneath].background;
    look.flags |= style & ~0xFFFFU;
    return look;
}
