/* keys.h: keys, and the other things that a terminal sends. */
#pragma once

#include <glib.h>

/* A Unicode character or one of these, or-ed with modifiers. A shifted character is just that
 * character, and Ctrl goes with the lower-case letter. */
typedef guint32 KerfKey;

enum {
    KERF_KEY_NONE = 0,
    KERF_KEY_ENTER = 0x110000,
    KERF_KEY_TAB,
    KERF_KEY_BACKSPACE,
    KERF_KEY_ESCAPE,
    KERF_KEY_UP,
    KERF_KEY_DOWN,
    KERF_KEY_RIGHT,
    KERF_KEY_LEFT,
    KERF_KEY_HOME,
    KERF_KEY_END,
    KERF_KEY_PAGE_UP,
    KERF_KEY_PAGE_DOWN,
    KERF_KEY_INSERT,
    KERF_KEY_DELETE,
    KERF_KEY_WHEEL_UP,
    KERF_KEY_WHEEL_DOWN,
    KERF_KEY_CLICK,
    KERF_KEY_F1, /* and the eleven after it */

    KERF_KEY_MASK = 0xFFFFFF,
    KERF_SHIFT = 1 << 24,
    KERF_ALT = 1 << 25,
    KERF_CTRL = 1 << 26,
    KERF_SUPER = 1 << 27,
};

typedef enum {
    KERF_INPUT_KEY,
    KERF_INPUT_PASTE,
    KERF_INPUT_FOCUS,
    KERF_INPUT_BLUR,
} KerfInputType;

typedef struct {
    KerfInputType type;
    KerfKey key;      /* KERF_KEY_NONE unless it is a key */
    int x, y;         /* of the wheel or a click, from 0 */
    const char *text; /* of a paste: valid UTF-8, with \n between lines; NULL if it was too large */
    gboolean rushed;  /* more came with it, so it was hardly pressed by itself */
} KerfInput;

/* Whether it types a character. */
gboolean kerf_key_is_text(KerfKey key);

/* Whether it is such a key, or a paste. */
gboolean kerf_input_is_typing(const KerfInput *input);

/* As bindings and help spell it: "y", "Ctrl+A", "Shift+Enter". */
char *kerf_key_name(KerfKey key);

/* Reads that and other usual spellings: "ctrl-a", "C-a", "^A", "<M-Return>". Letter case counts
 * only in a character by itself. KERF_KEY_NONE if it is no key. */
KerfKey kerf_key_parse(const char *text);
