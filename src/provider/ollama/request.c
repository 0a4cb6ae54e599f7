#include "provider/ollama/request.h"

#include "provider/compose.h"

enum { DEFAULT_WINDOW = 32768 };

static cJSON *
new_message(const char *role, cJSON *content)
{
    return kerf_json_object("role", kerf_json_string(role), "content",
                            content != NULL ? content : kerf_json_string(""), NULL);
}

static cJSON *
write_reply(const cJSON *record)
{
    cJSON *message = new_message("assistant", kerf_compose_borrow(record, "text"));
    kerf_json_set(message, "thinking", kerf_compose_borrow(record, "thinking"));
    const cJSON *calls = kerf_json_get(record, "calls");
    cJSON *written = calls != NULL ? cJSON_AddArrayToObject(message, "tool_calls") : NULL;
    KERF_JSON_FOREACH(call, calls) {
        cJSON *function = kerf_json_object("name", kerf_compose_borrow(call, "name"), "arguments",
                                           kerf_compose_arguments(call), NULL);
        cJSON_AddItemToArray(written, kerf_json_object("function", function, NULL));
    }
    return message;
}

static cJSON *
write_result(const cJSON *record, const cJSON *call)
{
    cJSON *message = new_message("tool", kerf_compose_borrow(record, "text"));
    kerf_json_set(message, "tool_name", kerf_compose_borrow(call, "name"));
    return message;
}

static cJSON *
write_prompt(const cJSON *record)
{
    cJSON *message = new_message("user", kerf_compose_borrow(record, "text"));
    const cJSON *images = kerf_json_get(record, "images");
    cJSON *written = images != NULL ? cJSON_AddArrayToObject(message, "images") : NULL;
    KERF_JSON_FOREACH(image, images)
        cJSON_AddItemToArray(written, kerf_compose_borrow(image, "base64"));
    return message;
}

static cJSON *
write_messages(const char *system, const cJSON *records)
{
    cJSON *messages = cJSON_CreateArray();
    if (system != NULL && *system != '\0')
        cJSON_AddItemToArray(messages, new_message("system", kerf_json_string(system)));
    const cJSON *call = NULL;
    KERF_JSON_FOREACH(record, records) {
        if (kerf_json_has_type(record, "assistant")) {
            cJSON_AddItemToArray(messages, write_reply(record));
            call = kerf_json_first(kerf_json_get(record, "calls"));
        } else if (call != NULL) {
            cJSON_AddItemToArray(messages, write_result(record, call));
            call = call->next;
        } else {
            cJSON_AddItemToArray(messages, write_prompt(record));
        }
    }
    return messages;
}

/* gpt-oss takes only levels, and other models a switch. */
static cJSON *
write_think(const KerfEndpoint *endpoint)
{
    KerfEffort effort = endpoint->effort;
    if (effort == KERF_EFFORT_DEFAULT)
        return NULL;
    if (!kerf_endpoint_model_is(endpoint, "gpt-oss"))
        return kerf_json_bool(effort != KERF_EFFORT_OFF);
    return kerf_json_string(kerf_effort_name(CLAMP(effort, KERF_EFFORT_LOW, KERF_EFFORT_HIGH)));
}

char *
kerf_ollama_write_request(const KerfEndpoint *endpoint, const KerfRequest *request,
                          const cJSON *records)
{
    gint64 window = endpoint->context_window > 0 ? endpoint->context_window : DEFAULT_WINDOW;
    cJSON *options = kerf_json_object("num_ctx", kerf_json_int(window), NULL);
    if (endpoint->max_output > 0)
        kerf_json_set(options, "num_predict", kerf_json_int(endpoint->max_output));
    /* By default, Ollama drops what does not fit and says nothing. */
    g_autoptr(cJSON) body =
        kerf_json_object("model", kerf_json_string(endpoint->model), "stream", kerf_json_bool(TRUE),
                         "truncate", kerf_json_bool(FALSE), "shift", kerf_json_bool(FALSE),
                         "options", options, "think", write_think(endpoint), NULL);
    /* It has no other way to forbid calls. */
    if (kerf_json_first(request->tools) != NULL && !request->no_calls)
        kerf_json_set(body, "tools", kerf_compose_functions(request->tools));
    kerf_json_set(body, "messages", write_messages(request->system, records));
    return kerf_json_print(body);
}
