/* Macros can make nearly anything valid C, but they leave its brackets in pairs. */
#include "brackets.h"

#include <string.h>

#define TOKENS                                                                                     \
    "//(?:\\\\\\R|.)*+|/\\*(?:[^*]++|\\*(?!/))*+\\*/" /* comments */                               \
    "|^[ \\t]*#[ \\t]*(\\w*)(?:\\\\\\R|/\\*(?s:.*?)\\*/|\"(?:\\\\.|[^\"\\\\\\n])*+\"|.)*+"         \
    "|R\"([^(\\s\"]*)\\((?s:.*?)\\)\\2\"" /* a raw string */                                       \
    "|\"(?:\\\\\\R|\\\\.|[^\"\\\\\\n]++)*+\"|'(?:\\\\.|[^'\\\\\\n])*+'"                            \
    "|\\b\\d[\\w.']*+" /* as in 1'000 */                                                           \
    "|([][(){}\"]|/\\*)"

static const char pairs[] = "()[]{}";

typedef struct {
    char closer;
    guint line;
} Bracket;

static gpointer
compile(G_GNUC_UNUSED gpointer data)
{
    return g_regex_new(TOKENS, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
}

/* Only an #if's first branch is read, since each may open the same block. Returns how many #ifs
 * deep the text after `directive` is in one that is not. */
static guint
skipping_after(const char *directive, guint skipping)
{
    if (skipping > 0)
        return skipping + (strncmp(directive, "if", 2) == 0) -
               (strncmp(directive, "endif", 5) == 0);
    return strncmp(directive, "el", 2) == 0 || strncmp(directive, "if 0", 4) == 0;
}

/* Returns what is wrong, and may move `line` to where that is. */
static char *
take(GArray *open, char sign, guint *line)
{
    const char *pair = strchr(pairs, sign);
    if (pair == NULL)
        return g_strdup(sign == '"' ? "unclosed string" : "unclosed comment");
    if ((pair - pairs) % 2 == 0) {
        g_array_append_vals(open, &(Bracket){ pair[1], *line }, 1);
        return NULL;
    }
    Bracket last = open->len > 0 ? g_array_index(open, Bracket, open->len - 1) : (Bracket){ 0 };
    if (last.closer == sign) {
        g_array_set_size(open, open->len - 1);
        return NULL;
    }
    if (last.closer == '\0' || last.closer == '}')
        return g_strdup_printf("unexpected '%c'", sign);
    *line = last.line;
    return g_strdup_printf("missing '%c'", last.closer);
}

char *
syntax_brackets_fault(const char *text, guint *line)
{
    static GOnce once = G_ONCE_INIT;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Bracket));
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) error = NULL;
    g_regex_match(g_once(&once, compile, NULL), text, 0, &match);
    guint skipping = 0;
    *line = 1;
    for (int counted = 0, at; g_match_info_matches(match); g_match_info_next(match, &error)) {
        if (g_match_info_fetch_pos(match, 1, &at, NULL) && at >= 0)
            skipping = skipping_after(text + at, skipping);
        if (skipping > 0 || !g_match_info_fetch_pos(match, 3, &at, NULL) || at < 0)
            continue;
        for (; counted < at; counted++)
            *line += text[counted] == '\n';
        char *message = take(open, text[at], line);
        if (message != NULL)
            return message;
    }
    if (open->len == 0 || error != NULL)
        return NULL;
    Bracket last = g_array_index(open, Bracket, open->len - 1);
    *line = last.line;
    return g_strdup_printf("missing '%c'", last.closer);
}
