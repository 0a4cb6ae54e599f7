#include "background.h"

#include "base/json.h"

#include <string.h>

static const KerfParam params[] = {
    { "jobId", KERF_PARAM_STRING, KERF_REQUIRED, NULL, NULL },
    { "wait", KERF_PARAM_INT, KERF_OPTIONAL, "Milliseconds to wait for it to end; default 0",
      "{\"minimum\":0,\"maximum\":3600000}" },
};

char *
background_start(KerfCall *call, cJSON *process, GError **error)
{
    g_autoptr(cJSON) started = kerf_call_request(call, "process.start", process, error);
    if (started == NULL)
        return NULL;
    const char *id = kerf_json_get_string(started, "job", "");
    kerf_call_set_summary(call, "in the background as %s", id);
    kerf_call_set_data(call, kerf_json_object("jobId", kerf_json_string(id), NULL));
    return g_strdup_printf(
        "Started in the background with jobId \"%s\". You will be told when it "
        "ends. Through call_tool, get_command_output(jobId, wait?: milliseconds) "
        "returns its new output, and kill_command(jobId) stops it.",
        id);
}

static cJSON *
job_of(KerfCall *call)
{
    return kerf_json_object("job", kerf_json_copy(kerf_call_get(call, "jobId")), "wait_ms",
                            kerf_json_copy(kerf_call_get(call, "wait")), NULL);
}

static char *
output_run(KerfCall *call, GError **error)
{
    g_autoptr(cJSON) job = kerf_call_request(call, "process.read", job_of(call), error);
    if (job == NULL)
        return NULL;
    cJSON *data = kerf_json_pick(job, "status", "stdout", "stderr", NULL);
    kerf_json_set(data, "exitCode", kerf_json_steal(job, "exit_code"));
    kerf_call_set_data(call, data);
    kerf_call_set_summary(call, "%s", kerf_json_get_string(job, "status", ""));

    const char *unread = kerf_json_get_string(job, "text", "");
    g_autofree char *text = kerf_call_spill(call, *unread != '\0' ? unread : "(no new output)");
    return g_strdup_printf("%s%s[%s]", text, g_str_has_suffix(text, "\n") ? "" : "\n",
                           kerf_json_get_string(job, "report", ""));
}

static char *
kill_run(KerfCall *call, GError **error)
{
    g_autoptr(cJSON) job = kerf_call_request(call, "process.kill", job_of(call), error);
    if (job == NULL)
        return NULL;
    kerf_call_set_data(call, kerf_json_pick(job, "killed", "status", NULL));
    kerf_call_set_summary(call, "%s", kerf_json_get_string(job, "status", ""));
    return g_strdup(kerf_json_get_string(job, "report", ""));
}

const KerfTool background_output = {
    .name = "get_command_output",
    .summary = "Get a background command's status, and its output since you last asked.",
    .effect = KERF_EFFECT_READ,
    .on_demand = TRUE,
    .subject = "jobId",
    .params = params,
    .n_params = G_N_ELEMENTS(params),
    .run = output_run,
};

const KerfTool background_kill = {
    .name = "kill_command",
    .summary = "Stop a background command and all that it started.",
    .effect = KERF_EFFECT_EXECUTE,
    .on_demand = TRUE,
    .subject = "jobId",
    .params = params,
    .n_params = 1,
    .run = kill_run,
};
