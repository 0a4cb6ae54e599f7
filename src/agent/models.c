#include "agent/models.h"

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
complete_with_model(KerfModel *model, const KerfRequest *request, const KerfReplyListener *listener,
                    GCancellable *cancellable, GError **error)
{
    return model->provider.ops->complete(&model->provider, request, listener, cancellable, error);
}

/* `effort` is NULL for that of the settings or the preset. */
static KerfModel *
make(KerfModels *models, const char *name, const char *effort, GError **error)
{
    KerfChooser chooser = kerf_models_chooser(models);
    KerfModel *model = kerf_model_open(&chooser, name, effort, error);
    if (model == NULL)
        return NULL;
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

/* The current model's, since with `remote_provider` they have the server's roles and presets. */
static const cJSON *
settings_in_force(KerfModels *models)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&models->lock);
    return models->current != NULL ? models->current->settings
                                   : kerf_settings_values(models->chooser.settings);
}

const char *
kerf_models_name_for_role(KerfModels *models, const char *role)
{
    g_autofree char *setting = g_strconcat(role, "_model", NULL);
    return kerf_json_get_string(settings_in_force(models), setting, NULL);
}

void
kerf_models_add_roles(KerfModels *models, cJSON *settings)
{
    KerfChooser chooser = kerf_models_chooser(models);
    for (const char *const *role = kerf_model_roles;
         *role != NULL && kerf_choice_is_relayed(&chooser); role++)
        kerf_json_set(settings, *role,
                      kerf_json_copy(kerf_json_get(settings_in_force(models), *role)));
}

KerfModel *
kerf_models_for_role(KerfModels *models, const char *role, GError **error)
{
    const char *name = kerf_models_name_for_role(models, role);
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
    return kerf_models_name_for_role(models, "small") != NULL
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
        cJSON *reply = complete_with_model(model, request, listener, cancellable, &fault);
        if (!g_error_matches(fault, KERF_ERROR, KERF_ERROR_BUSY) ||
            kerf_models_name_for_role(models, "fallback") == NULL) {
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
    cJSON *reply = complete_with_model(fallback, request, listener, cancellable, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&models->lock);
    if (reply == NULL || (!overloaded && models->current == model))
        models->overloaded_until = reply != NULL ? g_get_monotonic_time() + FALLBACK_TIME : 0;
    return reply;
}

static gboolean
preset_has_effort(KerfModels *models, const char *name)
{
    const cJSON *presets = kerf_json_get(settings_in_force(models), "presets");
    return name != NULL &&
           cJSON_GetObjectItem(cJSON_GetObjectItem(presets, name), "effort") != NULL;
}

KerfModel *
kerf_models_switch(KerfModels *models, const char *name, const char *effort, GError **error)
{
    gboolean keeps_effort = effort == NULL && !preset_has_effort(models, name);
    g_mutex_lock(&models->lock);
    const char *wanted = name == NULL && models->current != NULL ? models->current->name : name;
    g_autofree char *chosen = g_strdup(keeps_effort ? models->effort : effort);
    g_mutex_unlock(&models->lock);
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
                      .all = g_ptr_array_new_with_free_func((GDestroyNotify)kerf_model_free),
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
    models->chooser = (KerfChooser){ settings, vendors, NULL, models->session, closing, 0 };
    models->effort = g_strdup(kerf_choice_for_relay(&models->chooser, "effort"));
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
