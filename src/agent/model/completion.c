#include "agent/model/completion.h"

#include "agent/budget.h"
#include "base/error.h"
#include "base/picture.h"

static KerfProvider *
choose(const KerfAgent *agent, const cJSON *params, GError **error)
{
    if (kerf_models_current(agent->models) == NULL) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "%s", agent->setup);
        return NULL;
    }
    KerfProvider *usual = kerf_models_provider(agent->models);
    return kerf_json_get_bool(params, "small", FALSE)
               ? kerf_models_small(agent->models, usual, error)
               : usual;
}

static cJSON *
serve_complete(const KerfServiceRequest *request, gpointer agent, GError **error)
{
    const cJSON *params = request->params;
    KerfProvider *provider = choose(agent, params, error);
    cJSON *images;
    if (provider == NULL || !kerf_pictures_admit(params, &images, error))
        return NULL;
    g_autoptr(GPtrArray) history = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    g_ptr_array_add(history,
                    kerf_json_typed("user", "text", kerf_json_copy(kerf_json_get(params, "prompt")),
                                    "images", images, NULL));
    KerfRequest question = { kerf_json_get_string(params, "system", "Answer briefly."),
                             .history = history };
    g_autoptr(cJSON) reply = provider->ops->complete(provider, &question, &(KerfReplyListener){ 0 },
                                                     request->caller->ticket->cancellable, error);
    if (reply == NULL)
        return NULL;
    kerf_budget_charge_aside(agent, reply);
    return kerf_json_pick(reply, "text", "stop", NULL);
}

void
kerf_completion_add_services(KerfAgent *agent)
{
    static const KerfService table[] = { { "model.complete", 0, "prompt", serve_complete } };
    kerf_services_add(kerf_registry_services(agent->registry), table, G_N_ELEMENTS(table), agent);
}
