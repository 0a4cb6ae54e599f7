#include "provider/chat/request.h"

#include "provider/compose.h"

#include <string.h>

static cJSON *
new_message(const char *role, cJSON *content)
{
    return kerf_json_object("role", kerf_json_string(role), "content",
                            content != NULL ? content : cJSON_CreateNull(), NULL);
}

static cJSON *
write_call(const cJSON *call)
{
    cJSON *function = kerf_json_object("name", kerf_compose_borrow(call, "name"), "arguments",
                                       kerf_compose_borrow(call, "arguments"), NULL);
    return kerf_json_typed("function", "id", kerf_compose_borrow(call, "id"), "function", function,
                           "extra_content", kerf_json_copy(kerf_json_get(call, "opaque")), NULL);
}

static cJSON *
text_part(cJSON *text)
{
    return kerf_json_typed("text", "text", text, NULL);
}

/* As Mistral streams it. */
static cJSON *
write_thinking_parts(const cJSON *record)
{
    cJSON *thoughts = kerf_compose_list(text_part(kerf_compose_borrow(record, "thinking")));
    cJSON *parts = kerf_compose_list(kerf_json_typed("thinking", "thinking", thoughts, NULL));
    if (kerf_json_get(record, "text") != NULL)
        cJSON_AddItemToArray(parts, text_part(kerf_compose_borrow(record, "text")));
    return parts;
}

static cJSON *
write_assistant(const cJSON *dialect, const cJSON *record)
{
    cJSON *message = new_message("assistant", kerf_compose_borrow(record, "text"));
    const cJSON *opaque = kerf_json_get(record, "opaque");
    const char *field = kerf_json_get_string(opaque, "reasoning_field", "");
    if (g_str_has_prefix(field, "reasoning"))
        kerf_json_set(message, field, kerf_compose_borrow(record, "thinking"));
    else if (strcmp(field, "content") == 0 && kerf_json_get(record, "thinking") != NULL)
        kerf_json_set(message, field, write_thinking_parts(record));
    else if (kerf_json_get_bool(dialect, "needs_reasoning", FALSE))
        kerf_json_set(message, "reasoning_content", kerf_json_string(""));
    kerf_json_set(message, "reasoning_details",
                  kerf_json_copy(kerf_json_get(opaque, "reasoning_details")));

    const cJSON *calls = kerf_json_get(record, "calls");
    cJSON *written = calls != NULL ? cJSON_AddArrayToObject(message, "tool_calls") : NULL;
    KERF_JSON_FOREACH(call, calls)
        cJSON_AddItemToArray(written, write_call(call));
    return message;
}

static cJSON *
write_content(const cJSON *record)
{
    if (kerf_json_get(record, "images") == NULL)
        return kerf_compose_borrow(record, "text");
    cJSON *parts = kerf_compose_list(text_part(kerf_compose_borrow(record, "text")));
    KERF_JSON_FOREACH(image, kerf_json_get(record, "images")) {
        cJSON *address = kerf_json_object("url", kerf_compose_image_url(image), NULL);
        cJSON_AddItemToArray(parts, kerf_json_typed("image_url", "image_url", address, NULL));
    }
    return parts;
}

static cJSON *
write_message(const cJSON *dialect, const cJSON *record)
{
    if (kerf_json_has_type(record, "assistant"))
        return write_assistant(dialect, record);
    gboolean is_result = kerf_json_has_type(record, "tool_result");
    cJSON *message = new_message(is_result ? "tool" : "user", write_content(record));
    kerf_json_set(message, "tool_call_id", kerf_compose_borrow(record, "call_id"));
    return message;
}

/* Only a text part can carry the mark. */
static void
mark_cache(cJSON *message)
{
    if (cJSON_IsString(kerf_json_get(message, "content"))) {
        cJSON *text = kerf_json_copy(kerf_json_get(message, "content"));
        kerf_json_set(message, "content", kerf_compose_list(text_part(text)));
    }
    kerf_compose_mark_cache(kerf_json_first(kerf_json_get(message, "content")));
}

static cJSON *
write_messages(const KerfEndpoint *endpoint, const char *system, const cJSON *records)
{
    /* Whoever hosts them, Mistral's models refuse a prompt straight after a tool's result. */
    gboolean needs_bridge = kerf_endpoint_model_is(endpoint, "[sx]tral");

    cJSON *messages = cJSON_CreateArray();
    if (system != NULL && *system != '\0')
        cJSON_AddItemToArray(messages, new_message("system", kerf_json_string(system)));
    KERF_JSON_FOREACH(record, records) {
        cJSON_AddItemToArray(messages, write_message(endpoint->dialect, record));
        if (needs_bridge && kerf_json_has_type(record, "tool_result") &&
            kerf_json_has_type(record->next, "user"))
            cJSON_AddItemToArray(messages, new_message("assistant", kerf_json_string("Noted.")));
    }
    if (kerf_json_get_bool(endpoint->dialect, "cache_marks", FALSE) &&
        kerf_endpoint_model_is(endpoint, "claude")) {
        mark_cache(kerf_json_first(messages));
        mark_cache(kerf_compose_last(messages));
    }
    return messages;
}

static void
write_effort(const KerfEndpoint *endpoint, cJSON *body)
{
    cJSON *effort = kerf_compose_effort(endpoint, body);
    if (effort != NULL && kerf_json_get_bool(endpoint->dialect, "nested_effort", FALSE))
        kerf_json_set(body, "reasoning", kerf_json_object("effort", effort, NULL));
    else if (effort != NULL)
        kerf_json_set(body, "reasoning_effort", effort);
}

char *
kerf_chat_write_request(const KerfEndpoint *endpoint, const KerfRequest *request,
                        const cJSON *records)
{
    const cJSON *dialect = endpoint->dialect;
    g_autoptr(cJSON) body = kerf_json_object("model", kerf_json_string(endpoint->model), "stream",
                                             kerf_json_bool(TRUE), NULL);
    if (kerf_json_get_bool(dialect, "ask_usage", TRUE))
        cJSON_AddTrueToObject(cJSON_AddObjectToObject(body, "stream_options"), "include_usage");
    if (endpoint->max_output > 0) {
        kerf_json_set(body, kerf_json_get_string(dialect, "limit_field", "max_tokens"),
                      kerf_json_int(endpoint->max_output));
    }
    if (kerf_json_get_bool(dialect, "cache_key", FALSE))
        kerf_json_set(body, "prompt_cache_key", kerf_json_string(endpoint->cache_key));
    write_effort(endpoint, body);
    if (kerf_json_first(request->tools) != NULL) {
        kerf_json_set(body, "tools", kerf_compose_functions(request->tools));
        kerf_json_set(body, "tool_choice", request->no_calls ? kerf_json_string("none") : NULL);
    }
    kerf_json_set(body, "messages", write_messages(endpoint, request->system, records));
    return kerf_json_print(body);
}
