#include "base/mention.h"

#include <string.h>

#define SPACES " \t\r\n"

char *
kerf_mention_spell(const char *path)
{
    if (strpbrk(path, SPACES "\"") == NULL)
        return g_strconcat("@", path, NULL);
    GString *name = g_string_new(path);
    g_string_replace(name, "\\", "\\\\", 0);
    g_string_replace(name, "\"", "\\\"", 0);
    g_string_replace(name, "\n", "\\n", 0);
    return g_string_free(g_string_append_c(g_string_prepend(name, "@\""), '"'), FALSE);
}

gboolean
kerf_mention_starts(const char *text, const char *at)
{
    return *at == '@' && (at == text || strchr(SPACES "([", at[-1]) != NULL);
}

char *
kerf_mention_read(const char *at, const char **end)
{
    if (*++at != '"') {
        *end = at + strcspn(at, SPACES);
        return g_strndup(at, *end - at);
    }
    GString *name = g_string_new(NULL);
    for (at++; strchr("\"\n", *at) == NULL; at++) {
        gboolean escaped = *at == '\\' && at[1] != '\0' && strchr("\"\\n", at[1]) != NULL;
        at += escaped;
        g_string_append_c(name, escaped && *at == 'n' ? '\n' : *at);
    }
    *end = at + (*at == '"');
    return g_string_free(name, FALSE);
}
