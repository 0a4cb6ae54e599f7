#include "agent/model/choice.h"

#include "agent/model/facts.h"
#include "base/error.h"
#include "base/json_file.h"
#include "base/paths.h"
#include "keys/keys.h"
#include "keys/source.h"
#include "provider/vendors.h"
#include "relay/relay.h"

enum { OLLAMA_WINDOW = 32768 };

static const cJSON *
values_of(const KerfChooser *chooser)
{
    return kerf_settings_values(chooser->settings);
}

static const char *
unfold(const KerfChooser *chooser, const char *wanted)
{
    return kerf_vendors_unfold(values_of(chooser), wanted);
}

/* Returns the server's own name for it. `*vendor` is NULL for the server that the settings name,
 * which "NAME@" asks for. Some servers have an @ in their names. */
static char *
split(const KerfChooser *chooser, const char *name, const cJSON **vendor, GError **error)
{
    const char *at = strrchr(name, '@');
    gboolean has_server = kerf_json_get(values_of(chooser), "base_url") != NULL;
    *vendor = at != NULL && at[1] != '\0'
                  ? kerf_vendors_find(chooser->vendors, at + 1, has_server ? NULL : error)
                  : NULL;
    if (at != NULL && (*vendor != NULL || at[1] == '\0'))
        return g_strndup(name, at - name);
    if (at != NULL)
        return has_server ? g_strdup(name) : NULL;
    const char *first =
        chooser->first != NULL ? strrchr(unfold(chooser, chooser->first), '@') : NULL;
    *vendor = first != NULL ? kerf_vendors_find(chooser->vendors, first + 1, NULL) : NULL;
    return g_strdup(name);
}

static gboolean
comes_from(const KerfChooser *chooser, const char *setting, const char *source)
{
    return g_str_equal(kerf_settings_source(chooser->settings, setting), source);
}

static gboolean
is_for_this_run(const KerfChooser *chooser, const char *setting)
{
    return comes_from(chooser, setting, "flag") || comes_from(chooser, setting, "environment");
}

gboolean
kerf_choice_is_relayed(const KerfChooser *chooser)
{
    return kerf_relay_address(values_of(chooser)) != NULL;
}

gboolean
kerf_choice_check_local(const KerfChooser *chooser, GError **error)
{
    return !kerf_choice_is_relayed(chooser) ||
           kerf_fail(error, KERF_ERROR_CONFLICT, KERF_RELAY_KEYS_ARE_THERE);
}

static gboolean
relay_lasts(const KerfChooser *chooser)
{
    return comes_from(chooser, "remote_provider", "settings.json");
}

const char *
kerf_choice_for_relay(const KerfChooser *chooser, const char *setting)
{
    return kerf_choice_is_relayed(chooser) &&
                   (relay_lasts(chooser) || !comes_from(chooser, setting, "settings.json"))
               ? kerf_json_get_string(values_of(chooser), setting, NULL)
               : NULL;
}

/* API_KEY belongs to MODEL and BASE_URL if those are set, whatever --model says. */
static gboolean
key_came_with_model(const KerfChooser *chooser)
{
    if (comes_from(chooser, "api_key", "flag"))
        return is_for_this_run(chooser, "model") || comes_from(chooser, "model", "settings.json");
    const char *variable = g_getenv("MODEL");
    return comes_from(chooser, "api_key", "environment") && !is_for_this_run(chooser, "base_url") &&
           (comes_from(chooser, "model", "environment") || variable == NULL || *variable == '\0');
}

/* One that was given along with the model is meant for its vendor, unless a workspace has moved
 * that. Any other is some other server's. */
static const char *
given_key(const KerfChooser *chooser, const cJSON *vendor)
{
    const cJSON *first = NULL;
    g_autofree char *name = chooser->first != NULL
                                ? split(chooser, unfold(chooser, chooser->first), &first, NULL)
                                : NULL;
    g_autoptr(cJSON) own =
        first == vendor && key_came_with_model(chooser) ? kerf_key_own_vendor(vendor) : NULL;
    return own != NULL ? kerf_json_get_string(values_of(chooser), "api_key", NULL) : NULL;
}

cJSON *
kerf_choice_server(const KerfChooser *chooser, const cJSON *vendor, const char *key, GError **error)
{
    g_autoptr(cJSON) settings = kerf_json_copy(values_of(chooser));
    kerf_json_set(settings, "cache_key", kerf_json_string(chooser->session));
    if (vendor == NULL)
        return g_steal_pointer(&settings);
    for (const char *const *name =
             (const char *const[]){ "base_url", "model_style", "headers", "dialect", NULL };
         *name != NULL; name++)
        kerf_json_set(settings, *name, kerf_json_copy(kerf_json_get(vendor, *name)));
    kerf_json_set(settings, "vendor", kerf_json_string(vendor->string));
    key = key != NULL ? key : given_key(chooser, vendor);
    g_autoptr(GError) fault = NULL;
    g_autofree char *found =
        key == NULL ? kerf_keys_get(values_of(chooser), vendor, chooser->cancellable, &fault)
                    : g_strdup(key);
    if (fault != NULL) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    kerf_json_set(settings, "api_key", kerf_json_string(found));
    return g_steal_pointer(&settings);
}

static gboolean
check_key(const cJSON *settings, const cJSON *vendor, GError **error)
{
    const char *variable = kerf_json_get_string(vendor, "key_variable", NULL);
    if (vendor == NULL || variable == NULL || kerf_json_get_bool(vendor, "local", FALSE) ||
        kerf_json_get(settings, "api_key") != NULL)
        return TRUE;
    return kerf_fail(error, KERF_ERROR_NOT_FOUND,
                     "There is no key for %s. Run \"kerf login %s\", or set %s.",
                     kerf_json_get_string(vendor, "name", ""), vendor->string, variable);
}

static gboolean
apply_preset(const KerfChooser *chooser, cJSON *settings, const char *name, gboolean is_opening,
             GError **error)
{
    const cJSON *preset = cJSON_GetObjectItem(kerf_json_get(values_of(chooser), "presets"), name);
    KERF_JSON_FOREACH(member, cJSON_IsObject(preset) ? preset : NULL) {
        const KerfSetting *setting = kerf_setting_find(member->string, NULL);
        const char *known = setting != NULL ? setting->name : "";
        gboolean fits = g_str_equal(known, "effort") || g_strv_contains(kerf_model_facts, known);
        if (g_str_equal(known, "model") || (fits && is_for_this_run(chooser, known) && is_opening))
            continue;
        if (fits ? !kerf_setting_from_json(settings, setting, member, error)
                 : !kerf_fail(error, KERF_ERROR_INVALID, "is nothing that a preset can set.")) {
            g_prefix_error(error, "In the preset %s, \"%s\" ", name, member->string);
            return FALSE;
        }
    }
    return TRUE;
}

static void
fill_in(cJSON *settings, const cJSON *facts)
{
    for (const char *const *fact = kerf_model_facts; *fact != NULL; fact++) {
        if (kerf_json_get(settings, *fact) == NULL)
            kerf_json_set(settings, *fact, kerf_json_copy(kerf_json_get(facts, *fact)));
    }
}

/* What a vendor's entry says of a model, read as the settings of those names are. */
static cJSON *
read_listed(const cJSON *vendor, const char *name, GError **error)
{
    const cJSON *given = kerf_json_get(kerf_json_get(vendor, "models"), name);
    g_autoptr(cJSON) listed = cJSON_CreateObject();
    for (const char *const *fact = kerf_model_facts; *fact != NULL; fact++) {
        const cJSON *value = cJSON_GetObjectItem(given, *fact);
        if (value != NULL &&
            !kerf_setting_from_json(listed, kerf_setting_find(*fact, NULL), value, error)) {
            g_prefix_error(error, "In the vendor %s, \"%s\" of %s ", vendor->string, *fact, name);
            return NULL;
        }
    }
    return g_steal_pointer(&listed);
}

/* After the user's word come the server's, and then the table's. */
static gboolean
add_facts(cJSON *settings, const cJSON *vendor, const char *name, GError **error)
{
    g_autoptr(cJSON) listed =
        vendor != NULL ? read_listed(vendor, name, error) : cJSON_CreateObject();
    g_autoptr(cJSON) live = vendor != NULL ? kerf_facts_recall(vendor, name) : NULL,
                     assumed = cJSON_CreateObject();
    if (g_ascii_strcasecmp(kerf_json_get_string(settings, "model_style", ""), "ollama") == 0)
        kerf_json_set(assumed, "context_window", kerf_json_int(OLLAMA_WINDOW));
    if (kerf_json_get_bool(vendor, "local", FALSE)) {
        kerf_json_set(assumed, "price_input", kerf_json_int(0));
        kerf_json_set(assumed, "price_output", kerf_json_int(0));
    }
    fill_in(settings, live);
    fill_in(settings, listed);
    fill_in(settings, assumed);
    return listed != NULL;
}

/* The window and prices in the settings describe the model that those name, and no other. */
static gboolean
is_first(const KerfChooser *chooser, const char *name, const cJSON *vendor)
{
    const cJSON *its_vendor = NULL;
    g_autofree char *first =
        chooser->first != NULL ? split(chooser, unfold(chooser, chooser->first), &its_vendor, NULL)
                               : NULL;
    return g_strcmp0(first, name) == 0 && its_vendor == vendor;
}

cJSON *
kerf_choice_resolve(const KerfChooser *chooser, const char *wanted, GError **error)
{
    const cJSON *vendor;
    g_autofree char *name = split(chooser, unfold(chooser, wanted), &vendor, error);
    g_autoptr(cJSON) settings =
        name != NULL ? kerf_choice_server(chooser, vendor, NULL, error) : NULL;
    if (settings == NULL || !check_key(settings, vendor, error))
        return NULL;
    const char *model = *name != '\0' ? name : kerf_json_get_string(vendor, "default_model", NULL);
    if (model == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID, "Put a model's name before the @ of \"%s\".", wanted);
        return NULL;
    }
    kerf_json_set(settings, "model", kerf_json_string(model));
    for (const char *const *fact = kerf_model_facts;
         *fact != NULL && !is_first(chooser, name, vendor); fact++)
        kerf_json_set(settings, *fact, NULL);
    g_autofree char *whole = g_strconcat(model, "@", vendor != NULL ? vendor->string : "", NULL);
    gboolean is_opening = g_strcmp0(wanted, chooser->first) == 0;
    if (!apply_preset(chooser, settings, whole, is_opening, error) ||
        !apply_preset(chooser, settings, wanted, is_opening, error))
        return NULL;
    return add_facts(settings, vendor, model, error) ? g_steal_pointer(&settings) : NULL;
}

static char *
detect(const cJSON *vendors)
{
    KERF_JSON_FOREACH(vendor, vendors) {
        const char *variable = kerf_json_get_string(vendor, "key_variable", NULL);
        const char *key = variable != NULL ? g_getenv(variable) : NULL,
                   *model = kerf_json_get_string(vendor, "default_model", NULL);
        if (key != NULL && *key != '\0' && model != NULL)
            return g_strconcat(model, "@", vendor->string, NULL);
    }
    return NULL;
}

static gboolean
has_own_address(const KerfChooser *chooser)
{
    return comes_from(chooser, "base_url", "flag") ||
           (comes_from(chooser, "base_url", "environment") &&
            comes_from(chooser, "model", "environment"));
}

char *
kerf_choice_first(const KerfChooser *chooser, GPtrArray *notices)
{
    if (kerf_choice_is_relayed(chooser))
        return g_strdup(kerf_choice_for_relay(chooser, "model"));
    const cJSON *values = values_of(chooser), *vendor;
    const char *wanted = kerf_json_get_string(values, "model", NULL);
    if (wanted == NULL) {
        gboolean detects =
            kerf_json_get_bool(values, "detect", TRUE) && kerf_json_get(values, "base_url") == NULL;
        char *found = detects ? detect(chooser->vendors) : NULL;
        if (found != NULL)
            g_ptr_array_add(notices,
                            g_strdup_printf("No model is set, so kerf uses %s, whose key is "
                                            "in your environment. /model chooses one.",
                                            found));
        return found;
    }
    g_autofree char *name = split(chooser, unfold(chooser, wanted), &vendor, NULL);
    if (vendor == NULL || !has_own_address(chooser))
        return g_strdup(wanted);
    g_ptr_array_add(notices, g_strdup_printf("A base URL is given, so kerf asks that server for "
                                             "\"%s\", and not the vendor %s.",
                                             wanted, vendor->string));
    return g_strconcat(wanted, "@", NULL);
}

/* What the file says of the old model would be false of the new, so it becomes a preset of the old.
 */
static gboolean
replace_model(cJSON *file, gpointer name, GError **error G_GNUC_UNUSED)
{
    g_autoptr(cJSON) old = cJSON_DetachItemFromObject(file, "model");
    gboolean changes = cJSON_IsString(old) && !g_str_equal(old->valuestring, name);
    /* A bare name would come to mean a model of the new one's vendor. */
    gboolean is_bare =
        changes && strchr(old->valuestring, '@') == NULL &&
        cJSON_GetObjectItem(cJSON_GetObjectItem(file, "presets"), old->valuestring) == NULL;
    g_autofree char *title =
        changes ? g_strconcat(old->valuestring, is_bare ? "@" : "", NULL) : NULL;
    for (const char *const *fact = kerf_model_facts; changes && *fact != NULL; fact++) {
        cJSON *presets = cJSON_GetObjectItem(file, "presets");
        cJSON *preset = cJSON_GetObjectItem(presets, title);
        if (cJSON_GetObjectItem(file, *fact) == NULL ||
            (preset != NULL && !cJSON_IsObject(preset)) ||
            (presets != NULL && !cJSON_IsObject(presets)))
            continue;
        if (preset == NULL)
            preset = cJSON_AddObjectToObject(
                presets != NULL ? presets : cJSON_AddObjectToObject(file, "presets"), title);
        g_autoptr(cJSON) value = cJSON_DetachItemFromObject(file, *fact);
        if (cJSON_GetObjectItem(preset, *fact) == NULL)
            kerf_json_set(preset, *fact, kerf_json_copy(value));
    }
    kerf_json_set(file, "model", kerf_json_string(name));
    return TRUE;
}

static gboolean
own_server_lasts(const KerfChooser *chooser)
{
    /* With no address, it is the key that chooses the format's own vendor. */
    return comes_from(chooser, comes_from(chooser, "base_url", "") ? "api_key" : "base_url",
                      "settings.json");
}

gboolean
kerf_choice_save(const KerfChooser *chooser, const char *wanted, GError **error)
{
    const cJSON *vendor;
    g_autofree char *own_name = split(chooser, unfold(chooser, wanted), &vendor, NULL);
    g_autoptr(cJSON) own = vendor != NULL ? kerf_key_own_vendor(vendor) : NULL;
    gboolean relayed = kerf_choice_is_relayed(chooser);
    if (relayed ? !relay_lasts(chooser) : vendor != NULL ? own == NULL : !own_server_lasts(chooser))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "Its server is not in your settings, so the next run would not find it.");
    /* "NAME@" is saved as NAME where that means the same. */
    gboolean is_plain = !relayed && vendor == NULL && unfold(chooser, wanted) == wanted &&
                        strchr(own_name, '@') == NULL && unfold(chooser, own_name) == own_name;
    const char *name = is_plain ? own_name : wanted;
    g_autofree char *path = kerf_path_config("settings.json");
    return kerf_json_file_edit(path, replace_model, (gpointer)name, error);
}
