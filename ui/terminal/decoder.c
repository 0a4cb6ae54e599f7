#include "terminal/decoder.h"

#include <string.h>

enum {
    ESCAPE = 0x1B,
    LONGEST_SEQUENCE = 256,
    ESCAPE_PATIENCE_MS = 25,
    SEQUENCE_PATIENCE_MS = 250,
    PASTE_PATIENCE_MS = 3000,
};

typedef enum { TOKEN_IGNORED, TOKEN_INPUT, TOKEN_PASTE_START, TOKEN_PASTE_END } TokenType;

typedef struct {
    gsize length; /* 0 if it is unfinished */
    TokenType type;
    KerfInput input;
} Token;

struct KerfDecoder {
    KerfInputFunc on_input;
    gpointer user_data;
    GString *pending;
    GString *paste; /* NULL outside one */
    KerfSequenceFunc on_reply;
};

KerfDecoder *
kerf_decoder_new(KerfInputFunc on_input, gpointer user_data)
{
    KerfDecoder *decoder = g_new(KerfDecoder, 1);
    *decoder = (KerfDecoder){ on_input, user_data, g_string_new(NULL), NULL, NULL };
    return decoder;
}

void
kerf_decoder_set_reply_func(KerfDecoder *decoder, KerfSequenceFunc on_reply)
{
    decoder->on_reply = on_reply;
}

void
kerf_decoder_free(KerfDecoder *decoder)
{
    g_string_free(decoder->pending, TRUE);
    if (decoder->paste != NULL)
        g_string_free(decoder->paste, TRUE);
    g_free(decoder);
}

/* CSI-u names the key, not the sign on it. These are the bound signs, as most layouts have them. */
static gunichar
shifted_sign(gunichar code)
{
    return code == '-' ? '_' : code == ',' ? '<' : code == '.' ? '>' : code;
}

static Token
key_token(gsize length, KerfKey key)
{
    gunichar code = key & KERF_KEY_MASK;
    KerfKey modifiers = key & ~KERF_KEY_MASK;
    if (code == KERF_KEY_NONE)
        return (Token){ .length = length };
    if (code < KERF_KEY_ENTER && modifiers == KERF_SHIFT)
        key = g_unichar_toupper(code);
    else if (code < 0x80 && g_ascii_ispunct(code) && (modifiers & KERF_SHIFT))
        key = shifted_sign(code) | (modifiers & ~KERF_SHIFT);
    else if (code < KERF_KEY_ENTER && modifiers != 0)
        key = g_unichar_tolower(code) | modifiers;
    return (Token){ length, TOKEN_INPUT, { .key = key } };
}

static KerfKey
key_of_character(gunichar character)
{
    switch (character) {
    case '\r':
        return KERF_KEY_ENTER;
    case '\t':
        return KERF_KEY_TAB;
    case '\b':
    case 0x7F:
        return KERF_KEY_BACKSPACE;
    case ESCAPE:
        return KERF_KEY_ESCAPE;
    case 0:
        return KERF_CTRL | ' ';
    default:
        return character < ' ' ? KERF_CTRL | (character + '@') : character;
    }
}

/* CSI-u gives keys that are no character private-use codes. Of those, only the keypad matters. */
static KerfKey
key_of_code(guint code)
{
    enum { FIRST_SPECIAL = 57344, KEYPAD = 57399, LAST_SPECIAL = 57454 };
    static const KerfKey keypad[] = { '0',
                                      '1',
                                      '2',
                                      '3',
                                      '4',
                                      '5',
                                      '6',
                                      '7',
                                      '8',
                                      '9',
                                      '.',
                                      '/',
                                      '*',
                                      '-',
                                      '+',
                                      KERF_KEY_ENTER,
                                      '=',
                                      ',',
                                      KERF_KEY_LEFT,
                                      KERF_KEY_RIGHT,
                                      KERF_KEY_UP,
                                      KERF_KEY_DOWN,
                                      KERF_KEY_PAGE_UP,
                                      KERF_KEY_PAGE_DOWN,
                                      KERF_KEY_HOME,
                                      KERF_KEY_END,
                                      KERF_KEY_INSERT,
                                      KERF_KEY_DELETE };
    if (code >= KEYPAD && code < KEYPAD + G_N_ELEMENTS(keypad))
        return keypad[code - KEYPAD];
    if (code == 0 || !g_unichar_validate(code) || (code >= FIRST_SPECIAL && code <= LAST_SPECIAL))
        return KERF_KEY_NONE;
    return key_of_character(code);
}

static KerfKey
key_of_letter(char letter)
{
    static const char letters[] = "ABCDHFPQRS";
    static const KerfKey keys[] = { KERF_KEY_UP,    KERF_KEY_DOWN,   KERF_KEY_RIGHT,
                                    KERF_KEY_LEFT,  KERF_KEY_HOME,   KERF_KEY_END,
                                    KERF_KEY_F1,    KERF_KEY_F1 + 1, KERF_KEY_F1 + 2,
                                    KERF_KEY_F1 + 3 };
    const char *found = memchr(letters, letter, G_N_ELEMENTS(keys));
    return found != NULL ? keys[found - letters] : KERF_KEY_NONE;
}

static KerfKey
key_of_number(guint number)
{
    static const KerfKey keys[] = { KERF_KEY_NONE,      KERF_KEY_HOME, KERF_KEY_INSERT,
                                    KERF_KEY_DELETE,    KERF_KEY_END,  KERF_KEY_PAGE_UP,
                                    KERF_KEY_PAGE_DOWN, KERF_KEY_HOME, KERF_KEY_END };
    static const guint function_keys[] = { 11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24 };
    for (guint i = 0; i < G_N_ELEMENTS(function_keys); i++)
        if (function_keys[i] == number)
            return KERF_KEY_F1 + i;
    return number < G_N_ELEMENTS(keys) ? keys[number] : KERF_KEY_NONE;
}

/* The parameter is one more than a bit set, whose higher bits are lock keys. */
static KerfKey
modifiers_of(guint parameter)
{
    return parameter == 0 ? 0 : ((parameter - 1) & 0xF) * KERF_SHIFT;
}

static Token
mouse_token(gsize length, const guint numbers[3], char final)
{
    enum { MODIFIER_BITS = 4 | 8 | 16, LEFT_BUTTON = 0, WHEEL_UP = 64, WHEEL_DOWN = 65 };
    guint button = numbers[0] & ~MODIFIER_BITS;
    KerfKey key = final != 'M'            ? KERF_KEY_NONE
                  : button == LEFT_BUTTON ? KERF_KEY_CLICK
                  : button == WHEEL_UP    ? KERF_KEY_WHEEL_UP
                  : button == WHEEL_DOWN  ? KERF_KEY_WHEEL_DOWN
                                          : KERF_KEY_NONE;
    Token token = key_token(length, key);
    token.input.x = (int)numbers[1] - 1;
    token.input.y = (int)numbers[2] - 1;
    return token;
}

/* Reads up to three parameters, without the parts that follow a colon. */
static void
read_numbers(const char *at, const char *end, guint numbers[3])
{
    gboolean skipping = FALSE;
    for (int index = 0; at < end && index < 3; at++) {
        if (g_ascii_isdigit(*at) && !skipping)
            numbers[index] = MIN(numbers[index] * 10 + (*at - '0'), KERF_KEY_MASK);
        index += *at == ';';
        skipping = *at == ':' || (skipping && *at != ';');
    }
}

static Token
finished_csi(const char *bytes, gsize length)
{
    guint numbers[3] = { 0 };
    read_numbers(bytes + 2, bytes + length - 1, numbers);
    char final = bytes[length - 1];
    KerfKey modifiers = modifiers_of(numbers[1]);
    if (bytes[2] == '<')
        return mouse_token(length, numbers, final);
    if (strchr("=>?", bytes[2]) != NULL)
        return (Token){ .length = length };
    switch (final) {
    case 'I':
    case 'O':
        return (Token){ length,
                        TOKEN_INPUT,
                        { .type = final == 'I' ? KERF_INPUT_FOCUS : KERF_INPUT_BLUR } };
    case 'Z':
        return key_token(length, KERF_SHIFT | KERF_KEY_TAB);
    case 'u':
        return key_token(length, key_of_code(numbers[0]) | modifiers);
    case '~':
        if (numbers[0] == 200 || numbers[0] == 201)
            return (Token){ .length = length,
                            .type = numbers[0] == 200 ? TOKEN_PASTE_START : TOKEN_PASTE_END };
        if (numbers[0] == 27)
            return key_token(length, key_of_code(numbers[2]) | modifiers);
        return key_token(length, key_of_number(numbers[0]) | modifiers);
    default:
        return key_token(length, key_of_letter(final) | modifiers);
    }
}

static Token
read_csi(const char *bytes, gsize length)
{
    for (gsize at = 2; at < length; at++) {
        if (bytes[at] < ' ' || bytes[at] > '~' || at == LONGEST_SEQUENCE)
            return (Token){ .length = at };
        if (bytes[at] >= '@')
            return finished_csi(bytes, at + 1);
    }
    return (Token){ 0 };
}

/* An answer to a query, perhaps one that the program before kerf made. */
static Token
read_osc(const char *bytes, gsize length)
{
    for (gsize at = 2; at < length; at++) {
        if (bytes[at] == '\a' || (bytes[at] == '\\' && bytes[at - 1] == ESCAPE))
            return (Token){ .length = at + 1 };
        if (at == LONGEST_SEQUENCE)
            return (Token){ .length = at };
    }
    return (Token){ 0 };
}

static Token
read_character(const char *bytes, gsize length)
{
    if ((guchar)bytes[0] < 0x80)
        return key_token(1, key_of_character(bytes[0]));
    gunichar character = g_utf8_get_char_validated(bytes, MIN(length, 4));
    /* GLib also calls it unfinished when a NUL, which is Ctrl+Space, cuts it short. */
    if (character == (gunichar)-2 && length < 4 && memchr(bytes, '\0', length) == NULL)
        return (Token){ 0 };
    if (!g_unichar_validate(character))
        return (Token){ .length = 1 };
    return key_token(g_utf8_skip[(guchar)bytes[0]], character);
}

/* `final` says that no more is coming. */
static Token
read_escape(const char *bytes, gsize length, gboolean final)
{
    if (length == 1)
        return final ? key_token(1, KERF_KEY_ESCAPE) : (Token){ 0 };
    if (bytes[1] == ESCAPE)
        return key_token(1, KERF_KEY_ESCAPE);
    if (length == 2 && !final && (bytes[1] == '[' || bytes[1] == ']' || bytes[1] == 'O'))
        return (Token){ 0 };
    if (length > 2 && bytes[1] == '[')
        return read_csi(bytes, length);
    if (length > 2 && bytes[1] == ']' && g_ascii_isdigit(bytes[2]))
        return read_osc(bytes, length);
    if (length > 2 && bytes[1] == 'O' && g_ascii_isalpha(bytes[2]))
        return key_token(3, bytes[2] == 'M' ? KERF_KEY_ENTER : key_of_letter(bytes[2]));
    Token token = read_character(bytes + 1, length - 1);
    KerfKey modifiers = KERF_ALT | (g_ascii_isupper(bytes[1]) ? KERF_SHIFT : 0);
    return token.length == 0 ? token : key_token(token.length + 1, token.input.key | modifiers);
}

static void
add_to_paste(KerfDecoder *decoder, const char *bytes, gsize length)
{
    if (decoder->paste->len <= KERF_PASTE_LIMIT)
        g_string_append_len(decoder->paste, bytes, length);
}

char *
kerf_decoder_paste_text(GString *paste)
{
    gboolean too_large = paste->len > KERF_PASTE_LIMIT;
    gsize kept = 0;
    for (gsize at = 0; at < paste->len; at++)
        if (paste->str[at] != '\r' || paste->str[at + 1] != '\n')
            paste->str[kept++] = paste->str[at] == '\r' ? '\n' : paste->str[at];
    return too_large ? NULL : g_utf8_make_valid(paste->str, kept);
}

static void
end_paste(KerfDecoder *decoder)
{
    g_autoptr(GString) paste = g_steal_pointer(&decoder->paste);
    g_autofree char *text = kerf_decoder_paste_text(paste);
    decoder->on_input(&(KerfInput){ .type = KERF_INPUT_PASTE, .text = text }, decoder->user_data);
}

/* All is text here, except that tmux may spell a pasted line end or tab as a key. */
static gsize
step_in_paste(KerfDecoder *decoder, const char *bytes, gsize length)
{
    if (bytes[0] == ESCAPE && length == 1)
        return 0;
    if (bytes[0] != ESCAPE || bytes[1] != '[') {
        const char *next = memchr(bytes + 1, ESCAPE, length - 1);
        gsize run = next != NULL ? (gsize)(next - bytes) : length;
        add_to_paste(decoder, bytes, run);
        return run;
    }
    Token token = read_csi(bytes, length);
    KerfKey key = token.input.key;
    if (token.type == TOKEN_PASTE_END)
        end_paste(decoder);
    else if (key == KERF_KEY_ENTER || key == (KERF_CTRL | 'm'))
        add_to_paste(decoder, "\r", 1);
    else if (key == (KERF_CTRL | 'j'))
        add_to_paste(decoder, "\n", 1);
    else if (key == KERF_KEY_TAB || key == (KERF_CTRL | 'i'))
        add_to_paste(decoder, "\t", 1);
    else
        add_to_paste(decoder, bytes, token.length);
    return token.length;
}

/* Returns the bytes used, or 0 to wait for more. */
static gsize
step(KerfDecoder *decoder, const char *bytes, gsize length, gboolean final)
{
    if (decoder->paste != NULL)
        return step_in_paste(decoder, bytes, length);
    Token token =
        bytes[0] == ESCAPE ? read_escape(bytes, length, final) : read_character(bytes, length);
    token.input.rushed = token.length < length;
    if (token.type == TOKEN_PASTE_START)
        decoder->paste = g_string_new(NULL);
    else if (token.type == TOKEN_INPUT)
        decoder->on_input(&token.input, decoder->user_data);
    else if (token.length > 0 && bytes[0] == ESCAPE && decoder->on_reply != NULL)
        decoder->on_reply(bytes, token.length, decoder->user_data);
    return token.length;
}

static void
decode(KerfDecoder *decoder, gboolean final)
{
    GString *pending = decoder->pending;
    gsize done = 0;
    for (gsize used = 1; used > 0 && done < pending->len; done += used)
        used = step(decoder, pending->str + done, pending->len - done, final);
    g_string_erase(pending, 0, final ? pending->len : done);
}

void
kerf_decoder_feed(KerfDecoder *decoder, const char *bytes, gsize length)
{
    g_string_append_len(decoder->pending, bytes, length);
    decode(decoder, FALSE);
}

int
kerf_decoder_patience(const KerfDecoder *decoder)
{
    if (decoder->paste != NULL)
        return PASTE_PATIENCE_MS;
    if (decoder->pending->len == 0)
        return -1;
    return strcmp(decoder->pending->str, "\033") == 0 ? ESCAPE_PATIENCE_MS : SEQUENCE_PATIENCE_MS;
}

void
kerf_decoder_flush(KerfDecoder *decoder)
{
    decode(decoder, TRUE);
    if (decoder->paste != NULL)
        end_paste(decoder);
}
