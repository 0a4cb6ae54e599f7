#include "session/switching.h"

#include "agent/model/facts.h"
#include "agent/window.h"
#include "base/url.h"
#include "extension/hooks.h"
#include "relay/relay.h"

void
kerf_switching_describe(const KerfAgent *agent, cJSON *event)
{
    const KerfModel *model = kerf_models_current(agent->models);
    const char *relay = kerf_relay_address(agent->settings);
    const cJSON *settings = model != NULL   ? model->settings
                            : relay == NULL ? agent->settings
                                            : NULL;
    for (const char *const *name =
             (const char *const[]){ "model", "vendor", "effort", "context_window", NULL };
         *name != NULL; name++)
        kerf_json_set(event, *name, kerf_json_copy(kerf_json_get(settings, *name)));
    kerf_json_set(event, "prices", kerf_facts_prices(settings));
    if (!kerf_json_has_type(event, "session"))
        return;
    g_autofree char *server = relay != NULL ? kerf_url_origin(relay) : NULL;
    kerf_json_set(event, "provider_server", kerf_json_string(server));
    const cJSON *presets = kerf_json_get(settings, "presets");
    cJSON *names =
        kerf_json_first(presets) != NULL ? cJSON_AddArrayToObject(event, "presets") : NULL;
    KERF_JSON_FOREACH(preset, presets)
        cJSON_AddItemToArray(names, kerf_json_string(preset->string));
}

cJSON *
kerf_switching_set(const KerfQuery *query, GError **error)
{
    KerfAgent *agent = &query->parts->agent;
    const char *name = kerf_json_get_string(query->members, "model", NULL);
    const KerfModel *before = kerf_models_current(agent->models);
    const KerfModel *model = kerf_models_switch(
        agent->models, name, kerf_json_get_string(query->members, "effort", NULL), error);
    if (model == NULL)
        return NULL;
    /* What an overflow has taught of the window holds as long as the model does. */
    if (name != NULL || before == NULL ||
        kerf_json_get_int(before->settings, "context_window", 0) !=
            kerf_json_get_int(model->settings, "context_window", 0))
        kerf_window_resize(agent->window, model->settings);
    if (agent->provider == NULL) /* Then no turn is using it. */
        agent->provider = kerf_models_provider(agent->models);
    g_autoptr(cJSON) event = kerf_json_typed("model", NULL);
    kerf_switching_describe(agent, event);
    kerf_history_emit(agent->history, kerf_json_copy(event));
    kerf_hooks_announce(agent->registry, NULL, "model:select", event, query->cancellable);

    KerfChooser chooser = kerf_models_chooser(agent->models);
    gboolean saves = kerf_json_get_bool(query->members, "save", FALSE);
    if (saves && !kerf_choice_save(&chooser, model->name, error)) {
        g_prefix_error(error, "It is in use, but not saved. ");
        return NULL;
    }
    return cJSON_CreateObject();
}
