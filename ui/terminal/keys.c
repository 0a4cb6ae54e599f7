#include "terminal/keys.h"

#include <string.h>

#define JOINERS "+-_ "

enum { FUNCTION_KEYS = 12 };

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

gboolean
kerf_input_is_typing(const KerfInput *input)
{
    return input->type == KERF_INPUT_PASTE || kerf_key_is_text(input->key);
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
    else if (code == key || g_unichar_tolower(g_unichar_toupper(code)) != code)
        g_string_append_unichar(name, code); /* The capitals of ı and µ name other keys. */
    else
        g_string_append_unichar(name, g_unichar_toupper(code));
    return g_string_free(name, FALSE);
}

typedef struct {
    const char *word;
    KerfKey key;
} Spelling;

/* Moves `text` past a modifier and what joins it to the rest. Returns 0 if there is none. */
static KerfKey
take_modifier(const char **text)
{
    static const Spelling modifiers[] = {
        { "ctrl", KERF_CTRL },   { "control", KERF_CTRL }, { "ctl", KERF_CTRL },
        { "c", KERF_CTRL },      { "alt", KERF_ALT },      { "meta", KERF_ALT },
        { "option", KERF_ALT },  { "opt", KERF_ALT },      { "m", KERF_ALT },
        { "a", KERF_ALT },       { "shift", KERF_SHIFT },  { "s", KERF_SHIFT },
        { "super", KERF_SUPER }, { "cmd", KERF_SUPER },    { "command", KERF_SUPER },
        { "win", KERF_SUPER },
    };
    if ((*text)[0] == '^' && (*text)[1] != '\0') {
        ++*text;
        return KERF_CTRL;
    }
    gsize length = strcspn(*text, JOINERS);
    const char *rest = *text + length;
    for (gsize i = 0; i < G_N_ELEMENTS(modifiers) && rest[0] != '\0' && rest[1] != '\0'; i++) {
        if (strlen(modifiers[i].word) != length ||
            g_ascii_strncasecmp(*text, modifiers[i].word, length) != 0)
            continue;
        rest += strspn(rest, " ");
        if (rest[0] != '\0' && rest[1] != '\0' && strchr(JOINERS, rest[0]) != NULL)
            rest++;
        *text = rest + strspn(rest, " ");
        return modifiers[i].key;
    }
    return 0;
}

static KerfKey
parse_name(const char *text)
{
    static const Spelling others[] = {
        { "return", KERF_KEY_ENTER },
        { "ret", KERF_KEY_ENTER },
        { "cr", KERF_KEY_ENTER },
        { "escape", KERF_KEY_ESCAPE },
        { "bs", KERF_KEY_BACKSPACE },
        { "bspace", KERF_KEY_BACKSPACE },
        { "del", KERF_KEY_DELETE },
        { "ins", KERF_KEY_INSERT },
        { "pageup", KERF_KEY_PAGE_UP },
        { "pagedown", KERF_KEY_PAGE_DOWN },
        { "pgdown", KERF_KEY_PAGE_DOWN },
        { "arrowup", KERF_KEY_UP },
        { "arrowdown", KERF_KEY_DOWN },
        { "arrowleft", KERF_KEY_LEFT },
        { "arrowright", KERF_KEY_RIGHT },
        { "backtab", KERF_SHIFT | KERF_KEY_TAB },
        { "space", ' ' },
        { "spc", ' ' },
        { "plus", '+' },
        { "minus", '-' },
    };
    g_auto(GStrv) parts = g_strsplit_set(text, "-_ ", -1);
    g_autofree char *word = g_strjoinv("", parts);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(word, names[i]) == 0)
            return KERF_KEY_ENTER + i;
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        if (g_ascii_strcasecmp(word, others[i].word) == 0)
            return others[i].key;
    guint64 number;
    if (g_ascii_tolower(word[0]) == 'f' &&
        g_ascii_string_to_unsigned(word + 1, 10, 1, FUNCTION_KEYS, &number, NULL))
        return KERF_KEY_F1 + number - 1;
    return KERF_KEY_NONE;
}

KerfKey
kerf_key_parse(const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_utf8_make_valid(text, -1));
    const char *rest = trimmed;
    gsize length = strlen(trimmed);
    if (length > 2 && trimmed[0] == '<' && trimmed[length - 1] == '>') {
        trimmed[length - 1] = '\0';
        rest++;
    }
    KerfKey modifiers = 0;
    for (KerfKey modifier; (modifier = take_modifier(&rest)) != 0;)
        modifiers |= modifier;

    KerfKey code = g_utf8_strlen(rest, -1) == 1 ? g_utf8_get_char(rest) : parse_name(rest);
    if (code >= KERF_KEY_ENTER)
        return code | modifiers;
    if (g_unichar_iscntrl(code))
        return KERF_KEY_NONE;
    /* Which sign Shift makes of a digit depends on the keyboard. */
    if (modifiers == KERF_SHIFT)
        return g_unichar_isalpha(code) ? g_unichar_toupper(code) : KERF_KEY_NONE;
    return modifiers != 0 ? g_unichar_tolower(code) | modifiers : code;
}
