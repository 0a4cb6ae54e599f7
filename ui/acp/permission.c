#include "acp/permission.h"

#include "base/text.h"
#include "rpc/asking.h"

struct AcpPermission {
    KerfRpc *rpc;
    AcpCalls *calls;
    cJSON *approval;
    cJSON *answers; /* the command that each option stands for, by its id */
    guint request;
    AcpAnswerFunc *answered;
    gpointer data;
};

/* Returns its answer, for more members to be set. */
static cJSON *
offer(AcpPermission *permission, cJSON *options, const char *id, const char *name, const char *kind)
{
    g_autofree char *shown = kerf_text_visible(name, "");
    cJSON_AddItemToArray(options, kerf_json_object("optionId", kerf_json_string(id), "name",
                                                   kerf_json_string(shown), "kind",
                                                   kerf_json_string(kind), NULL));
    cJSON *answer = kerf_asking_answer(permission->approval, g_str_has_prefix(kind, "allow"));
    kerf_json_set(permission->answers, id, answer);
    return answer;
}

static void
offer_choices(AcpPermission *permission, cJSON *options, const char *refusal)
{
    int index = 0;
    KERF_JSON_FOREACH(choice, kerf_json_get(permission->approval, "options")) {
        g_autofree char *id = g_strdup_printf("choice-%d", index);
        const char *name = cJSON_IsString(choice) ? choice->valuestring : id;
        kerf_json_set(offer(permission, options, id, name, "allow_once"), "choices",
                      cJSON_CreateIntArray(&index, 1));
        index++;
    }
    offer(permission, options, "reject", refusal, "reject_once");
}

static cJSON *
list_options(AcpPermission *permission)
{
    const cJSON *approval = permission->approval;
    cJSON *options = cJSON_CreateArray();
    g_autofree char *always = kerf_asking_always(approval);
    if (kerf_asking_is_kind(approval, "question")) {
        offer_choices(permission, options, "Skip");
    } else if (kerf_asking_is_kind(approval, "plan")) {
        offer_choices(permission, options, "Keep planning");
    } else if (kerf_asking_is_kind(approval, "trust")) {
        offer(permission, options, "allow", "Trust it", "allow_always");
        offer(permission, options, "reject", "Ignore what it sets up", "reject_always");
    } else {
        offer(permission, options, "allow",
              kerf_asking_is_kind(approval, "edit") ? "Keep it as it is" : "Allow once",
              "allow_once");
        if (always != NULL)
            kerf_json_set(offer(permission, options, "always", always, "allow_always"), "always",
                          kerf_json_bool(TRUE));
        offer(permission, options, "reject", "Reject", "reject_once");
    }
    return options;
}

static void
on_outcome(const cJSON *result, gpointer data)
{
    AcpPermission *permission = data;
    const cJSON *outcome = kerf_json_get(result, "outcome");
    const char *what = kerf_json_get_string(outcome, "outcome", "");
    const cJSON *chosen =
        kerf_json_get(permission->answers, kerf_json_get_string(outcome, "optionId", ""));
    gboolean selected = g_str_equal(what, "selected") && chosen != NULL;
    permission->answered(selected ? kerf_json_copy(chosen)
                                  : kerf_asking_unattended(permission->approval),
                         g_str_equal(what, "cancelled"), permission->data);
}

static void
on_form(const cJSON *result, gpointer data)
{
    AcpPermission *permission = data;
    permission->answered(kerf_asking_read_form(permission->approval, result), FALSE,
                         permission->data);
}

AcpPermission *
acp_permission_ask(AcpOutlet *outlet, AcpCalls *calls, const cJSON *approval,
                   AcpAnswerFunc *answered, gpointer data)
{
    AcpPermission *permission = g_new(AcpPermission, 1);
    *permission = (AcpPermission){ outlet->editor->rpc,      calls,
                                   kerf_json_copy(approval), cJSON_CreateObject(),
                                   .answered = answered,     .data = data };
    g_autoptr(cJSON) call = acp_calls_present(calls, approval);
    /* Only a form takes typed text, or several choices. */
    gboolean as_form = outlet->editor->shows_forms && (kerf_asking_is_kind(approval, "question") ||
                                                       kerf_asking_is_kind(approval, "edit"));
    cJSON *params = as_form ? kerf_asking_form(approval)
                            : kerf_json_object("toolCall", g_steal_pointer(&call), "options",
                                               list_options(permission), NULL);
    kerf_json_set(params, "toolCallId", kerf_json_steal(call, "toolCallId"));
    kerf_json_set(params, "sessionId", kerf_json_string(outlet->session));
    permission->request = kerf_rpc_request(
        permission->rpc, as_form ? "elicitation/create" : "session/request_permission", params,
        as_form ? on_form : on_outcome, permission);
    return permission;
}

void
acp_permission_end(AcpPermission **permission, gboolean allowed)
{
    g_autofree AcpPermission *ended = g_steal_pointer(permission);
    if (ended == NULL)
        return;
    kerf_rpc_withdraw(ended->rpc, ended->request, "$/cancel_request");
    acp_calls_settle(ended->calls, ended->approval, allowed);
    cJSON_Delete(ended->approval);
    cJSON_Delete(ended->answers);
}
