/* plan.c: the tools that put a plan to the user, and close it once it is built. */
#include "base/error.h"
#include "base/text.h"
#include "tools.h"

static const KerfParam plan_params[] = {
    { "goal", KERF_PARAM_STRING, KERF_REQUIRED, "One sentence", TASKS_NOT_EMPTY },
    { "steps", KERF_PARAM_ARRAY, KERF_REQUIRED, NULL,
      "{\"minItems\":1,\"maxItems\":30,\"items\":{\"type\":\"string\",\"minLength\":1}}" },
    { "verification", KERF_PARAM_STRING, KERF_REQUIRED, "A checklist", TASKS_NOT_EMPTY },
    { "key_files", KERF_PARAM_ARRAY, KERF_OPTIONAL, NULL, "{\"items\":{\"type\":\"string\"}}" },
    { "risks", KERF_PARAM_STRING, KERF_OPTIONAL, NULL, NULL },
    { "mermaid", KERF_PARAM_STRING, KERF_OPTIONAL, "A diagram", NULL },
};

static const KerfParam complete_params[] = {
    { "verificationResults", KERF_PARAM_ARRAY, KERF_REQUIRED, NULL,
      "{\"minItems\":1,\"maxItems\":100,\"items\":{\"type\":\"object\",\"properties\":{\"item\":{"
      "\"type\":\"string\"},"
      "\"passed\":{\"type\":\"boolean\"},\"evidence\":{\"type\":\"string\"}},"
      "\"required\":[\"item\",\"passed\",\"evidence\"]}}" },
    { "note", KERF_PARAM_STRING, KERF_OPTIONAL, NULL, NULL },
};

static char *
submit_run(KerfCall *call, GError **error)
{
    cJSON *fields = cJSON_CreateObject();
    for (gsize i = 0; i < G_N_ELEMENTS(plan_params); i++)
        kerf_json_set(fields, plan_params[i].name, tasks_argument(call, plan_params[i].name));
    g_autoptr(cJSON) plan = kerf_call_request(call, "plan.submit", fields, error);
    if (plan == NULL)
        return NULL;
    int count = cJSON_GetArraySize(kerf_json_get(plan, "steps"));
    g_autofree char *steps = kerf_text_count(count, "step", "steps");
    kerf_call_set_summary(call, "%s", steps);
    kerf_call_set_data(call, kerf_json_object("ok", kerf_json_bool(TRUE), "phase",
                                              kerf_json_string("review"), "stepCount",
                                              kerf_json_int(count), "planFilePath",
                                              kerf_json_steal(plan, "path"), "markdown",
                                              kerf_json_steal(plan, "text"), NULL));
    return g_strdup("The plan is with the user for review. If they want it changed, send all of it "
                    "again with update_plan.");
}

/* Returns how many failed, or -1. */
static int
list_results(KerfCall *call, GString *text, GError **error)
{
    int failed = 0;
    KERF_JSON_FOREACH(result, kerf_call_get(call, "verificationResults")) {
        g_autofree char *item =
            g_strdelimit(g_strdup(kerf_json_get_string(result, "item", "")), "\r\n", ' ');
        g_autofree char *evidence = g_strstrip(
            g_strdelimit(g_strdup(kerf_json_get_string(result, "evidence", "")), "\r\n", ' '));
        if (*evidence == '\0') {
            kerf_fail(error, KERF_ERROR_INVALID,
                      "\"%s\" has no evidence. Check it, and say what you saw.", item);
            return -1;
        }
        gboolean passed = kerf_json_get_bool(result, "passed", FALSE);
        failed += !passed;
        g_string_append_printf(text, "- %s %s: %s\n", passed ? "✓" : "✗ **Failed:**", item,
                               evidence);
    }
    return failed;
}

static char *
complete_run(KerfCall *call, GError **error)
{
    g_autoptr(GString) text = g_string_new("## Closing check\n\n");
    int failed = list_results(call, text, error),
        count = cJSON_GetArraySize(kerf_call_get(call, "verificationResults"));
    g_autoptr(cJSON) closed =
        failed >= 0 ? kerf_call_request(call, "plan.complete", NULL, error) : NULL;
    if (closed == NULL)
        return NULL;
    g_string_append_printf(text, "\n%s", kerf_call_get_string(call, "note", ""));
    g_autofree char *tally = g_strdup_printf("%d of %d %s", failed > 0 ? failed : count, count,
                                             failed > 0 ? "failed" : "passed");
    char *message = g_strdup_printf("The plan is closed. Of its checks, %s.%s", tally,
                                    failed > 0 ? " Tell the user plainly." : "");
    kerf_call_set_summary(call, "%s", tally);
    kerf_call_set_data(call, kerf_json_object("ok", kerf_json_bool(failed == 0), "message",
                                              kerf_json_string(message), "markdown",
                                              kerf_json_string(g_strchomp(text->str)), NULL));
    return message;
}

const KerfTool tasks_create_plan = {
    .name = "create_plan",
    .summary = "In Plan mode, put a plan to the user. That ends your turn.",
    .effect = KERF_EFFECT_STATE,
    .on_demand = TRUE,
    .subject = "goal",
    TASKS_PARAMS(plan_params),
    .run = submit_run,
};

const KerfTool tasks_update_plan = {
    .name = "update_plan",
    .summary = "Replace the whole of the plan that is in review. That ends your turn.",
    .effect = KERF_EFFECT_STATE,
    .on_demand = TRUE,
    .subject = "goal",
    TASKS_PARAMS(plan_params),
    .run = submit_run,
};

const KerfTool tasks_complete_plan = {
    .name = "complete_plan",
    .summary = "Close a plan that is built, with the outcome of each check of its verification.",
    .effect = KERF_EFFECT_STATE,
    .on_demand = TRUE,
    TASKS_PARAMS(complete_params),
    .run = complete_run,
};
