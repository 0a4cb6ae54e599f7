#include "provider/chat/request.h"

#include <string.h>

typedef struct {
    const char *host;
    const char *limit_field;
    gboolean usage_is_opt_in;
} Dialect;

static const Dialect dialects[] = {
    { "api.openai.com", "max_completion_tokens", TRUE },
    { "api.groq.com", "max_completion_tokens", FALSE },
    { "openrouter.ai", "max_completion_tokens", FALSE },
    { "api.mistral.ai", "max_tokens", FALSE },
    { "api.together.ai", "max_tokens", FALSE },
    { NULL, "max_tokens", TRUE },
};

static const Dialect *
find_dialect(const char *host)
{
    const Dialect *dialect = dialects;
    while (dialect->host != NULL && strcmp(dialect->host, host) != 0)
        dialect++;
    return dialect;
}

/* NULL unless the member is a string. */
static cJSON *
borrow(const cJSON *object, const char *key)
{
    const char *text = kerf_json_get_string(object, key, NULL);
    return text != NULL ? cJSON_CreateStringReference(text) : NULL;
}

static cJSON *
new_message(const char *role, cJSON *content)
{
    return kerf_json_object("role", kerf_json_string(role), "content",
                            content != NULL ? content : cJSON_CreateNull(), NULL);
}

static cJSON *
write_call(const cJSON *call)
{
    cJSON *function = kerf_json_object("name", borrow(call, "name"), "arguments",
                                       borrow(call, "arguments"), NULL);
    return kerf_json_typed("function", "id", borrow(call, "id"), "function", function,
                           "extra_content", kerf_json_copy(kerf_json_get(call, "opaque")), NULL);
}

static cJSON *
write_assistant(const cJSON *record)
{
    cJSON *message = new_message("assistant", borrow(record, "text"));
    const cJSON *opaque = kerf_json_get(record, "opaque");
    const char *field = kerf_json_get_string(opaque, "reasoning_field", "");
    if (g_str_has_prefix(field, "reasoning"))
        kerf_json_set(message, field, borrow(record, "thinking"));
    kerf_json_set(message, "reasoning_details",
                  kerf_json_copy(kerf_json_get(opaque, "reasoning_details")));

    const cJSON *calls = kerf_json_get(record, "calls");
    cJSON *written = calls != NULL ? cJSON_AddArrayToObject(message, "tool_calls") : NULL;
    KERF_JSON_FOREACH(call, calls)
        cJSON_AddItemToArray(written, write_call(call));
    return message;
}

static cJSON *
write_message(const cJSON *record)
{
    if (kerf_json_has_type(record, "assistant"))
        return write_assistant(record);
    gboolean is_result = kerf_json_has_type(record, "tool_result");
    cJSON *message = new_message(is_result ? "tool" : "user", borrow(record, "text"));
    kerf_json_set(message, "tool_call_id", borrow(record, "call_id"));
    return message;
}

static cJSON *
write_messages(const char *model, const char *system, const cJSON *records)
{
    /* Whoever hosts them, Mistral's models refuse a prompt straight after a tool's result. */
    g_autofree char *name = g_ascii_strdown(model, -1);
    gboolean needs_bridge = strstr(name, "stral") != NULL || strstr(name, "xtral") != NULL;

    cJSON *messages = cJSON_CreateArray();
    if (system != NULL && *system != '\0')
        cJSON_AddItemToArray(messages, new_message("system", kerf_json_string(system)));
    KERF_JSON_FOREACH(record, records) {
        cJSON_AddItemToArray(messages, write_message(record));
        if (needs_bridge && kerf_json_has_type(record, "tool_result") &&
            kerf_json_has_type(record->next, "user"))
            cJSON_AddItemToArray(messages, new_message("assistant", kerf_json_string("Noted.")));
    }
    return messages;
}

static cJSON *
write_tools(const cJSON *tools)
{
    cJSON *written = cJSON_CreateArray();
    KERF_JSON_FOREACH(tool, tools) {
        cJSON *function = kerf_json_object("name", borrow(tool, "name"), "description",
                                           borrow(tool, "description"), "parameters",
                                           kerf_json_copy(kerf_json_get(tool, "parameters")), NULL);
        cJSON_AddItemToArray(written, kerf_json_typed("function", "function", function, NULL));
    }
    return written;
}

char *
kerf_chat_write_request(const KerfEndpoint *endpoint, const KerfRequest *request,
                        const cJSON *records)
{
    const Dialect *dialect = find_dialect(endpoint->host);
    g_autoptr(cJSON) body = kerf_json_object("model", kerf_json_string(endpoint->model), "stream",
                                             kerf_json_bool(TRUE), NULL);
    if (dialect->usage_is_opt_in)
        cJSON_AddTrueToObject(cJSON_AddObjectToObject(body, "stream_options"), "include_usage");
    if (endpoint->max_output > 0)
        kerf_json_set(body, dialect->limit_field, kerf_json_int(endpoint->max_output));
    if (kerf_json_first(request->tools) != NULL) {
        kerf_json_set(body, "tools", write_tools(request->tools));
        kerf_json_set(body, "tool_choice", request->no_calls ? kerf_json_string("none") : NULL);
    }
    kerf_json_set(body, "messages", write_messages(endpoint->model, request->system, records));
    return kerf_json_print(body);
}
