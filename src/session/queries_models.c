/* queries_models.c: which models there are to choose from, and whether one answers. */
#include "agent/model/facts.h"
#include "base/error.h"
#include "base/json_file.h"
#include "base/paths.h"
#include "base/text.h"
#include "keys/keys.h"
#include "provider/vendors.h"
#include "session/query.h"

static KerfModels *
models_of(const KerfQuery *query)
{
    return query->parts->agent.models;
}

static cJSON *
list_vendors(const KerfQuery *query, GError **error G_GNUC_UNUSED)
{
    const cJSON *settings = query->parts->agent.settings;
    cJSON *vendors = cJSON_CreateArray(), *presets = cJSON_CreateArray();
    KERF_JSON_FOREACH(vendor, kerf_models_chooser(models_of(query)).vendors) {
        cJSON *entry = kerf_json_pick(vendor, "name", "local", "key_variable", "key_page",
                                      "default_model", NULL);
        kerf_json_set(entry, "id", kerf_json_string(vendor->string));
        kerf_json_set(entry, "has_key", kerf_json_bool(kerf_keys_has(settings, vendor)));
        kerf_json_set(entry, "signs_in", kerf_json_bool(kerf_json_get(vendor, "oauth") != NULL));
        cJSON_AddItemToArray(vendors, entry);
    }
    KERF_JSON_FOREACH(preset, kerf_json_get(settings, "presets"))
        cJSON_AddItemToArray(
            presets,
            kerf_json_object(
                "name", kerf_json_string(preset->string), "model",
                kerf_json_string(cJSON_GetStringValue(
                    cJSON_IsString(preset) ? preset : cJSON_GetObjectItem(preset, "model"))),
                NULL));
    g_autoptr(GUri) own = g_uri_parse(kerf_json_get_string(settings, "base_url", ""), 0, NULL);
    return kerf_json_object("vendors", vendors, "presets", presets, "own_server",
                            kerf_json_string(own != NULL ? g_uri_get_host(own) : NULL), NULL);
}

/* A failure is a result too, since it says what to ask the user for. */
static cJSON *
list_models(const KerfQuery *query, GError **error)
{
    KerfChooser chooser = kerf_models_chooser(models_of(query));
    const char *id = kerf_json_get_string(query->members, "vendor", "");
    const cJSON *vendor = *id != '\0' ? kerf_vendors_find(chooser.vendors, id, error) : NULL;
    if (*id != '\0' && vendor == NULL)
        return NULL;
    if (vendor != NULL && kerf_json_get_bool(query->members, "if_stale", FALSE) &&
        kerf_facts_are_fresh(vendor))
        return cJSON_CreateObject();
    g_autoptr(GError) fault = NULL;
    g_autoptr(cJSON) server = kerf_choice_server(
        &chooser, vendor, kerf_json_get_string(query->members, "key", NULL), &fault);
    cJSON *models =
        server != NULL ? kerf_facts_fetch(server, vendor, query->cancellable, &fault) : NULL;
    if (models != NULL)
        return kerf_json_object("models", models, NULL);
    const char *needs = fault->code != KERF_ERROR_DENIED || vendor == NULL ? NULL
                        : server == NULL                                   ? "passphrase"
                                                                           : "key";
    return kerf_json_object("problem", kerf_json_string(fault->message), "needs",
                            kerf_json_string(needs), NULL);
}

static cJSON *
test_model(const KerfQuery *query, GError **error)
{
    KerfChooser chooser = kerf_models_chooser(models_of(query));
    g_autoptr(cJSON) settings =
        kerf_choice_resolve(&chooser, kerf_json_get_string(query->members, "model", ""), error);
    KerfProvider *provider = settings != NULL ? kerf_provider_new_local(settings, error) : NULL;
    if (provider == NULL)
        return NULL;
    g_autoptr(GPtrArray) history = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    g_ptr_array_add(history,
                    kerf_json_typed("user", "text", kerf_json_string("Reply with just: OK"), NULL));
    /* With a tool, since some models refuse only those requests. */
    g_autoptr(cJSON) tools =
        kerf_json_parse("[{\"name\":\"wait\",\"description\":\"Do "
                        "nothing.\",\"parameters\":{\"type\":\"object\",\"properties\":{}}}]",
                        -1, NULL);
    g_autoptr(cJSON) reply = provider->ops->complete(
        provider, &(KerfRequest){ .system = "", .tools = tools, .history = history },
        &(KerfReplyListener){ 0 }, query->cancellable, error);
    provider->ops->free(provider);
    return reply != NULL ? cJSON_CreateObject() : NULL;
}

static gboolean
put_vendor(cJSON *file, gpointer vendor, GError **error)
{
    cJSON *vendors = cJSON_GetObjectItem(file, "vendors");
    if (vendors != NULL && !cJSON_IsObject(vendors))
        return kerf_fail(error, KERF_ERROR_INVALID, "The setting \"vendors\" is not an object.");
    kerf_json_set(vendors != NULL ? vendors : cJSON_AddObjectToObject(file, "vendors"),
                  kerf_json_get_string(vendor, "name", ""),
                  kerf_json_pick(vendor, "base_url", NULL));
    return TRUE;
}

static cJSON *
add_vendor(const KerfQuery *query, GError **error)
{
    g_autofree char *address =
        g_strstrip(g_strdup(kerf_json_get_string(query->members, "base_url", "")));
    g_autoptr(GUri) url = g_uri_parse(address, G_URI_FLAGS_ENCODED, NULL);
    const char *host = url != NULL ? g_uri_get_host(url) : NULL;
    if (host == NULL || *host == '\0' ||
        !g_strv_contains((const char *const[]){ "http", "https", NULL }, g_uri_get_scheme(url))) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "That is no address such as http://localhost:8080/v1.");
        return NULL;
    }
    g_autofree char *place =
        g_strdup_printf(g_uri_get_port(url) > 0 ? "%s %d" : "%s", host, g_uri_get_port(url));
    g_autofree char *stem = kerf_text_slug(place, "server"), *id = g_strdup(stem);
    const cJSON *vendors = kerf_models_chooser(models_of(query)).vendors;
    for (int number = 2; !g_str_equal(
             kerf_json_get_string(kerf_json_get(vendors, id), "base_url", address), address);
         number++) {
        g_free(id);
        id = g_strdup_printf("%s-%d", stem, number);
    }
    g_autoptr(cJSON) vendor =
        kerf_json_object("name", kerf_json_string(id), "base_url", kerf_json_string(address), NULL);
    g_autofree char *path = kerf_path_config("settings.json");
    if (kerf_json_get(vendors, id) == NULL) {
        if (!kerf_json_file_edit(path, put_vendor, vendor, error))
            return NULL;
        kerf_models_add_vendor(models_of(query), id, g_steal_pointer(&vendor));
    }
    return kerf_json_object("id", kerf_json_string(id), "name", kerf_json_string(id), NULL);
}

const KerfQueryKind kerf_queries_models[] = {
    { "list_vendors", list_vendors },
    { "list_models", list_models },
    { "test_model", test_model },
    { "add_vendor", add_vendor },
    { 0 },
};
