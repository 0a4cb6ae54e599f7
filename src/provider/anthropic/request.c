#include "provider/anthropic/request.h"

#include "provider/compose.h"
#include "provider/pieces.h"

#include <string.h>

enum { DEFAULT_MAX_TOKENS = 32000, SMALLEST_BUDGET = 1024 };

static cJSON *
write_text(const cJSON *record)
{
    return kerf_json_typed("text", "text", kerf_compose_borrow(record, "text"), NULL);
}

static cJSON *
write_call(const cJSON *call)
{
    return kerf_json_typed("tool_use", "id", kerf_compose_borrow(call, "id"), "name",
                           kerf_compose_borrow(call, "name"), "input", kerf_compose_arguments(call),
                           NULL);
}

static gboolean
is_thinking(const cJSON *block)
{
    return g_str_has_suffix(kerf_json_get_string(block, "type", ""), "thinking");
}

static cJSON *
add_content(cJSON *blocks, const cJSON *record)
{
    cJSON_AddItemToArray(blocks, write_text(record));
    KERF_JSON_FOREACH(image, kerf_json_get(record, "images")) {
        cJSON *source = kerf_json_typed("base64", "media_type", kerf_compose_borrow(image, "mime"),
                                        "data", kerf_compose_borrow(image, "base64"), NULL);
        cJSON_AddItemToArray(blocks, kerf_json_typed("image", "source", source, NULL));
    }
    return blocks;
}

static cJSON *
write_result(const cJSON *record)
{
    cJSON *content = kerf_json_get(record, "images") != NULL
                         ? add_content(cJSON_CreateArray(), record)
                         : kerf_compose_borrow(record, "text");
    return kerf_json_typed("tool_result", "tool_use_id", kerf_compose_borrow(record, "call_id"),
                           "content", content, "is_error",
                           kerf_json_copy(kerf_json_get(record, "error")), NULL);
}

/* The content of the last message, or of a new one if that has another role. */
static cJSON *
blocks_of(cJSON *messages, const char *role)
{
    if (strcmp(kerf_json_get_string(kerf_compose_last(messages), "role", ""), role) != 0) {
        cJSON_AddItemToArray(messages, kerf_json_object("role", kerf_json_string(role), "content",
                                                        cJSON_CreateArray(), NULL));
    }
    return kerf_json_get(kerf_compose_last(messages), "content");
}

static cJSON *
write_messages(const cJSON *records)
{
    static const KerfPieceWriters writers = { write_text, write_call, is_thinking };
    cJSON *messages = cJSON_CreateArray();
    cJSON *end = NULL, *previous_end = NULL;
    KERF_JSON_FOREACH(record, records) {
        if (kerf_json_has_type(record, "assistant")) {
            kerf_pieces_write(record, &writers, blocks_of(messages, "assistant"));
            previous_end = end;
            continue;
        }
        cJSON *blocks = blocks_of(messages, "user");
        if (kerf_json_has_type(record, "tool_result"))
            cJSON_AddItemToArray(blocks, write_result(record));
        else
            add_content(blocks, record);
        end = kerf_compose_last(blocks);
    }
    /* The server looks back only 20 blocks from a mark, and one step of many calls is longer. */
    kerf_compose_mark_cache(previous_end);
    kerf_compose_mark_cache(end);
    return messages;
}

static gint64
max_tokens(const KerfEndpoint *endpoint)
{
    if (endpoint->max_output > 0)
        return endpoint->max_output;
    return endpoint->context_window > 0 ? CLAMP(endpoint->context_window / 4, 1, DEFAULT_MAX_TOKENS)
                                        : DEFAULT_MAX_TOKENS;
}

/* Claude from 4.6 on. */
static gboolean
thinks_adaptively(const KerfEndpoint *endpoint)
{
    return kerf_endpoint_model_is(endpoint,
                                  "claude-(?!3|[a-z]+-4([-.][0-5])?($|[-@]\\d{8}|-latest))");
}

static void
write_adaptive_thinking(KerfEffort effort, cJSON *body)
{
    /* The newest models refuse "disabled", so off is as little as they can do. */
    if (effort != KERF_EFFORT_OFF) {
        kerf_json_set(body, "thinking",
                      kerf_json_typed("adaptive", "display", kerf_json_string("summarized"), NULL));
    }
    if (effort != KERF_EFFORT_DEFAULT) {
        cJSON *level = kerf_json_string(kerf_effort_name(MAX(effort, KERF_EFFORT_LOW)));
        kerf_json_set(body, "output_config", kerf_json_object("effort", level, NULL));
    }
}

static void
write_budgeted_thinking(const KerfEndpoint *endpoint, cJSON *body)
{
    /* The answer comes out of the same limit. */
    gint64 budget = MIN(kerf_effort_budget(endpoint->effort), max_tokens(endpoint) * 3 / 4);
    if (budget >= SMALLEST_BUDGET) {
        kerf_json_set(body, "thinking",
                      kerf_json_typed("enabled", "budget_tokens", kerf_json_int(budget), NULL));
    } else if (endpoint->effort != KERF_EFFORT_DEFAULT) {
        kerf_json_set(body, "thinking", kerf_json_typed("disabled", NULL));
    }
}

char *
kerf_anthropic_write_request(const KerfEndpoint *endpoint, const KerfRequest *request,
                             const cJSON *records)
{
    g_autoptr(cJSON) body =
        kerf_json_object("model", kerf_json_string(endpoint->model), "stream", kerf_json_bool(TRUE),
                         "max_tokens", kerf_json_int(max_tokens(endpoint)), NULL);
    if (thinks_adaptively(endpoint))
        write_adaptive_thinking(endpoint->effort, body);
    else
        write_budgeted_thinking(endpoint, body);
    if (kerf_json_first(request->tools) != NULL) {
        cJSON *tools = cJSON_AddArrayToObject(body, "tools");
        KERF_JSON_FOREACH(tool, request->tools)
            cJSON_AddItemToArray(tools, kerf_compose_tool(tool, "input_schema"));
        if (request->no_calls)
            kerf_json_set(body, "tool_choice", kerf_json_typed("none", NULL));
    }
    if (request->system != NULL && *request->system != '\0') {
        cJSON *system = kerf_json_typed("text", "text", kerf_json_string(request->system), NULL);
        kerf_compose_mark_cache(system);
        kerf_json_set(body, "system", kerf_compose_list(system));
    }
    kerf_json_set(body, "messages", write_messages(records));
    return kerf_json_print(body);
}
