#include "serve/router.h"

#include "base/error.h"
#include "serve/dispatch.h"

enum { MOST_REQUESTS = KERF_MOST_CONNECTIONS / 2 };

static const KerfArea *const areas[] = {
    &kerf_area_agent, &kerf_area_description, &kerf_area_provider, &kerf_area_env, &kerf_area_web,
};

struct KerfRouter {
    const KerfGuard *guard;
    SoupServer *server;
    KerfDoor *door;
    gpointer states[G_N_ELEMENTS(areas)];
    GPtrArray *exchanges;
};

/* Returns what `path` has for the wildcard, which may be "", or NULL if it does not fit. */
static char *
match(const char *pattern, const char *path)
{
    gsize before = strcspn(pattern, "*");
    if (pattern[before] == '\0')
        return g_str_equal(pattern, path) ? g_strdup("") : NULL;
    if (strncmp(pattern, path, before) != 0)
        return NULL;
    gboolean rest = pattern[before + 1] == '*';
    gsize length = strcspn(path + before, rest ? "" : "/");
    return rest || (length > 0 && g_str_equal(pattern + before + 1, path + before + length))
               ? g_uri_unescape_segment(path + before, path + before + length, NULL)
               : NULL;
}

/* Sets the route and its state, and returns the wildcard. */
static char *
find_route(const KerfRouter *router, KerfDispatch *dispatch)
{
    const char *path = g_uri_get_path(soup_server_message_get_uri(dispatch->message));
    for (gsize i = 0; i < G_N_ELEMENTS(areas); i++) {
        for (const KerfRoute *route = areas[i]->routes; route->method != NULL; route++) {
            char *wildcard =
                g_str_equal(route->method, soup_server_message_get_method(dispatch->message))
                    ? match(route->path, path)
                    : NULL;
            if (wildcard == NULL)
                continue;
            dispatch->route = route;
            dispatch->state = router->states[i];
            return wildcard;
        }
    }
    return NULL;
}

static void
on_done(KerfExchange *exchange, gpointer router)
{
    g_ptr_array_remove_fast(((KerfRouter *)router)->exchanges, exchange);
}

static void
on_request(SoupServer *server G_GNUC_UNUSED, SoupServerMessage *message,
           const char *path G_GNUC_UNUSED, GHashTable *query G_GNUC_UNUSED, gpointer data)
{
    KerfRouter *router = data;
    KerfDispatch dispatch = { message, kerf_door_seat(message), .done = on_done, .data = router };
    g_autofree char *wildcard = find_route(router, &dispatch);
    g_autofree char *origin =
        kerf_guard_own_origin(router->guard, soup_server_message_get_request_headers(message));
    dispatch.wildcard = wildcard;
    dispatch.origin = origin;
    if (router->door != NULL)
        g_ptr_array_add(router->exchanges, kerf_exchange_start(&dispatch));
}

static void
on_headers(SoupServerMessage *message, gpointer data)
{
    KerfRouter *router = data;
    KerfDispatch dispatch = { .message = message };
    g_free(find_route(router, &dispatch));
    g_autoptr(GError) error = NULL;
    guint status = kerf_guard_judge(router->guard, soup_server_message_get_request_headers(message),
                                    dispatch.route, &error);
    if (status == 0 && (router->door == NULL || MAX(kerf_door_count_admitted(router->door),
                                                    router->exchanges->len) >= MOST_REQUESTS)) {
        kerf_fail(&error, KERF_ERROR_BUSY,
                  "This kerf serve is at its limit of %d requests at once.", MOST_REQUESTS);
        status = SOUP_STATUS_SERVICE_UNAVAILABLE;
    }
    if (status == 0) {
        kerf_door_admit(message);
        return;
    }
    g_autofree char *refusal = kerf_exchange_refusal(error);
    kerf_door_turn_away(message, status, refusal);
}

/* libsoup answers some requests by itself, and would first read their bodies into memory. */
static void
on_started(SoupServer *server G_GNUC_UNUSED, SoupServerMessage *message, gpointer router)
{
    g_signal_connect_after(message, "got-headers", G_CALLBACK(on_headers), router);
}

KerfRouter *
kerf_router_open(const KerfServing *serving, const KerfGuard *guard, GSocketAddress *address,
                 GError **error)
{
    g_autoptr(SoupServer) server = soup_server_new("raw-paths", TRUE, NULL);
    KerfDoor *door = kerf_door_open(address, guard->certificate, server, error);
    if (door == NULL)
        return NULL;
    KerfRouter *router = g_new(KerfRouter, 1);
    *router = (KerfRouter){ guard, g_steal_pointer(&server), door, .exchanges = g_ptr_array_new() };
    for (gsize i = 0; i < G_N_ELEMENTS(areas); i++)
        router->states[i] = areas[i]->open != NULL ? areas[i]->open(serving) : (gpointer)serving;
    g_signal_connect(router->server, "request-started", G_CALLBACK(on_started), router);
    soup_server_add_handler(router->server, NULL, on_request, router, NULL);
    return router;
}

guint
kerf_router_port(const KerfRouter *router)
{
    return kerf_door_port(router->door);
}

void
kerf_router_close(KerfRouter *router)
{
    kerf_door_close(g_steal_pointer(&router->door));
    for (guint i = 0; i < router->exchanges->len; i++)
        g_cancellable_cancel(kerf_exchange_gone(router->exchanges->pdata[i]));
    while (g_main_context_iteration(NULL, router->exchanges->len > 0) || router->exchanges->len > 0)
        continue;
    for (gsize i = G_N_ELEMENTS(areas); i-- > 0;) {
        if (areas[i]->close != NULL)
            areas[i]->close(router->states[i]);
    }
    soup_server_disconnect(router->server);
    g_object_unref(router->server);
    g_ptr_array_unref(router->exchanges);
    g_free(router);
}
