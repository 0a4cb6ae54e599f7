#include "formats.h"

#include "provider/anthropic/anthropic.h"
#include "provider/chat/chat.h"
#include "provider/gemini/gemini.h"
#include "provider/ollama/ollama.h"
#include "provider/repair.h"
#include "provider/responses/responses.h"

const KerfWire *const fuzz_wires[] = {
    &kerf_wire_chat,   &kerf_wire_responses, &kerf_wire_anthropic,
    &kerf_wire_gemini, &kerf_wire_ollama,
};

const KerfEndpoint *
fuzz_endpoint(guint format)
{
    static KerfEndpoint *endpoints[FUZZ_FORMATS];
    if (endpoints[format] == NULL) {
        const KerfWire *wire = fuzz_wires[format];
        g_autoptr(cJSON) settings = kerf_json_object("model", kerf_json_string("model"), NULL);
        g_autoptr(GError) error = NULL;
        endpoints[format] =
            kerf_endpoint_new(settings, wire->style, "http://model.invalid", wire->path, &error);
        g_assert_no_error(error);
        endpoints[format]->headers = g_new0(char *, 1);
        /* A short one, for the seeds to name. */
        g_free(endpoints[format]->origin);
        endpoints[format]->origin = g_strdup("here");
    }
    return endpoints[format];
}

static void
check_calls(const cJSON *records)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *unanswered = NULL;
    KERF_JSON_FOREACH(record, records) {
        g_assert_true(kerf_json_has_type(record, "tool_result") == (unanswered != NULL));
        if (unanswered == NULL) {
            unanswered = kerf_json_first(kerf_json_get(record, "calls"));
            continue;
        }
        const char *id = kerf_json_get_string(unanswered, "id", "");
        g_assert_cmpstr(kerf_json_get_string(record, "call_id", NULL), ==, id);
        g_assert_true(*id != '\0' && g_hash_table_add(ids, (char *)id));
        g_autoptr(cJSON) arguments =
            kerf_json_parse(kerf_json_get_string(unanswered, "arguments", ""), -1, NULL);
        g_assert_true(cJSON_IsObject(arguments));
        unanswered = unanswered->next;
    }
    g_assert_null(unanswered);
}

void
fuzz_assert_sendable(guint format, const GPtrArray *history)
{
    const KerfEndpoint *endpoint = fuzz_endpoint(format);
    g_autoptr(cJSON) records = kerf_repair_history(history, endpoint->origin, format % 2 == 0);
    if (!fuzz_wires[format]->results_hold_images)
        kerf_repair_move_images(records);
    check_calls(records);
    KerfRequest request = { .system = "Be brief.", .history = history };
    g_autofree char *body = fuzz_wires[format]->write_request(endpoint, &request, records);
    g_assert_true(g_utf8_validate(body, -1, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) parsed = kerf_json_parse(body, -1, &error);
    g_assert_no_error(error);
}
