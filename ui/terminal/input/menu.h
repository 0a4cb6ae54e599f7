/* menu.h: the choices under the input. */
#pragma once

#include "terminal/widgets/list.h"

typedef struct {
    char *text;  /* what choosing it types */
    char *label; /* what is shown */
    char *usage; /* both dim, and may be NULL */
    char *detail;
} KerfChoice;

/* Starts zeroed, and closed. */
typedef struct {
    GArray *choices;
    char *pattern; /* whose letters are stressed */
    char *notice;  /* shown if there are no choices */
    KerfList list;
    int rows;       /* it never shrinks while open, so the input does not bob */
    gboolean seen;  /* these choices have been on the screen */
    gboolean moved; /* the user picked one */
} KerfMenu;

/* Opens it, with no choices yet. `notice` may be NULL. */
void kerf_menu_start(KerfMenu *menu, const char *pattern, const char *notice);

/* Copies the strings. */
void kerf_menu_add(KerfMenu *menu, const char *text, const char *label, const char *usage,
                   const char *detail);
void kerf_menu_close(KerfMenu *menu);

/* The text of the selected choice, or NULL. */
const char *kerf_menu_selected(const KerfMenu *menu);
gboolean kerf_menu_offers(const KerfMenu *menu, const char *text);

/* Goes round at the ends. FALSE if there are no choices. */
gboolean kerf_menu_move(KerfMenu *menu, int step);

int kerf_menu_height(KerfMenu *menu, int limit);
void kerf_menu_draw(KerfMenu *menu, KerfRect area);
