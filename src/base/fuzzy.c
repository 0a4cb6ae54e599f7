#include "base/fuzzy.h"

#include <string.h>

enum {
    LONGEST = 512, /* of a longer text, only the end is ranked */
    MATCHED = 1 << 20,
    NO_MATCH = -MATCHED,
    RUN = 24,
    WORD_START = 16,
    NAME_START = 28,
    IN_NAME = 6,
    GAP = -1,
};

static gboolean
holds_in_order(const char *pattern, const char *text)
{
    for (; *pattern != '\0'; pattern++) {
        while (*pattern != ' ' && g_ascii_tolower(*text) != g_ascii_tolower(*pattern)) {
            if (*text++ == '\0')
                return FALSE;
        }
        text += *pattern != ' ';
    }
    return TRUE;
}

static int
bonus_at(const char *text, gsize at, gsize name)
{
    if (at == name)
        return NAME_START + IN_NAME;
    gboolean starts_word = at == 0 || strchr("/_-. ", text[at - 1]) != NULL ||
                           (g_ascii_islower(text[at - 1]) && g_ascii_isupper(text[at]));
    return (starts_word ? WORD_START : 0) + (at > name ? IN_NAME : 0);
}

int
kerf_fuzzy_score(const char *pattern, const char *text)
{
    if (!holds_in_order(pattern, text))
        return 0;
    gsize whole = strlen(text), length = MIN(whole, LONGEST);
    text += whole - length;
    const char *slash = length > 1 ? memrchr(text, '/', length - 1) : NULL;
    gsize name = slash != NULL ? slash + 1 - text : 0;

    /* The best score with the latest letter at each place, and at it or anywhere before. */
    int here[LONGEST + 1], so_far[LONGEST + 1];
    for (gsize at = 0; at <= length; at++) {
        here[at] = NO_MATCH;
        so_far[at] = 0;
    }
    int best = 0;
    for (; *pattern != '\0' && best > NO_MATCH / 2; pattern++) {
        if (*pattern == ' ')
            continue;
        best = NO_MATCH;
        for (gsize at = length; at > 0; at--) {
            gboolean same = g_ascii_tolower(text[at - 1]) == g_ascii_tolower(*pattern);
            here[at] = same ? MAX(here[at - 1] + RUN, so_far[at - 1]) + bonus_at(text, at - 1, name)
                            : NO_MATCH;
            best = MAX(best, here[at]);
        }
        so_far[0] = NO_MATCH;
        for (gsize at = 1; at <= length; at++)
            so_far[at] = MAX(here[at], so_far[at - 1] + GAP);
    }
    return MAX(1, MATCHED + MAX(best, NO_MATCH / 16) * 8 - (int)length);
}
