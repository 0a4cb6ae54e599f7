#include "agent/models.h"

#include "agent/model/facts.h"
#include "base/error.h"
#include "provider/vendors.h"

#define FALLBACK_TIME (5 * G_TIME_SPAN_MINUTE)

struct KerfModels {
    KerfProvider provider;
    char *first, *session;

    GMutex lock; /* for the rest */
    KerfChooser chooser;
    GPtrArray *vendor_tables; /* old ones may still be in use */
    GPtrArray *all;
    GHashTable *by_name;
    KerfModel *current;
    char *effort; /* NULL until the user sets one for the session */
    gint64 overloaded_until;
};

static cJSON *
complete_with_model(KerfProvider *provider, const KerfRequest *request,
                    const KerfReplyListener *listener, GCancellable *cancellable, GError **error)
{
    const KerfModel *model = (KerfModel *)provider;
    gint64 began = g_get_monotonic_time();
    cJSON *reply = model->wire->ops->complete(model->wire, request, listener, cancellable, error);
    cJSON *usage = kerf_json_get(reply, "usage");
    if (usage == NULL)
        return reply;
    kerf_json_set(usage, "model", kerf_json_copy(kerf_json_get(model->settings, "model")));
    kerf_json_set(usage, "ms", kerf_json_int((g_get_monotonic_time() - began) / 1000));
    if (kerf_json_get(usage, "cost") == NULL)
        kerf_json_set(usage, "cost", kerf_facts_cost(model->settings, usage));
    return reply;
}

static void
free_model(gpointer data)
{
    KerfModel *model = data;
    model->wire->ops->free(model->wire);
    cJSON_Delete(model->settings);
    g_free(model->name);
    g_free(model);
}

/* `effort` is NULL for that of the settings or the preset. */
static KerfModel *
make(KerfModels *models, const char *name, const char *effort, GError **error)
{
    static const KerfProviderOps ops = { .complete = complete_with_model };
    KerfChooser chooser = kerf_models_chooser(models);
    g_autoptr(cJSON) settings = kerf_choice_resolve(&chooser, name, error);
    if (settings == NULL)
        return NULL;
    if (!kerf_setting_from_text(settings, kerf_setting_find("effort", NULL), effort, error)) {
        g_prefix_error(error, "The effort ");
        return NULL;
    }
    KerfProvider *wire = kerf_provider_new_local(settings, error);
    if (wire == NULL)
        return NULL;
    KerfModel *model = g_new(KerfModel, 1);
    *model = (KerfModel){ { &ops }, g_strdup(name), g_steal_pointer(&settings), wire };
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&models->lock);
    g_ptr_array_add(models->all, model);
    return model;
}

KerfModel *
kerf_models_find(KerfModels *models, const char *name, GError **error)
{
    g_mutex_lock(&models->lock);
    KerfModel *model = g_hash_table_lookup(models->by_name, name);
    g_mutex_unlock(&models->lock);
    if (model != NULL || (model = make(models, name, NULL, error)) == NULL)
        return model;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&models->lock);
    g_hash_table_insert(models->by_name, model->name, model);
    return model;
}

static const char *
name_for_role(KerfModels *models, const char *role)
{
    g_autofree char *setting = g_strconcat(role, "_model", NULL);
    return kerf_json_get_string(kerf_settings_values(kerf_models_chooser(models).settings), setting,
                                NULL);
}

KerfModel *
kerf_models_for_role(KerfModels *models, const char *role, GError **error)
{
    const char *name = name_for_role(models, role);
    if (name == NULL) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "The setting %s_model names no model.", role);
        return NULL;
    }
    KerfModel *model = kerf_models_find(models, name, error);
    if (model == NULL)
        g_prefix_error(error, "%s_model cannot be used. ", role);
    return model;
}

KerfProvider *
kerf_models_small(KerfModels *models, KerfProvider *usual, GError **error)
{
    return name_for_role(models, "small") != NULL
               ? (KerfProvider *)kerf_models_for_role(models, "small", error)
               : usual;
}

/* Having waited out the retries once, it stays with the fall-back for a while. */
static cJSON *
complete_with_current(KerfProvider *provider, const KerfRequest *request,
                      const KerfReplyListener *listener, GCancellable *cancellable, GError **error)
{
    KerfModels *models = (KerfModels *)provider;
    g_mutex_lock(&models->lock);
    KerfModel *model = models->current;
    gboolean overloaded = g_get_monotonic_time() < models->overloaded_until;
    g_mutex_unlock(&models->lock);
    g_autoptr(GError) fault = NULL;
    if (!overloaded) {
        cJSON *reply =
            complete_with_model(&model->provider, request, listener, cancellable, &fault);
        if (!g_error_matches(fault, KERF_ERROR, KERF_ERROR_BUSY) ||
            name_for_role(models, "fallback") == NULL) {
            if (fault != NULL)
                g_propagate_error(error, g_steal_pointer(&fault));
            return reply;
        }
    }
    KerfModel *fallback = kerf_models_for_role(models, "fallback", error);
    if (fallback == NULL) {
        g_prefix_error(error, "%s is overloaded. ", model->name);
        return NULL;
    }
    g_autofree char *reason =
        g_strdup_printf("%s is overloaded, so %s stands in", model->name, fallback->name);
    if (!overloaded && listener->retry != NULL)
        listener->retry(1, 1, 0, reason, listener->data);
    cJSON *reply = complete_with_model(&fallback->provider, request, listener, cancellable, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&models->lock);
    if (reply == NULL || (!overloaded && models->current == model))
        models->overloaded_until = reply != NULL ? g_get_monotonic_time() + FALLBACK_TIME : 0;
    return reply;
}

static gboolean
preset_has_effort(KerfModels *models, const char *name)
{
    const cJSON *presets =
        kerf_json_get(kerf_settings_values(kerf_models_chooser(models).settings), "presets");
    return name != NULL &&
           cJSON_GetObjectItem(cJSON_GetObjectItem(presets, name), "effort") != NULL;
}

KerfModel *
kerf_models_switch(KerfModels *models, const char *name, const char *effort, GError **error)
{
    gboolean keeps_effort = effort == NULL && !preset_has_effort(models, name);
    g_mutex_lock(&models->lock);
    const char *wanted = name != NULL              ? name
                         : models->current != NULL ? models->current->name
                                                   : models->first;
    g_autofree char *chosen = g_strdup(keeps_effort ? models->effort : effort);
    g_mutex_unlock(&models->lock);
    if (wanted == NULL) {
        kerf_fail(
            error, KERF_ERROR_INVALID,
            "No model is set up. Choose one with /model in kerf, or run \"kerf --local\". Or:\n"
            "  Set MODEL to NAME@openai, or another vendor, and its key as in OPENAI_API_KEY.\n"
            "  Set MODEL with BASE_URL for any server, and API_KEY if it wants one.");
        return NULL;
    }
    KerfModel *model = make(models, wanted, chosen, error);
    if (model == NULL)
        return NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&models->lock);
    models->current = model;
    models->overloaded_until = name != NULL ? 0 : models->overloaded_until;
    g_free(models->effort);
    models->effort = g_steal_pointer(&chosen);
    g_hash_table_remove_all(models->by_name); /* Their keys and facts may be newer too. */
    return model;
}

KerfModels *
kerf_models_new(const KerfSettings *settings, const char *session, GCancellable *closing,
                GPtrArray *notices, GError **unusable)
{
    static const KerfProviderOps ops = { .complete = complete_with_current };
    const cJSON *values = kerf_settings_values(settings);
    KerfModels *models = g_new(KerfModels, 1);
    *models =
        (KerfModels){ { &ops },
                      .session = g_strdup(session),
                      .vendor_tables = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete),
                      .all = g_ptr_array_new_with_free_func(free_model),
                      .by_name = g_hash_table_new(g_str_hash, g_str_equal) };
    g_mutex_init(&models->lock);
    g_autoptr(GError) fault = NULL;
    cJSON *vendors = kerf_vendors_load(values, &fault);
    if (vendors == NULL) {
        g_ptr_array_add(notices, g_strdup(fault->message));
        vendors =
            cJSON_CreateObject(); /* The bundled ones may be where the user moved them from. */
    }
    g_ptr_array_add(models->vendor_tables, vendors);
    models->chooser = (KerfChooser){ settings, vendors, NULL, models->session, closing };
    models->chooser.first = models->first = kerf_choice_first(&models->chooser, notices);
    kerf_models_switch(models, NULL, NULL, unusable);
    return models;
}

void
kerf_models_free(KerfModels *models)
{
    g_hash_table_unref(models->by_name);
    g_ptr_array_unref(models->all);
    g_ptr_array_unref(models->vendor_tables);
    g_mutex_clear(&models->lock);
    g_free(models->effort);
    g_free(models->session);
    g_free(models->first);
    g_free(models);
}

KerfModel *
kerf_models_current(KerfModels *models)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&models->lock);
    return models->current;
}

KerfProvider *
kerf_models_provider(KerfModels *models)
{
    return &models->provider;
}

KerfChooser
kerf_models_chooser(KerfModels *models)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&models->lock);
    return models->chooser;
}

void
kerf_models_add_vendor(KerfModels *models, const char *id, cJSON *vendor)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&models->lock);
    cJSON *vendors = kerf_json_copy(models->chooser.vendors);
    kerf_json_set(vendors, id, vendor);
    g_ptr_array_add(models->vendor_tables, vendors);
    models->chooser.vendors = vendors;
}
