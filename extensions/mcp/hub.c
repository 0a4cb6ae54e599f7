#include "hub.h"

#include "config.h"
#include "names.h"
#include <kerf/work.h>

enum { PARTING_MS = 300 };

typedef struct {
    GPtrArray *setups;
    GStrv prefixes;
    McpServer **servers; /* set last, and atomically */
    GMutex showing;      /* so that the last status shown is the newest */
} Hub;

static gpointer
make_hub(void)
{
    Hub *hub = g_new0(Hub, 1);
    g_mutex_init(&hub->showing);
    return hub;
}

static void
free_hub(gpointer data)
{
    Hub *hub = data;
    for (guint i = 0; hub->setups != NULL && i < hub->setups->len; i++) {
        mcp_server_free(hub->servers[i]);
        mcp_setup_free(hub->setups->pdata[i]);
    }
    g_clear_pointer(&hub->setups, g_ptr_array_unref);
    g_free(hub->servers);
    g_strfreev(hub->prefixes);
    g_mutex_clear(&hub->showing);
    g_free(hub);
}

static Hub *
hub_of(KerfCall *call)
{
    return kerf_call_session_data(call, make_hub, free_hub);
}

McpServer *const *
mcp_hub_servers(KerfCall *call)
{
    static McpServer *const none[] = { NULL };
    McpServer *const *servers = g_atomic_pointer_get(&hub_of(call)->servers);
    return servers != NULL ? servers : none;
}

McpServer *
mcp_hub_owner(KerfCall *call, const char *name)
{
    McpServer *const *servers = mcp_hub_servers(call);
    int index =
        *servers != NULL ? mcp_names_owner((const char *const *)hub_of(call)->prefixes, name) : -1;
    return index >= 0 ? servers[index] : NULL;
}

static void
show_status(KerfCall *call)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hub_of(call)->showing);
    g_autoptr(cJSON) text = NULL;
    int count = 0;
    for (McpServer *const *server = mcp_hub_servers(call); *server != NULL; server++) {
        McpState state = mcp_server_state(*server);
        if (state != MCP_FAILED && state != MCP_SIGNED_OUT)
            continue;
        cJSON_Delete(text);
        text = ++count > 1 ? kerf_json_printf("/mcp: %d servers need attention", count)
                           : kerf_json_printf("/mcp: %s %s", mcp_server_setup(*server)->name,
                                              state == MCP_FAILED ? "failed" : "needs a sign-in");
    }
    cJSON_Delete(kerf_call_request(call, "ui.status",
                                   kerf_json_object("text", g_steal_pointer(&text), NULL), NULL));
}

void
mcp_hub_start(KerfCall *call)
{
    Hub *hub = hub_of(call);
    if (hub->setups != NULL)
        return;
    hub->setups = mcp_config_read(call);
    int count = (int)hub->setups->len, enabled = 0;
    McpSetup **setups = (McpSetup **)hub->setups->pdata;
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (int i = 0; i < count; i++) {
        names[i] = setups[i]->name;
        enabled += !setups[i]->disabled;
    }
    hub->prefixes = mcp_names_prefixes(names);
    McpServer **servers = g_new0(McpServer *, count + 1);
    for (int i = 0; i < count; i++) {
        McpPlace place = { setups[i], (const char *const *)hub->prefixes, i, MAX(enabled, 1) };
        servers[i] = mcp_server_new(place, show_status);
        mcp_catalog_offer(&place, call, NULL);
    }
    g_atomic_pointer_set(&hub->servers, servers);
    for (int i = 0; i < count; i++)
        mcp_server_connect(servers[i], call, FALSE);
    show_status(call);
}

/* kerf waits for processes by itself, but would cut short the goodbye to an HTTP server. */
void
mcp_hub_stop(KerfCall *call)
{
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func((GDestroyNotify)mcp_link_unref);
    for (McpServer *const *server = mcp_hub_servers(call); *server != NULL; server++) {
        McpLink *link = mcp_server_disconnect(*server, call);
        if (link != NULL)
            g_ptr_array_add(links, link);
    }
    gint64 deadline = kerf_deadline_in(PARTING_MS);
    for (guint i = 0; i < links->len; i++)
        mcp_link_await_end(links->pdata[i], call, deadline);
}
