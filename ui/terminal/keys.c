#include "terminal/keys.h"

/* From KERF_KEY_ENTER on. */
static const char *const names[] = {
    "Enter", "Tab",  "Backspace", "Esc",    "Up",     "Down",    "Right",     "Left",  "Home",
    "End",   "PgUp", "PgDn",      "Insert", "Delete", "WheelUp", "WheelDown", "Click",
};
G_STATIC_ASSERT(G_N_ELEMENTS(names) == KERF_KEY_F1 - KERF_KEY_ENTER);

gboolean
kerf_key_is_text(KerfKey key)
{
    return key >= ' ' && key < KERF_KEY_ENTER;
}

char *
kerf_key_name(KerfKey key)
{
    GString *name = g_string_new(NULL);
    g_string_printf(name, "%s%s%s%s", key & KERF_SUPER ? "Super+" : "",
                    key & KERF_CTRL ? "Ctrl+" : "", key & KERF_ALT ? "Alt+" : "",
                    key & KERF_SHIFT ? "Shift+" : "");
    gunichar code = key & KERF_KEY_MASK;
    if (code >= KERF_KEY_F1)
        g_string_append_printf(name, "F%u", code - KERF_KEY_F1 + 1);
    else if (code >= KERF_KEY_ENTER)
        g_string_append(name, names[code - KERF_KEY_ENTER]);
    else if (code == ' ')
        g_string_append(name, "Space");
    else
        g_string_append_unichar(name, code == key ? code : g_unichar_toupper(code));
    return g_string_free(name, FALSE);
}
