#include "agent/plan_text.h"

#include "base/error.h"
#include "base/text.h"

enum { GOAL_LENGTH = 200 };

#define HEADING "^ {0,3}#{1,3}[ \\t]+plan(?:[ \\t]*[:—–-][ \\t]*(.*))?[ \\t]*$"
#define NAMES "(goal|key files|steps|risks[^:*]*|verification)"
/* "**Goal:** text", "**Goal**: text", "Goal: text" or "### Goal". */
#define LABEL "^(?|#+ +" NAMES ":?$|\\*\\*" NAMES "(?::\\*\\*|\\*\\*:|\\*\\*$)|" NAMES ":) *(.*)"
#define STEP "^ ?(?:#+ +)?\\d{1,3}[.)][ \\t]+(\\S.*)"

static char *
one_line(const char *text)
{
    g_auto(GStrv) words = g_regex_split_simple("\\s+", text, 0, 0);
    return g_strstrip(g_strjoinv(" ", words));
}

static void
add_list(GString *text, const char *label, const cJSON *items, gboolean numbered)
{
    int number = 0;
    if (kerf_json_first(items) != NULL)
        g_string_append_printf(text, "\n**%s:**\n\n", label);
    KERF_JSON_FOREACH(item, items) {
        g_autofree char *line = one_line(cJSON_IsString(item) ? item->valuestring : "");
        if (*line != '\0' && numbered)
            g_string_append_printf(text, "%d. %s\n", ++number, line);
        else if (*line != '\0')
            g_string_append_printf(text, "- `%s`\n", line);
    }
}

static void
add_prose(GString *text, const char *before, const cJSON *fields, const char *key,
          const char *after)
{
    g_autofree char *body = g_strstrip(g_strdup(kerf_json_get_string(fields, key, "")));
    if (*body != '\0')
        g_string_append_printf(text, "\n%s%s%s\n", before, body, after);
}

char *
kerf_plan_write(const cJSON *fields)
{
    g_autofree char *goal = one_line(kerf_json_get_string(fields, "goal", ""));
    GString *text = g_string_new(NULL);
    g_string_printf(text, "## Plan\n\n**Goal:** %s\n", goal);
    add_list(text, "Key files", kerf_json_get(fields, "key_files"), FALSE);
    add_list(text, "Steps", kerf_json_get(fields, "steps"), TRUE);
    add_prose(text, "**Risks / trade-offs:**\n\n", fields, "risks", "");
    add_prose(text, "**Verification:**\n\n", fields, "verification", "");
    add_prose(text, "```mermaid\n", fields, "mermaid", "\n```");
    return g_string_free(text, FALSE);
}

/* The groups of `pattern` in `line`, from 1; NULL if it does not match. */
static GStrv
match(const GRegex *pattern, const char *line)
{
    g_autoptr(GMatchInfo) info = NULL;
    return g_regex_match(pattern, line, 0, &info) ? g_match_info_fetch_all(info) : NULL;
}

static gboolean
toggles_fence(const char *line)
{
    line += strspn(line, " \t");
    return g_str_has_prefix(line, "```") || g_str_has_prefix(line, "~~~");
}

static void
set_goal(cJSON *plan, const char *text)
{
    g_autofree char *goal =
        text != NULL && *text != '\0' ? kerf_text_headline(text, GOAL_LENGTH) : NULL;
    if (goal != NULL)
        kerf_json_set(plan, "goal", kerf_json_string(goal));
}

/* Numbered lines count under "Steps", and without that label wherever no other list is meant. */
static void
read_body(cJSON *plan, char **lines)
{
    g_autoptr(GRegex) label = g_regex_new(LABEL, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GRegex) step = g_regex_new(STEP, 0, 0, NULL);
    g_autoptr(cJSON) loose = cJSON_CreateArray(), labelled = cJSON_CreateArray();
    cJSON *into = loose;
    gboolean fenced = FALSE, awaits_goal = FALSE, had_goal = FALSE;
    for (; *lines != NULL; lines++) {
        fenced ^= toggles_fence(*lines);
        if (fenced || **lines == '\0')
            continue;
        g_auto(GStrv) named = match(label, *lines), numbered = match(step, *lines);
        char kind = named != NULL ? g_ascii_tolower(*named[1]) : '\0';
        if (numbered != NULL && into != NULL)
            cJSON_AddItemToArray(into, kerf_json_string(numbered[1]));
        else if ((kind == 'g' && !had_goal) || (awaits_goal && named == NULL))
            set_goal(plan, named != NULL ? named[2] : *lines);
        awaits_goal = kind == 'g' && !had_goal && (named[2] == NULL || *named[2] == '\0');
        had_goal |= kind == 'g';
        if (named != NULL)
            into = kind == 's' && labelled->child == NULL ? labelled
                   : kind == 'g' || kind == 'k'           ? loose
                                                          : NULL;
    }
    kerf_json_set(plan, "steps",
                  labelled->child != NULL ? g_steal_pointer(&labelled) : g_steal_pointer(&loose));
}

cJSON *
kerf_plan_read(const char *markdown, GError **error)
{
    gsize length = strlen(markdown);
    if (length > KERF_PLAN_MOST_BYTES) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "A plan may be at most %d KiB.",
                  KERF_PLAN_MOST_BYTES / 1024);
        return NULL;
    }
    g_autofree char *valid =
        g_utf8_make_valid(markdown + kerf_text_bom_length(markdown, length), -1);
    /* As pasted from a web page. After a step's number, one would hide that step. */
    g_autoptr(GString) plain = g_string_new(valid);
    g_string_replace(plain, "\u00A0", " ", 0);
    g_auto(GStrv) all = g_strsplit(plain->str, "\n", -1);
    g_autoptr(GRegex) heading = g_regex_new(HEADING, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(cJSON) plan = cJSON_CreateObject();
    char **start = NULL;
    gboolean fenced = FALSE;
    for (char **line = all; *line != NULL; line++) {
        fenced ^= toggles_fence(g_strchomp(*line));
        g_auto(GStrv) found = start == NULL && !fenced ? match(heading, *line) : NULL;
        if (found != NULL) {
            set_goal(plan, found[1]);
            start = line;
        }
    }
    if (start != NULL)
        read_body(plan, start + 1);
    int steps = cJSON_GetArraySize(kerf_json_get(plan, "steps"));
    if (steps == 0 || steps > KERF_PLAN_MOST_STEPS) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "A plan has a \"## Plan\" heading, and then from 1 to %d numbered steps.",
                  KERF_PLAN_MOST_STEPS);
        return NULL;
    }
    g_autofree char *text = g_strchomp(g_strjoinv("\n", start));
    kerf_json_set(plan, "text", kerf_json_printf("%s\n", text));
    return g_steal_pointer(&plan);
}
