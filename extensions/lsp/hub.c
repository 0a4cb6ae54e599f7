#include "hub.h"

#include "documents.h"

typedef struct {
    GRecMutex lock;
    char *root;
    cJSON *configs; /* all that were read, since workers may still be using an older one */
    GPtrArray *servers;
} Hub;

static gpointer
make_hub(void)
{
    Hub *hub = g_new(Hub, 1);
    *hub = (Hub){ .configs = cJSON_CreateArray(), .servers = g_ptr_array_new() };
    g_rec_mutex_init(&hub->lock);
    return hub;
}

static void
free_hub(gpointer data)
{
    Hub *hub = data;
    for (guint i = 0; i < hub->servers->len; i++)
        lsp_server_free(hub->servers->pdata[i]);
    g_ptr_array_unref(hub->servers);
    cJSON_Delete(hub->configs);
    g_rec_mutex_clear(&hub->lock);
    g_free(hub->root);
    g_free(hub);
}

static Hub *
hub_of(KerfCall *call)
{
    return kerf_call_session_data(call, make_hub, free_hub);
}

static void
show_status(KerfCall *call)
{
    static const char *const marks[] = {
        [LSP_STARTING] = " starting", [LSP_READY] = "", [LSP_FAILED] = " failed"
    };
    Hub *hub = hub_of(call);
    g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&hub->lock);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < hub->servers->len; i++) {
        LspServer *server = hub->servers->pdata[i];
        const char *mark = marks[lsp_server_state(server)];
        if (mark != NULL)
            g_string_append_printf(text, "%s%s%s",
                                   text->len > 0 ? ", " : "lsp: ", lsp_server_setup(server)->string,
                                   mark);
    }
    cJSON_Delete(kerf_call_request(
        call, "ui.status",
        kerf_json_object("text", kerf_json_string(text->len > 0 ? text->str : NULL), NULL), NULL));
}

void
lsp_hub_reload(KerfCall *call)
{
    Hub *hub = hub_of(call);
    g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&hub->lock);
    g_autoptr(cJSON) info = kerf_call_request(call, "session.info", NULL, NULL);
    if (hub->root == NULL)
        hub->root = g_strdup(kerf_json_get_string(info, "cwd", "/"));
    cJSON *setups = lsp_config_read(call);
    cJSON_AddItemToArray(hub->configs, setups);
    KERF_JSON_FOREACH(setup, setups) {
        LspServer *server = lsp_hub_for_id(call, setup->string);
        if (server != NULL)
            g_atomic_pointer_set(&server->setup, setup);
        else
            g_ptr_array_add(hub->servers,
                            lsp_server_new(setup, hub->root, kerf_json_get(info, "server") != NULL,
                                           lsp_documents_new(), show_status));
    }
}

GPtrArray *
lsp_hub_servers(KerfCall *call)
{
    Hub *hub = hub_of(call);
    g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&hub->lock);
    if (hub->root == NULL)
        lsp_hub_reload(call);
    return g_ptr_array_copy(hub->servers, NULL, NULL);
}

/* The user's own come last, and win. */
LspServer *
lsp_hub_for_file(KerfCall *call, const char *path)
{
    g_autoptr(GPtrArray) servers = lsp_hub_servers(call);
    for (guint i = servers->len; i-- > 0;) {
        if (lsp_setup_language(lsp_server_setup(servers->pdata[i]), path) != NULL)
            return servers->pdata[i];
    }
    return NULL;
}

LspServer *
lsp_hub_for_id(KerfCall *call, const char *id)
{
    g_autoptr(GPtrArray) servers = lsp_hub_servers(call);
    for (guint i = 0; i < servers->len; i++) {
        if (lsp_list_has(kerf_json_get(lsp_server_setup(servers->pdata[i]), "ids"), id))
            return servers->pdata[i];
    }
    return NULL;
}
