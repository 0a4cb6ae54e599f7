#include "provider/chat/chat.h"
#include "provider/repair.h"

#include <string.h>

#define PICK(random, ...)                                                                          \
    ((const char *[]){ __VA_ARGS__ })[g_rand_int_range(                                            \
        (random), 0, G_N_ELEMENTS(((const char *[]){ __VA_ARGS__ })))]

static GPtrArray *
new_history(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
}

/* In both arguments, ' stands for ". */
static void
assert_repaired(const char *stored, const char *expected)
{
    g_autofree char *text = g_strdelimit(g_strdup(stored), "'", '"');
    g_autoptr(cJSON) records = kerf_json_parse(text, -1, NULL);
    g_autoptr(GPtrArray) history = new_history();
    KERF_JSON_FOREACH(record, records)
        g_ptr_array_add(history, kerf_json_copy(record));
    g_autoptr(cJSON) repaired = kerf_repair_history(history, "here", TRUE);
    g_autofree char *printed = g_strdelimit(kerf_json_print(repaired), "\"", '\'');
    g_assert_cmpstr(printed, ==, expected);
}

static void
test_results_follow_their_calls(void)
{
    assert_repaired("[{'type':'tool_result','call_id':'a','text':'too early'},"
                    "{'type':'assistant','origin':'here','calls':[{'id':'a','name':'f'},{'id':'b','"
                    "name':'g'}]},"
                    "{'type':'tool_result','call_id':'b','text':'B','error':true},"
                    "{'type':'note','text':'N'},"
                    "{'type':'tool_result','call_id':'a','text':''},"
                    "{'type':'tool_result','call_id':'b','text':'twice'}]",
                    "[{'type':'assistant','calls':[{'id':'a','name':'f','arguments':'{}'},"
                    "{'id':'b','name':'g','arguments':'{}'}]},"
                    "{'type':'tool_result','call_id':'a','text':'(no output)','error':false},"
                    "{'type':'tool_result','call_id':'b','text':'B','error':true},"
                    "{'type':'user','text':'[Note from kerf, not from the user] N'}]");
}

static void
test_foreign_reply_is_made_portable(void)
{
    assert_repaired(
        "[{'type':'assistant','origin':'elsewhere','thinking':'T','opaque':{'k':1},"
        "'calls':[{'id':'functions.f:0','name':'1 f.g','arguments':'[]','opaque':{'k':2}}]},"
        "{'type':'tool_result','call_id':'functions.f:0','text':'R'}]",
        "[{'type':'assistant','calls':[{'id':'k00000000','name':'__f_g','arguments':'{}'}]},"
        "{'type':'tool_result','call_id':'k00000000','text':'R','error':false}]");
}

static cJSON *
random_text(GRand *random)
{
    return kerf_json_string(PICK(random, "words", "é\n\"", "", " \n", NULL));
}

static cJSON *
random_id(GRand *random)
{
    return kerf_json_string(PICK(random, "a", "b", "c", "k00000001", "k00000002", "", NULL));
}

static cJSON *
random_record(GRand *random)
{
    const char *type = PICK(random, "user", "note", "assistant", "assistant", "tool_result",
                            "tool_result", "tool_result", "turn_end", NULL);
    cJSON *calls = cJSON_CreateArray();
    for (int count = g_rand_int_range(random, -1, 4); count > 0; count--) {
        const char *name = PICK(random, "read_file", "a b", "é", "", NULL);
        const char *arguments =
            PICK(random, "{\"a\": 1}", "", "{\"a\":\"", "[1]", "{}{}", "{\"a\":\"\n\"}", NULL);
        cJSON_AddItemToArray(calls, kerf_json_object("id", random_id(random), "name",
                                                     kerf_json_string(name), "arguments",
                                                     kerf_json_string(arguments), NULL));
    }
    const char *origin = PICK(random, "here", "elsewhere", NULL);
    return kerf_json_typed(type, "text", random_text(random), "call_id", random_id(random), "calls",
                           calls, "origin", kerf_json_string(origin), "thinking",
                           kerf_json_string(origin), NULL);
}

static void
assert_call(const cJSON *call, const cJSON *result, GHashTable *ids)
{
    const char *id = kerf_json_get_string(call, "id", "");
    g_assert_cmpstr(id, !=, "");
    g_assert_true(g_hash_table_add(ids, (gpointer)id));
    g_assert_cmpstr(kerf_json_get_string(result, "call_id", NULL), ==, id);
    g_assert_cmpstr(kerf_json_get_string(result, "text", ""), !=, "");

    const char *name = kerf_json_get_string(call, "name", "");
    g_assert_cmpuint(strspn(name, G_CSET_a_2_z "_"), ==, MAX(strlen(name), 1));
    const char *arguments = kerf_json_get_string(call, "arguments", "");
    g_autoptr(cJSON) value = kerf_json_parse(arguments, -1, NULL);
    g_assert_true(cJSON_IsObject(value));
    g_assert_null(strchr(arguments, '\n'));
}

static void
assert_acceptable(const cJSON *records)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (const cJSON *record = records->child, *next; record != NULL; record = next) {
        g_assert_true(kerf_json_has_type(record, "user") ||
                      kerf_json_has_type(record, "assistant"));
        const cJSON *calls = kerf_json_get(record, "calls");
        const char *text = kerf_json_get_string(record, "text", calls != NULL ? "calls" : "");
        g_assert_cmpuint(strspn(text, " \n"), <, strlen(text));
        g_assert_cmpstr(kerf_json_get_string(record, "thinking", "here"), ==, "here");
        next = record->next;
        KERF_JSON_FOREACH(call, calls) {
            assert_call(call, next, ids);
            next = next->next;
        }
    }
}

static void
test_any_history_is_acceptable_and_extends_the_last(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        KerfEndpoint endpoint = { .model = round % 2 ? "devstral" : "other", .host = "localhost" };
        g_autoptr(GPtrArray) history = new_history();
        g_autofree char *last = g_strdup("");
        while (history->len < 25) {
            cJSON *record = random_record(random);
            g_ptr_array_add(history, record);
            g_autoptr(cJSON) records = kerf_repair_history(history, "here", TRUE);
            assert_acceptable(records);
            /* Only a prompt settles which of the calls before it will never have a result. */
            if (!kerf_json_has_type(record, "user"))
                continue;
            char *body = kerf_wire_chat.write_request(
                &endpoint, &(KerfRequest){ .system = "system" }, records);
            g_assert_true(g_str_has_prefix(body, last));
            g_assert_true(g_str_has_suffix(body, "]}"));
            body[strlen(body) - 2] = '\0';
            g_free(last);
            last = body;
        }
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/repair/results-follow-their-calls", test_results_follow_their_calls);
    g_test_add_func("/repair/foreign-reply-is-made-portable", test_foreign_reply_is_made_portable);
    g_test_add_func("/repair/any-history-is-acceptable-and-extends-the-last",
                    test_any_history_is_acceptable_and_extends_the_last);
    return g_test_run();
}
