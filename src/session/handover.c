#include "session/handover.h"

#include "agent/inbox.h"
#include "base/error.h"

/* These go with the session, are the server's own business, or must not be hinted at. */
static const char *const no_terms[] = { "model",          "effort",  "review",      "system",
                                        "permissions",    "api_key", "server_port", "server_linger",
                                        "remote_session", NULL };

static void
add_settings(cJSON *terms, const cJSON *values)
{
    for (const KerfSetting *setting = kerf_setting_table(); setting->name != NULL; setting++) {
        const cJSON *value = kerf_json_get(values, setting->name);
        if (value == NULL || setting->on_screen || g_strv_contains(no_terms, setting->name))
            continue;
        g_autofree char *text = kerf_json_print(value);
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
        kerf_json_set(terms, setting->name, kerf_json_string(digest));
    }
}

static void
add_rules(cJSON *terms, const cJSON *rules)
{
    KERF_JSON_FOREACH(verdict, rules) {
        KERF_JSON_FOREACH(rule, verdict) {
            g_autofree char *name =
                g_strconcat(verdict->string, " ", cJSON_GetStringValue(rule), NULL);
            kerf_json_set(terms, name, kerf_json_string("rule"));
        }
    }
}

cJSON *
kerf_handover_terms(const KerfParts *parts)
{
    cJSON *terms = cJSON_CreateObject();
    add_settings(terms, kerf_settings_values(parts->settings));
    KERF_JSON_FOREACH(rules, kerf_settings_rules(parts->settings))
        add_rules(terms, rules);
    kerf_json_set(terms, "sandbox", kerf_json_string(parts->agent.workspace->sandbox->name));
    kerf_json_set(terms, "trust",
                  parts->trusted != NULL ? kerf_json_string(parts->trusted->digest) : NULL);
    return terms;
}

/* The model that it began with is the one that a `base_url` is for, so both are named. */
static cJSON *
options_to_reopen(const KerfParts *parts, const KerfModel *model)
{
    cJSON *flags = kerf_json_pick(kerf_json_get(parts->options, "flags"), "permissions", NULL);
    kerf_json_set(flags, "model", kerf_json_string(kerf_models_chooser(parts->agent.models).first));
    kerf_json_set(flags, "review", kerf_json_string(kerf_gate_reviews(parts->gate) ? "on" : "off"));
    cJSON *handover = kerf_json_pick(model->settings, "effort", NULL);
    kerf_json_set(handover, "model", kerf_json_string(model->name));
    return kerf_json_object("resume", kerf_json_string(parts->id), "mode",
                            kerf_json_string(kerf_mode_name(kerf_gate_mode(parts->gate))), "flags",
                            flags, "handover", handover, NULL);
}

cJSON *
kerf_handover_hold(const KerfQuery *query, GError **error)
{
    const KerfParts *parts = query->parts;
    const KerfModel *model = kerf_models_current(parts->agent.models);
    if (model == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID, "This session has no model.");
        return NULL;
    }
    kerf_inbox_hold(parts->agent.inbox, kerf_json_get_bool(query->members, "on", TRUE));
    return kerf_json_object("held", kerf_json_bool(kerf_inbox_is_parked(parts->agent.inbox)),
                            "saved", kerf_json_bool(kerf_history_is_saved(parts->agent.history)),
                            "options", options_to_reopen(parts, model), "terms",
                            kerf_handover_terms(parts), NULL);
}

gboolean
kerf_handover_accept(KerfParts *parts, GError **error)
{
    const cJSON *handover = kerf_json_get(parts->options, "handover");
    if (handover == NULL)
        return TRUE;
    g_autoptr(cJSON) terms = kerf_handover_terms(parts);
    const cJSON *expected = kerf_json_get(handover, "terms");
    if (expected != NULL && !cJSON_Compare(expected, terms, TRUE))
        return kerf_fail(error, KERF_ERROR_CONFLICT,
                         "The server's sandbox, trust or settings have changed meanwhile.");
    if (kerf_models_switch(parts->agent.models, kerf_json_get_string(handover, "model", NULL),
                           kerf_json_get_string(handover, "effort", NULL), error) == NULL)
        return FALSE;
    g_clear_error(&parts->no_model);
    return TRUE;
}
