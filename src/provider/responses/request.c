#include "provider/responses/request.h"

#include "provider/compose.h"
#include "provider/pieces.h"

enum { SMALLEST_LIMIT = 16 };

static cJSON *
new_message(const char *role, cJSON *content)
{
    return kerf_json_typed("message", "role", kerf_json_string(role), "content", content, NULL);
}

static cJSON *
write_text(const cJSON *record)
{
    return new_message("assistant", kerf_compose_borrow(record, "text"));
}

/* Its `id` is among the pieces, since that is refused without the reasoning before it. */
static cJSON *
write_call(const cJSON *call)
{
    return kerf_json_typed("function_call", "call_id", kerf_compose_borrow(call, "id"), "name",
                           kerf_compose_borrow(call, "name"), "arguments",
                           kerf_compose_borrow(call, "arguments"), NULL);
}

static gboolean
is_reasoning(const cJSON *item)
{
    return kerf_json_has_type(item, "reasoning");
}

static cJSON *
write_content(const cJSON *record)
{
    cJSON *text = kerf_compose_borrow(record, "text");
    if (kerf_json_get(record, "images") == NULL)
        return text;
    cJSON *parts = kerf_compose_list(kerf_json_typed("input_text", "text", text, NULL));
    KERF_JSON_FOREACH(image, kerf_json_get(record, "images")) {
        cJSON_AddItemToArray(parts,
                             kerf_json_typed("input_image", "detail", kerf_json_string("auto"),
                                             "image_url", kerf_compose_image_url(image), NULL));
    }
    return parts;
}

static cJSON *
write_input(const cJSON *records)
{
    static const KerfPieceWriters writers = { write_text, write_call, is_reasoning };
    cJSON *input = cJSON_CreateArray();
    KERF_JSON_FOREACH(record, records) {
        if (kerf_json_has_type(record, "assistant")) {
            kerf_pieces_write(record, &writers, input);
        } else if (kerf_json_has_type(record, "tool_result")) {
            cJSON_AddItemToArray(input, kerf_json_typed("function_call_output", "call_id",
                                                        kerf_compose_borrow(record, "call_id"),
                                                        "output", write_content(record), NULL));
        } else {
            cJSON_AddItemToArray(input, new_message("user", write_content(record)));
        }
    }
    return input;
}

static cJSON *
write_tools(const cJSON *tools)
{
    cJSON *written = cJSON_CreateArray();
    KERF_JSON_FOREACH(tool, tools) {
        cJSON *function = kerf_compose_tool(tool, "parameters");
        kerf_json_set(function, "type", kerf_json_string("function"));
        /* Strict is the default, and would make every optional parameter required. */
        kerf_json_set(function, "strict", kerf_json_bool(FALSE));
        cJSON_AddItemToArray(written, function);
    }
    return written;
}

/* A model that cannot reason refuses these members. */
static void
write_reasoning(const KerfEndpoint *endpoint, cJSON *body)
{
    cJSON *effort = kerf_compose_effort(endpoint, body);
    if (effort == NULL &&
        !kerf_endpoint_model_is(endpoint, "^(gpt-([5-9]|[1-9]\\d)|o\\d|codex)(?!.*chat)"))
        return;
    cJSON *reasoning = kerf_json_object("effort", effort, NULL);
    kerf_json_set(body, "reasoning", reasoning);
    if (endpoint->effort == KERF_EFFORT_OFF)
        return;
    if (kerf_json_get_bool(endpoint->dialect, "summaries", TRUE))
        kerf_json_set(reasoning, "summary", kerf_json_string("auto"));
    kerf_json_set(body, "include",
                  kerf_compose_list(kerf_json_string("reasoning.encrypted_content")));
}

char *
kerf_responses_write_request(const KerfEndpoint *endpoint, const KerfRequest *request,
                             const cJSON *records)
{
    g_autoptr(cJSON) body =
        kerf_json_object("model", kerf_json_string(endpoint->model), "stream", kerf_json_bool(TRUE),
                         "store", kerf_json_bool(FALSE), NULL);
    if (kerf_json_get_bool(endpoint->dialect, "cache_key", TRUE))
        kerf_json_set(body, "prompt_cache_key", kerf_json_string(endpoint->cache_key));
    if (endpoint->max_output > 0) {
        kerf_json_set(body, "max_output_tokens",
                      kerf_json_int(MAX(endpoint->max_output, SMALLEST_LIMIT)));
    }
    write_reasoning(endpoint, body);
    if (kerf_json_first(request->tools) != NULL) {
        kerf_json_set(body, "tools", write_tools(request->tools));
        kerf_json_set(body, "tool_choice", request->no_calls ? kerf_json_string("none") : NULL);
    }
    if (request->system != NULL && *request->system != '\0')
        kerf_json_set(body, "instructions", kerf_json_string(request->system));
    kerf_json_set(body, "input", write_input(records));
    return kerf_json_print(body);
}
