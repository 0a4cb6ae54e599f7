/* queries_models.c: which models there are to choose from, and whether one answers. */
#include "agent/model/catalog.h"
#include "base/error.h"
#include "base/json_file.h"
#include "base/paths.h"
#include "base/text.h"
#include "session/query.h"

static KerfModels *
models_of(const KerfQuery *query)
{
    return query->parts->agent.models;
}

static KerfChooser
chooser_of(const KerfQuery *query)
{
    KerfChooser chooser = kerf_models_chooser(models_of(query));
    chooser.cancellable = query->cancellable;
    return chooser;
}

static cJSON *
list_vendors(const KerfQuery *query, GError **error)
{
    KerfChooser chooser = chooser_of(query);
    return kerf_catalog_vendors(&chooser, error);
}

static cJSON *
list_models(const KerfQuery *query, GError **error)
{
    KerfChooser chooser = chooser_of(query);
    return kerf_catalog_models(&chooser, query->members, error);
}

static cJSON *
test_model(const KerfQuery *query, GError **error)
{
    KerfChooser chooser = chooser_of(query);
    g_autoptr(KerfModel) model =
        kerf_model_open(&chooser, kerf_json_get_string(query->members, "model", ""), NULL, error);
    if (model == NULL)
        return NULL;
    KerfProvider *provider = &model->provider;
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
    KerfChooser chooser = chooser_of(query);
    if (!kerf_choice_check_local(&chooser, error))
        return NULL;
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
    const cJSON *vendors = chooser.vendors;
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
