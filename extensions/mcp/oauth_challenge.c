#include "oauth_challenge.h"

#include <string.h>

enum { MOST_PARAMETERS = 32 };

static char *
read_value(const char **at)
{
    GString *value = g_string_new(NULL);
    const char *next = *at + strspn(*at, " \t");
    gboolean quoted = *next == '"';
    for (next += quoted; strchr(quoted ? "\"" : ", \t", *next) == NULL; next++) {
        next += quoted && next[0] == '\\' && next[1] != '\0';
        g_string_append_c(value, *next);
    }
    *at = next + (quoted && *next == '"');
    return g_string_free(value, FALSE);
}

/* A word before "=" names a parameter, and any other starts a challenge. */
cJSON *
mcp_challenge_parse(const char *header)
{
    cJSON *parameters = cJSON_CreateObject();
    gboolean in_bearer = FALSE;
    for (const char *at = header; *(at += strspn(at, ", \t")) != '\0';) {
        gsize length = strcspn(at, "=, \t");
        g_autofree char *word = g_ascii_strdown(at, (gssize)length);
        at += length + strspn(at + length, " \t");
        if (*at == '=') {
            at++;
            g_autofree char *value = read_value(&at);
            if (in_bearer && cJSON_GetArraySize(parameters) < MOST_PARAMETERS)
                kerf_json_set(parameters, word, kerf_json_string(value));
        } else if (in_bearer) {
            break;
        } else {
            in_bearer = g_str_equal(word, "bearer");
        }
    }
    return parameters;
}

char *
mcp_scopes_join(const char *some, const char *more)
{
    g_autofree char *both = g_strconcat(some, " ", more, NULL);
    g_auto(GStrv) scopes = g_strsplit_set(both, " ", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *joined = g_string_new(NULL);
    for (char **scope = scopes; *scope != NULL; scope++) {
        if (**scope != '\0' && g_hash_table_add(seen, *scope))
            g_string_append_printf(joined, "%s%s", joined->len > 0 ? " " : "", *scope);
    }
    return g_string_free(joined, FALSE);
}

gboolean
mcp_scopes_cover(const char *held, const char *needed)
{
    g_autofree char *before = mcp_scopes_join(held, ""), *after = mcp_scopes_join(held, needed);
    return g_str_equal(before, after);
}
