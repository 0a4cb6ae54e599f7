/* prompts.c: runs a server's prompt as a slash command. */
#include "base/error.h"
#include "content.h"
#include "uses.h"

static const char *
name_of(const cJSON *argument)
{
    return kerf_json_get_string(argument, "name", "");
}

/* The one whose NAME= is at `*at`, which then moves past that. */
static const cJSON *
take_named(const cJSON *arguments, const char **at)
{
    KERF_JSON_FOREACH(argument, arguments) {
        gsize length = strlen(name_of(argument));
        if (g_ascii_strncasecmp(*at, name_of(argument), length) == 0 && (*at)[length] == '=') {
            *at += length + 1;
            return argument;
        }
    }
    return NULL;
}

/* A word, or what is between a pair of quotes. */
static char *
take_word(const char **at)
{
    const char *start = *at,
               *close = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
    *at = close != NULL ? close + 1 : start + strcspn(start, " \t\r\n");
    return close != NULL ? g_strndup(start + 1, close - start - 1) : g_strndup(start, *at - start);
}

static const cJSON *
next_without_value(const cJSON *argument, const cJSON *values)
{
    while (argument != NULL && kerf_json_get(values, name_of(argument)) != NULL)
        argument = argument->next;
    return argument;
}

cJSON *
mcp_prompt_arguments(const cJSON *arguments, const char *line, GError **error)
{
    g_autoptr(cJSON) values = cJSON_CreateObject();
    for (const char *at = line; *(at += strspn(at, " \t\r\n")) != '\0';) {
        const cJSON *named = take_named(arguments, &at);
        const cJSON *argument =
            named != NULL ? named : next_without_value(kerf_json_first(arguments), values);
        if (argument == NULL) {
            kerf_fail(error, KERF_ERROR_INVALID, "The prompt has no argument for \"%s\".", at);
            return NULL;
        }
        const char *start = at;
        g_autofree char *word = take_word(&at);
        gboolean takes_rest =
            named == NULL && *at != '\0' && next_without_value(argument->next, values) == NULL;
        kerf_json_set(values, name_of(argument), kerf_json_string(takes_rest ? start : word));
        if (takes_rest)
            break;
    }
    KERF_JSON_FOREACH(argument, arguments) {
        if (kerf_json_get_bool(argument, "required", FALSE) &&
            kerf_json_get(values, name_of(argument)) == NULL) {
            const char *about = kerf_json_get_string(argument, "description", "");
            kerf_fail(error, KERF_ERROR_INVALID, "The prompt needs its argument %s%s%s",
                      name_of(argument), *about != '\0' ? ": " : ".", about);
            return NULL;
        }
    }
    return g_steal_pointer(&values);
}

gboolean
mcp_use_prompt(McpServer *server, KerfCall *call, const cJSON *prompt, GError **error)
{
    cJSON *values = mcp_prompt_arguments(kerf_json_get(prompt, "arguments"),
                                         kerf_call_get_string(call, "arguments", ""), error);
    if (values == NULL)
        return FALSE;
    g_autoptr(cJSON) params =
        kerf_json_object("name", kerf_json_string(name_of(prompt)), "arguments", values, NULL);
    g_autoptr(cJSON) result = mcp_server_request(
        server, call, (McpRequest){ "prompts/get", .params = params }, NULL, error);
    if (result == NULL)
        return FALSE;

    McpContent content = { call, .text = g_string_new(NULL) };
    const char *speaker = "user";
    KERF_JSON_FOREACH(message, kerf_json_get(result, "messages")) {
        const char *role = kerf_json_get_string(message, "role", "user");
        if (!g_str_equal(role, speaker))
            mcp_content_add_line(&content, "[%s]", role);
        speaker = role;
        if (kerf_json_get(message, "content") != NULL)
            mcp_content_add(&content, kerf_json_get(message, "content"));
    }
    g_autofree char *text = mcp_content_finish(&content, mcp_server_setup(server));
    if (*text == '\0')
        return kerf_fail(error, KERF_ERROR_FAILED, "The server's prompt is empty.");
    kerf_call_answer(call, "prompt", kerf_json_string(text));
    return TRUE;
}
