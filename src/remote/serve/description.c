/* description.c: the OpenAPI description, which is joined from a file for each area. */
#include "serve/route.h"

#include "base/json_file.h"
#include "base/paths.h"

/* Takes the members of `more`. */
static void
merge(cJSON *all, cJSON *more)
{
    while (more->child != NULL) {
        g_autoptr(cJSON) member = cJSON_DetachItemViaPointer(more, more->child);
        cJSON *known = kerf_json_get(all, member->string);
        if (cJSON_IsObject(known))
            merge(known, member);
        else
            cJSON_AddItemToArray(all, g_steal_pointer(&member)); /* It keeps its key. */
    }
}

static cJSON *
describe(gpointer state G_GNUC_UNUSED, KerfExchange *exchange, GError **error)
{
    g_autofree char *folder = kerf_path_bundled("api");
    g_autoptr(GPtrArray) names = kerf_sorted_names(folder);
    g_autoptr(cJSON) all = kerf_json_object(
        "info", kerf_json_object("version", kerf_json_string(KERF_VERSION), NULL), NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autoptr(cJSON) part = kerf_json_file_read(path, error);
        if (part == NULL)
            return NULL;
        merge(all, part);
    }
    char *text = kerf_json_print(all);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    return kerf_exchange_send_file(exchange, "application/json", bytes);
}

static const KerfRoute routes[] = {
    { "GET", "/api/openapi.json", .handle = describe },
    { 0 },
};

const KerfArea kerf_area_description = { .routes = routes };
