#include "provider/gemini/request.h"

#include "provider/compose.h"
#include "provider/pieces.h"

enum { SMALLEST_PRO_BUDGET = 128 };

static cJSON *
write_text(const cJSON *record)
{
    return kerf_json_object("text", kerf_compose_borrow(record, "text"), NULL);
}

/* NULL unless the server gave the call one. */
static cJSON *
own_id(const cJSON *call)
{
    return kerf_compose_borrow(kerf_json_get(call, "opaque"), "id");
}

static cJSON *
write_call(const cJSON *call)
{
    cJSON *function =
        kerf_json_object("id", own_id(call), "name", kerf_compose_borrow(call, "name"), "args",
                         kerf_compose_arguments(call), NULL);
    return kerf_json_object("functionCall", function, NULL);
}

static cJSON *
write_result(const cJSON *record, const cJSON *call)
{
    const char *key = kerf_json_get_bool(record, "error", FALSE) ? "error" : "output";
    cJSON *function =
        kerf_json_object("id", own_id(call), "name", kerf_compose_borrow(call, "name"), "response",
                         kerf_json_object(key, kerf_compose_borrow(record, "text"), NULL), NULL);
    return kerf_json_object("functionResponse", function, NULL);
}

/* Returns its parts. */
static cJSON *
add_turn(cJSON *contents, const char *role)
{
    cJSON *turn = kerf_json_object("role", kerf_json_string(role), NULL);
    cJSON_AddItemToArray(contents, turn);
    return cJSON_AddArrayToObject(turn, "parts");
}

static void
add_prompt(cJSON *parts, const cJSON *record)
{
    cJSON_AddItemToArray(parts, write_text(record));
    KERF_JSON_FOREACH(image, kerf_json_get(record, "images")) {
        cJSON *blob = kerf_json_object("mimeType", kerf_compose_borrow(image, "mime"), "data",
                                       kerf_compose_borrow(image, "base64"), NULL);
        cJSON_AddItemToArray(parts, kerf_json_object("inlineData", blob, NULL));
    }
}

/* Gemini demands a signature on a reply's first call. This is its word for one that it did not
 * sign. */
static void
excuse_first_call(cJSON *parts)
{
    cJSON *part = kerf_json_first(parts);
    while (part != NULL && kerf_json_get(part, "functionCall") == NULL)
        part = part->next;
    if (part != NULL && kerf_json_get(part, "thoughtSignature") == NULL) {
        kerf_json_set(part, "thoughtSignature",
                      kerf_json_string("skip_thought_signature_validator"));
    }
}

static cJSON *
write_contents(const cJSON *records)
{
    static const KerfPieceWriters writers = { write_text, write_call, NULL };
    cJSON *contents = cJSON_CreateArray(), *parts = NULL;
    const cJSON *call = NULL;
    KERF_JSON_FOREACH(record, records) {
        gboolean is_reply = kerf_json_has_type(record, "assistant");
        /* A reply's results share a turn, which may hold nothing else. */
        if (parts == NULL || is_reply ||
            !kerf_json_has_type(record->prev, kerf_json_get_string(record, "type", "")))
            parts = add_turn(contents, is_reply ? "model" : "user");
        if (is_reply) {
            kerf_pieces_write(record, &writers, parts);
            excuse_first_call(parts);
            call = kerf_json_first(kerf_json_get(record, "calls"));
        } else if (call != NULL) {
            cJSON_AddItemToArray(parts, write_result(record, call));
            call = call->next;
        } else {
            add_prompt(parts, record);
        }
    }
    return contents;
}

/* NULL for a model that would refuse it. */
static cJSON *
write_thinking(const KerfEndpoint *endpoint)
{
    KerfEffort effort = endpoint->effort;
    if (effort == KERF_EFFORT_DEFAULT && !kerf_endpoint_model_is(endpoint, "gemini-(?!1\\.|2\\.0)"))
        return NULL;
    cJSON *config =
        kerf_json_object("includeThoughts", kerf_json_bool(effort != KERF_EFFORT_OFF), NULL);
    if (effort == KERF_EFFORT_DEFAULT)
        return config;
    if (kerf_endpoint_model_is(endpoint, "gemini-2")) {
        gboolean is_pro = kerf_endpoint_model_is(endpoint, "-pro"); /* It always thinks. */
        gint64 budget = MAX(kerf_effort_budget(effort), is_pro ? SMALLEST_PRO_BUDGET : 0);
        kerf_json_set(config, "thinkingBudget", kerf_json_int(budget));
    } else {
        KerfEffort least =
            kerf_endpoint_model_is(endpoint, "-lite") ? KERF_EFFORT_MINIMAL : KERF_EFFORT_LOW;
        g_autofree char *level =
            g_ascii_strup(kerf_effort_name(CLAMP(effort, least, KERF_EFFORT_HIGH)), -1);
        kerf_json_set(config, "thinkingLevel", kerf_json_string(level));
    }
    return config;
}

static void
write_tools(const KerfRequest *request, cJSON *body)
{
    cJSON *functions = cJSON_CreateArray();
    KERF_JSON_FOREACH(tool, request->tools)
        cJSON_AddItemToArray(functions, kerf_compose_tool(tool, "parametersJsonSchema"));
    kerf_json_set(body, "tools",
                  kerf_compose_list(kerf_json_object("functionDeclarations", functions, NULL)));
    if (request->no_calls) {
        cJSON *mode = kerf_json_object("mode", kerf_json_string("NONE"), NULL);
        kerf_json_set(body, "toolConfig", kerf_json_object("functionCallingConfig", mode, NULL));
    }
}

char *
kerf_gemini_write_request(const KerfEndpoint *endpoint, const KerfRequest *request,
                          const cJSON *records)
{
    cJSON *config = kerf_json_object("thinkingConfig", write_thinking(endpoint), NULL);
    if (endpoint->max_output > 0)
        kerf_json_set(config, "maxOutputTokens", kerf_json_int(endpoint->max_output));
    g_autoptr(cJSON) body = kerf_json_object("generationConfig", config, NULL);
    if (kerf_json_first(request->tools) != NULL)
        write_tools(request, body);
    if (request->system != NULL && *request->system != '\0') {
        cJSON *part = kerf_json_object("text", kerf_json_string(request->system), NULL);
        kerf_json_set(body, "systemInstruction",
                      kerf_json_object("parts", kerf_compose_list(part), NULL));
    }
    kerf_json_set(body, "contents", write_contents(records));
    return kerf_json_print(body);
}
