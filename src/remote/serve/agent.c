/* agent.c: the routes of the session plane. */
#include "base/error.h"
#include "serve/lobby.h"
#include "serve/wishes.h"

#include <signal.h>
#include <unistd.h>

#define SESSIONS "/api/agent/sessions"

enum { COMMAND_MB = 128, LONGEST_CLIENT = 64 };

static cJSON *
list(gpointer lobby, KerfExchange *exchange G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return kerf_lobby_list(lobby);
}

static cJSON *
enter(gpointer lobby, KerfExchange *exchange, GError **error)
{
    g_autoptr(KerfServed) served = kerf_lobby_enter(lobby, kerf_exchange_body(exchange), error);
    return served != NULL ? kerf_served_describe(served) : NULL;
}

static cJSON *
try_wishes(gpointer lobby, KerfExchange *exchange, GError **error)
{
    return kerf_lobby_try(lobby, kerf_exchange_body(exchange), kerf_exchange_gone(exchange), error);
}

static cJSON *
stop(gpointer lobby G_GNUC_UNUSED, KerfExchange *exchange G_GNUC_UNUSED,
     GError **error G_GNUC_UNUSED)
{
    kill(getpid(), SIGTERM);
    return cJSON_CreateObject();
}

/* Leaves `*number` as it is if the request has none. */
static gboolean
read_number(const KerfExchange *exchange, const char *name, gint64 *number, GError **error)
{
    const char *written = kerf_exchange_query(exchange, name);
    return written == NULL || g_ascii_string_to_signed(written, 10, 1, G_MAXINT32, number, NULL) ||
           kerf_fail(error, KERF_ERROR_INVALID, "\"%s\" is a whole number from 1.", name);
}

static KerfServed *
find(KerfLobby *lobby, const KerfExchange *exchange, const char **client, GError **error)
{
    *client = kerf_exchange_query(exchange, "client");
    *client = *client != NULL ? *client : "";
    if (strlen(*client) <= LONGEST_CLIENT && g_str_is_ascii(*client))
        return kerf_lobby_find(lobby, kerf_exchange_wildcard(exchange), error);
    kerf_fail(error, KERF_ERROR_INVALID, "\"client\" is at most %d characters of ASCII.",
              LONGEST_CLIENT);
    return NULL;
}

static cJSON *
stream(gpointer lobby, KerfExchange *exchange, GError **error)
{
    const char *client;
    gint64 replay = 0;
    if (!read_number(exchange, "replay", &replay, error))
        return NULL;
    g_autoptr(KerfServed) served = find(lobby, exchange, &client, error);
    return served != NULL && kerf_served_stream(served, client, replay, exchange, error)
               ? cJSON_CreateObject()
               : NULL;
}

static cJSON *
command(gpointer lobby, KerfExchange *exchange, GError **error)
{
    const char *client;
    gint64 sequence = 0;
    if (!read_number(exchange, "sequence", &sequence, error))
        return NULL;
    g_autoptr(KerfServed) served = find(lobby, exchange, &client, error);
    const cJSON *body = kerf_exchange_body(exchange);
    return served != NULL && kerf_wishes_check_command(body, error) &&
                   kerf_served_send(served, client, sequence, kerf_json_copy(body), error)
               ? cJSON_CreateObject()
               : NULL;
}

static cJSON *
leave(gpointer lobby, KerfExchange *exchange, GError **error)
{
    const char *client;
    g_autoptr(KerfServed) served = find(lobby, exchange, &client, error);
    if (served == NULL)
        return NULL;
    gboolean closes = g_strcmp0(kerf_exchange_query(exchange, "if_idle"), "true") != 0 ||
                      kerf_served_idle_for(served, client) >= 0;
    if (closes)
        kerf_lobby_close(lobby, served);
    return kerf_json_object("closed", kerf_json_bool(closes), NULL);
}

static gpointer
open_area(const KerfServing *serving)
{
    return kerf_lobby_new(serving);
}

static void
close_area(gpointer lobby)
{
    kerf_lobby_free(lobby);
}

static const KerfRoute routes[] = {
    { "GET", SESSIONS, .handle = list },
    { "POST", SESSIONS, .handle = enter },
    { "DELETE", SESSIONS "/*", .handle = leave },
    { "GET", SESSIONS "/*/events", .handle = stream },
    { "POST", SESSIONS "/*/commands", command, .most_mb = COMMAND_MB },
    { "POST", "/api/agent/terms", .handle = try_wishes },
    { "POST", "/api/agent/handovers", enter, .most_mb = COMMAND_MB },
    { "DELETE", "/api/agent", .handle = stop },
    { 0 },
};

const KerfArea kerf_area_agent = { routes, open_area, close_area };
