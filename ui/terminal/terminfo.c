/* Most terminals show RGB but have an entry that does not say so, and the entries that do say so
 * cannot name the palette. ncurses takes a compiled entry from $TERMINFO, so it is given a copy of
 * the terminal's own in which a colour's number is a KerfColour. term(5) has the format. */
#include "terminal/terminfo.h"

#include "base/error.h"

#include <curses.h>
#include <string.h>
#include <term.h>
#include <unistd.h>

#define SET_COLOUR(layer, bright)                                                                  \
    "\033[%?%p1%{8}%<%t" layer "%p1%d%e%p1%{16}%<%t" bright "%p1%{8}%-%d%e%p1%{256}%<%t" layer     \
    "8;5;%p1%d%e" layer "8;2;%p1%{65536}%/%{255}%&%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%d%;m"

enum { MAGIC_FOR_WIDE_NUMBERS = 01036, ABSENT = -1, PAIRS = 32767 };

static SCREEN *screen;
static int stated_colours;

static void
put_number(GString *bytes, int number, int size)
{
    guint32 little = GUINT32_TO_LE(number);
    g_string_append_len(bytes, (const char *)&little, size);
}

static void
put_shorts(GString *bytes, const int *numbers, gsize count)
{
    for (gsize i = 0; i < count; i++)
        put_number(bytes, numbers[i], 2);
}

static void
align(GString *bytes)
{
    put_number(bytes, 0, (int)(bytes->len % 2));
}

static int
number_for(const char *name)
{
    if (g_str_equal(name, "colors"))
        return 2 * KERF_RGB;
    return g_str_equal(name, "pairs") ? PAIRS : MAX(tigetnum(name), ABSENT);
}

static const char *
string_for(const char *name)
{
    if (g_str_equal(name, "setaf"))
        return SET_COLOUR("3", "9");
    if (g_str_equal(name, "setab"))
        return SET_COLOUR("4", "10");
    /* Keys are the decoder's, and `oc` would reset a palette that the user has set. */
    return name[0] == 'k' || g_str_equal(name, "oc") ? NULL : tigetstr(name);
}

/* The one extension, RGB, keeps ncurses from making a table of all the colours. */
static void
put_extension(GString *bytes)
{
    align(bytes);
    put_shorts(bytes, (int[]){ 1, 0, 0, 1, sizeof "RGB" }, 5);
    put_shorts(bytes, (int[]){ TRUE, 0 }, 2);
    g_string_append_len(bytes, "RGB", sizeof "RGB");
}

static GString *
compile(const char *name)
{
    g_autoptr(GString) offsets = g_string_new(NULL);
    g_autoptr(GString) table = g_string_new(NULL);
    for (int i = 0; strnames[i] != NULL; i++) {
        const char *value = string_for(strnames[i]);
        put_number(offsets, value != NULL ? (int)table->len : ABSENT, 2);
        if (value != NULL)
            g_string_append_len(table, value, (gssize)strlen(value) + 1);
    }
    int name_size = (int)strlen(name) + 1;
    int flags = (int)g_strv_length((GStrv)boolnames), numbers = (int)g_strv_length((GStrv)numnames);
    GString *bytes = g_string_new(NULL);
    put_shorts(bytes,
               (int[]){ MAGIC_FOR_WIDE_NUMBERS, name_size, flags, numbers, (int)offsets->len / 2,
                        (int)table->len },
               6);
    g_string_append_len(bytes, name, name_size);
    for (int i = 0; i < flags; i++)
        put_number(bytes, tigetflag(boolnames[i]) > 0, 1);
    align(bytes);
    for (int i = 0; i < numbers; i++)
        put_number(bytes, number_for(numnames[i]), 4);
    g_string_append_len(bytes, offsets->str, (gssize)offsets->len);
    g_string_append_len(bytes, table->str, (gssize)table->len);
    put_extension(bytes);
    return bytes;
}

static char *
widen_entry(const char *name)
{
    g_autoptr(GString) bytes = compile(name);
    GString *text = g_string_new("hex:");
    for (gsize i = 0; i < bytes->len; i++) {
        g_string_append_c(text, "0123456789ABCDEF"[(guchar)bytes->str[i] >> 4]);
        g_string_append_c(text, "0123456789ABCDEF"[bytes->str[i] & 0xF]);
    }
    return g_string_free(text, FALSE);
}

static void
open_screen(const char *name, const char *entry)
{
    g_autofree char *found = g_strdup(g_getenv("TERMINFO"));
    if (entry != NULL)
        g_setenv("TERMINFO", entry, TRUE);
    screen = newterm(name, stdout, stdin);
    if (found != NULL)
        g_setenv("TERMINFO", found, TRUE);
    else
        g_unsetenv("TERMINFO");
}

gboolean
kerf_terminfo_start(GError **error)
{
    /* Over ssh, the far side often lacks the entry of a newer terminal. */
    const char *const names[] = { g_getenv("TERM"), "xterm-256color" };
    const char *name = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(names) && name == NULL; i++)
        if (setupterm(names[i], STDOUT_FILENO, &(int){ 0 }) == OK)
            name = names[i];
    if (name == NULL)
        return kerf_fail(error, KERF_ERROR_FAILED, "There is no terminfo entry for %s.", names[1]);

    gboolean moves_cursor = tigetstr("cup") != NULL;
    stated_colours = tigetnum("colors");
    g_autofree char *entry = tigetstr("setaf") != NULL ? widen_entry(name) : NULL;
    del_curterm(cur_term);
    if (!moves_cursor)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "TERM=%s cannot move the cursor. Use `kerf exec` here.", name);
    open_screen(name, entry);
    if (screen == NULL)
        return kerf_fail(error, KERF_ERROR_FAILED, "Cannot use the terminfo entry for %s.", name);
    if (has_colors()) {
        start_color();
        use_default_colors();
    }
    return TRUE;
}

static gboolean
is_set(const char *variable)
{
    const char *value = g_getenv(variable);
    return value != NULL && *value != '\0';
}

static KerfDepth
guess_depth(void)
{
    const char *claim = is_set("COLORTERM") ? g_getenv("COLORTERM") : "";
    gboolean claimed =
        !g_ascii_strcasecmp(claim, "truecolor") || !g_ascii_strcasecmp(claim, "24bit");
    if (is_set("NO_COLOR"))
        return KERF_DEPTH_NONE;
    /* GNU screen passes the variable on, but not the colours. */
    if (stated_colours >= KERF_RGB || (claimed && !is_set("STY")))
        return KERF_DEPTH_DIRECT;
    return stated_colours >= KERF_PALETTE_SIZE ? KERF_DEPTH_256 : KERF_DEPTH_16;
}

KerfDepth
kerf_terminfo_depth(const char *setting)
{
    static const char *const names[] = { "none", "16", "256", "direct" };
    KerfDepth depth = guess_depth();
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(setting, names[i]))
            depth = i;
    /* Some builds of ncurses ignore $TERMINFO for root, and then the entry is the stock one. */
    KerfDepth most = COLORS > KERF_RGB             ? KERF_DEPTH_DIRECT
                     : COLORS == KERF_PALETTE_SIZE ? KERF_DEPTH_256
                     : COLORS > 0                  ? KERF_DEPTH_16
                                                   : KERF_DEPTH_NONE;
    return MIN(depth, most);
}
