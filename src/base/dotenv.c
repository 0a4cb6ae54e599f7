#include "base/dotenv.h"

#include "base/text.h"

/* A quoted value may span lines, and what it holds must not pass for more variables. */
static const char assignment[] =
    "(*ANYCRLF)^[ \\t]*+(?:export[ \\t]++)?([A-Za-z_][\\w.]*+)[ \\t]*+=[ \\t]*+"
    "(?:\"((?:[^\"\\\\]++|\\\\[\\s\\S])*+)\"|'([^']*+)'|((?:[^\\s#]|(?<![ \\t])#|[ "
    "\\t]++(?=[^\\s#]))*+))";

enum { NAME = 1, DOUBLE_QUOTED, SINGLE_QUOTED, BARE };

cJSON *
kerf_dotenv_parse(const char *bytes, gsize length)
{
    gsize bom = kerf_text_bom_length(bytes, length);
    /* A NUL would cut a value short, perhaps inside an escape. */
    g_autofree char *valid = g_utf8_make_valid(bytes + bom, (gssize)(length - bom));
    g_auto(GStrv) lines = g_strsplit(valid, "\r\n", -1);
    g_autofree char *text = g_strjoinv("\n", lines);
    g_autoptr(GRegex) pattern = g_regex_new(assignment, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    cJSON *variables = cJSON_CreateObject();
    g_regex_match(pattern, text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int group = g_match_info_get_match_count(match) - 1;
        g_autofree char *name = g_match_info_fetch(match, NAME);
        g_autofree char *upper = g_ascii_strup(name, -1);
        g_autofree char *written = g_match_info_fetch(match, group);
        g_autofree char *value =
            group == DOUBLE_QUOTED ? g_strcompress(written) : g_strdup(written);
        cJSON_AddItemToObject(variables, upper, kerf_json_string(value));
    }
    return variables;
}
