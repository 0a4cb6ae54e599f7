#include "extension/plugin.h"

#include "base/error.h"
#include "extension/host.h"

#include <dlfcn.h>
#include <sys/stat.h>

enum { MAX_NAME = 64 };

struct KerfHostPlugin {
    char *path;
    cJSON *manifest;

    GMutex lock;          /* for the rest */
    GHashTable *bindings; /* KerfBinding by "kind/name"; NULL until it is opened */
    cJSON *found;         /* the manifest that `activate` gave */
    GError *fault;        /* why it cannot be used */
};

static void
bind_handler(KerfHostPlugin *plugin, const char *kind, const char *name, KerfBinding binding)
{
    g_hash_table_insert(plugin->bindings, g_strconcat(kind, "/", name, NULL),
                        g_memdup2(&binding, sizeof binding));
}

static gboolean
check_definition(const cJSON *tool, GError **error)
{
    const char *name = kerf_json_get_string(tool, "name", "");
    gsize length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");
    if (name[length] != '\0' || length > MAX_NAME || !(g_ascii_isalpha(*name) || *name == '_'))
        return kerf_fail(error, KERF_ERROR_INVALID, "\"%s\" is not a valid name for a tool.", name);
    if (kerf_may_from_effect(kerf_json_get_string(tool, "effect", NULL)) == 0 ||
        kerf_json_get_string(tool, "description", NULL) == NULL ||
        !cJSON_IsObject(kerf_json_get(tool, "parameters")))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "The tool %s needs a description, parameters and a known effect.", name);
    return TRUE;
}

static void
host_add_tool(KerfHostPlugin *plugin, const char *definition, KerfHandler run, void *data)
{
    if (plugin->fault != NULL)
        return;
    g_autoptr(cJSON) tool = kerf_json_parse(definition, -1, &plugin->fault);
    g_prefix_error(&plugin->fault, "A tool's definition is ");
    if (tool == NULL || !check_definition(tool, &plugin->fault))
        return;
    bind_handler(plugin, "tools", kerf_json_get_string(tool, "name", NULL),
                 (KerfBinding){ run, data });
    cJSON_AddItemToArray(kerf_json_get(plugin->found, "tools"), g_steal_pointer(&tool));
}

static void
host_subscribe(KerfHostPlugin *plugin, const char *event, KerfHandler handle, void *data)
{
    bind_handler(plugin, "events", event, (KerfBinding){ handle, data });
    cJSON_AddItemToArray(kerf_json_get(plugin->found, "events"), kerf_json_string(event));
}

static gpointer
make_host(gpointer unused G_GNUC_UNUSED)
{
    static KerfHost host = { sizeof host, .add_tool = host_add_tool, .subscribe = host_subscribe };
    kerf_host_fill(&host);
    return &host;
}

/* Leaves `found` or `fault`. */
static void
activate(KerfHostPlugin *plugin)
{
    static GOnce host = G_ONCE_INIT;
    plugin->bindings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    void *library = dlopen(plugin->path, RTLD_NOW | RTLD_LOCAL);
    const KerfExtension *extension = library ? dlsym(library, KERF_EXTENSION_SYMBOL) : NULL;
    if (extension == NULL) {
        kerf_fail(&plugin->fault, KERF_ERROR_INVALID, "%s.", dlerror());
    } else if (extension->abi != KERF_ABI) {
        kerf_fail(&plugin->fault, KERF_ERROR_INVALID, "It is for ABI %u, and kerf has ABI %d.",
                  extension->abi, KERF_ABI);
    } else if (extension->name == NULL || extension->activate == NULL) {
        kerf_fail(&plugin->fault, KERF_ERROR_INVALID, "It has no name, or no activate function.");
    } else {
        plugin->found = kerf_json_object("abi", kerf_json_int(KERF_ABI), "name",
                                         kerf_json_string(extension->name), "version",
                                         kerf_json_string(extension->version), "description",
                                         kerf_json_string(extension->description), "tools",
                                         cJSON_CreateArray(), "events", cJSON_CreateArray(), NULL);
        extension->activate(g_once(&host, make_host, NULL), plugin);
    }
}

static gboolean
ensure_open(KerfHostPlugin *plugin, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&plugin->lock);
    if (plugin->bindings == NULL)
        activate(plugin);
    return plugin->fault == NULL ||
           kerf_fail(error, KERF_ERROR_INVALID, "The extension %s cannot be loaded. %s",
                     plugin->path, plugin->fault->message);
}

char *
kerf_plugin_manifest_path(const char *path)
{
    gsize stem = strlen(path) - (g_str_has_suffix(path, ".so") ? strlen(".so") : 0);
    return g_strdup_printf("%.*s.json", (int)stem, path);
}

/* NULL if it is missing, stale or not as kerf would have written it. */
static cJSON *
read_manifest(const char *library_path)
{
    g_autofree char *path = kerf_plugin_manifest_path(library_path);
    g_autofree char *text = NULL;
    struct stat library, file;
    if (stat(library_path, &library) != 0 || stat(path, &file) != 0 ||
        file.st_mtim.tv_sec < library.st_mtim.tv_sec ||
        (file.st_mtim.tv_sec == library.st_mtim.tv_sec &&
         file.st_mtim.tv_nsec < library.st_mtim.tv_nsec) ||
        !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;

    g_autoptr(cJSON) manifest = kerf_json_parse(text, -1, NULL);
    if (kerf_json_get_int(manifest, "abi", 0) != KERF_ABI ||
        kerf_json_get_string(manifest, "name", NULL) == NULL)
        return NULL;
    KERF_JSON_FOREACH(tool, kerf_json_get(manifest, "tools")) {
        if (!check_definition(tool, NULL))
            return NULL;
    }
    return g_steal_pointer(&manifest);
}

KerfHostPlugin *
kerf_plugin_new(const char *path, gboolean trust_manifest, GError **error)
{
    g_autoptr(KerfHostPlugin) plugin = g_new0(KerfHostPlugin, 1);
    g_mutex_init(&plugin->lock);
    plugin->path = g_canonicalize_filename(path, NULL);
    plugin->manifest = trust_manifest ? read_manifest(path) : NULL;
    if (plugin->manifest == NULL && ensure_open(plugin, error))
        plugin->manifest = g_steal_pointer(&plugin->found);
    return plugin->manifest != NULL ? g_steal_pointer(&plugin) : NULL;
}

void
kerf_plugin_free(KerfHostPlugin *plugin)
{
    g_clear_pointer(&plugin->bindings, g_hash_table_unref);
    g_clear_error(&plugin->fault);
    cJSON_Delete(plugin->found);
    cJSON_Delete(plugin->manifest);
    g_mutex_clear(&plugin->lock);
    g_free(plugin->path);
    g_free(plugin);
}

const cJSON *
kerf_plugin_manifest(const KerfHostPlugin *plugin)
{
    return plugin->manifest;
}

const KerfBinding *
kerf_plugin_bind(KerfHostPlugin *plugin, const char *kind, const char *name, GError **error)
{
    if (!ensure_open(plugin, error))
        return NULL;
    g_autofree char *key = g_strconcat(kind, "/", name, NULL);
    const KerfBinding *binding = g_hash_table_lookup(plugin->bindings, key);
    if (binding == NULL)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "%s lacks %s, which its manifest lists.",
                  plugin->path, name);
    return binding;
}
