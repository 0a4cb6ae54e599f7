#include "terminal/markdown/entity.h"

#include <string.h>

static const struct {
    const char *name;
    gunichar character;
} entities[] = {
    { "amp", 0x26 },      { "lt", 0x3C },       { "gt", 0x3E },      { "quot", 0x22 },
    { "apos", 0x27 },     { "vert", 0x7C },     { "nbsp", 0xA0 },    { "ensp", 0x2002 },
    { "emsp", 0x2003 },   { "thinsp", 0x2009 }, { "copy", 0xA9 },    { "reg", 0xAE },
    { "trade", 0x2122 },  { "deg", 0xB0 },      { "plusmn", 0xB1 },  { "times", 0xD7 },
    { "divide", 0xF7 },   { "minus", 0x2212 },  { "middot", 0xB7 },  { "bull", 0x2022 },
    { "hellip", 0x2026 }, { "ndash", 0x2013 },  { "mdash", 0x2014 }, { "lsquo", 0x2018 },
    { "rsquo", 0x2019 },  { "ldquo", 0x201C },  { "rdquo", 0x201D }, { "laquo", 0xAB },
    { "raquo", 0xBB },    { "larr", 0x2190 },   { "rarr", 0x2192 },  { "uarr", 0x2191 },
    { "darr", 0x2193 },   { "harr", 0x2194 },   { "lArr", 0x21D0 },  { "rArr", 0x21D2 },
    { "hArr", 0x21D4 },   { "le", 0x2264 },     { "ge", 0x2265 },    { "ne", 0x2260 },
    { "asymp", 0x2248 },  { "infin", 0x221E },  { "sum", 0x2211 },   { "radic", 0x221A },
    { "micro", 0xB5 },    { "para", 0xB6 },     { "sect", 0xA7 },    { "dagger", 0x2020 },
    { "sup2", 0xB2 },     { "sup3", 0xB3 },     { "frac12", 0xBD },  { "cent", 0xA2 },
    { "pound", 0xA3 },    { "euro", 0x20AC },   { "yen", 0xA5 },     { "check", 0x2713 },
    { "alpha", 0x3B1 },   { "beta", 0x3B2 },    { "gamma", 0x3B3 },  { "delta", 0x3B4 },
    { "Delta", 0x394 },   { "lambda", 0x3BB },  { "mu", 0x3BC },     { "pi", 0x3C0 },
    { "sigma", 0x3C3 },   { "Omega", 0x3A9 },   { "aacute", 0xE1 },  { "agrave", 0xE0 },
    { "auml", 0xE4 },     { "ccedil", 0xE7 },   { "eacute", 0xE9 },  { "egrave", 0xE8 },
    { "ntilde", 0xF1 },   { "ouml", 0xF6 },     { "szlig", 0xDF },   { "uuml", 0xFC },
};

gunichar
kerf_entity_decode(KerfSlice entity)
{
    const char *name = entity.text + 1;
    if (*name == '#') {
        gboolean hex = g_ascii_tolower(name[1]) == 'x';
        gunichar character = g_ascii_strtoull(name + 1 + hex, NULL, hex ? 16 : 10);
        return character != 0 && g_unichar_validate(character) ? character : 0xFFFD;
    }
    gsize length = entity.length - strlen("&;");
    for (gsize i = 0; i < G_N_ELEMENTS(entities); i++)
        if (strlen(entities[i].name) == length && memcmp(entities[i].name, name, length) == 0)
            return entities[i].character;
    return 0;
}
