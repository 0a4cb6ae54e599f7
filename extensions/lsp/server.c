#include "server.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { TIMEOUT_MS = 30000, MOST_RESTARTS = 3, RETRY_MS = 50, MESSAGE_CHARACTERS = 500 };
enum { METHOD_NOT_FOUND = -32601, CONTENT_MODIFIED = -32801, SERVER_CANCELLED = -32802 };

LspServer *
lsp_server_new(const cJSON *setup, const char *root, gboolean remote, GHashTable *documents,
               LspStateFunc on_state)
{
    LspServer *server = g_new(LspServer, 1);
    *server = (LspServer){ setup,
                           root,
                           remote,
                           on_state,
                           .turn = kerf_flag_new(),
                           .news = kerf_flag_new(),
                           .documents = documents };
    g_mutex_init(&server->lock);
    kerf_flag_raise(server->turn);
    return server;
}

static void
forget_process(LspServer *server)
{
    g_clear_pointer(&server->stamps, g_hash_table_unref);
    g_clear_pointer(&server->fault, g_free);
    g_clear_pointer(&server->capabilities, cJSON_Delete);
    g_clear_pointer(&server->reply, cJSON_Delete);
    g_clear_pointer(&server->busy, cJSON_Delete);
    g_hash_table_remove_all(server->documents);
    server->pulls = server->late = FALSE;
}

void
lsp_server_free(LspServer *server)
{
    forget_process(server);
    g_hash_table_unref(server->documents);
    g_mutex_clear(&server->lock);
    close(server->turn);
    close(server->news);
    g_free(server);
}

const cJSON *
lsp_server_setup(LspServer *server)
{
    return g_atomic_pointer_get(&server->setup);
}

static const char *
command_of(LspServer *server)
{
    const char *command = kerf_json_get_string(lsp_server_setup(server), "command", "");
    const char *slash = strrchr(command, '/');
    return slash != NULL ? slash + 1 : command;
}

LspState
lsp_server_state(LspServer *server)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    return server->state;
}

char *
lsp_server_name(const LspServer *server, guint run)
{
    return g_strdup_printf("%p-%u", (const void *)server, run);
}

/* If it has ended, its reader is about to say how. */
void
lsp_server_send(LspServer *server, KerfCall *call, guint run, cJSON *message)
{
    kerf_json_set(message, "jsonrpc", kerf_json_string("2.0"));
    g_autofree char *body = kerf_json_print(message), *name = lsp_server_name(server, run);
    cJSON_Delete(message);
    cJSON *text = kerf_json_printf("Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    cJSON_Delete(kerf_call_request(
        call, "server.send", kerf_json_object("name", kerf_json_string(name), "text", text, NULL),
        NULL));
}

void
lsp_server_end(LspServer *server, KerfCall *call, guint run, const char *how)
{
    g_mutex_lock(&server->lock);
    if (run == server->run && (server->state == LSP_STARTING || server->state == LSP_READY)) {
        gboolean last = ++server->crashes > MOST_RESTARTS;
        server->state = last ? LSP_FAILED : LSP_STOPPED;
        server->fault = g_strdup_printf("The language server %s %s\n%s", command_of(server), how,
                                        last ? "It stays off until the user runs /lsp-restart."
                                             : "Its next use restarts it.");
    }
    g_mutex_unlock(&server->lock);
    server->on_state(call);
    kerf_flag_raise(server->news);
}

static gint64
timeout_of(LspServer *server)
{
    gint64 timeout = kerf_json_get_int(lsp_server_setup(server), "timeoutMs", TIMEOUT_MS);
    return CLAMP(timeout, 1, G_MAXINT);
}

gboolean
lsp_use_begin(LspUse *use, KerfCall *call, LspServer *server, gint64 deadline, GError **error)
{
    gint64 own = kerf_deadline_in(timeout_of(server));
    while (eventfd_read(server->turn, &(eventfd_t){ 0 }) != 0) {
        if (!kerf_flag_await(server->turn, call, deadline != 0 ? deadline : own))
            return kerf_fail(error, KERF_ERROR_BUSY,
                             "The language server %s is busy with another call.",
                             command_of(server));
    }
    *use = (LspUse){ call, server, deadline != 0 ? deadline : kerf_deadline_in(timeout_of(server)),
                     deadline != 0 };
    return TRUE;
}

void
lsp_use_end(LspUse *use)
{
    if (use->server != NULL)
        kerf_flag_raise(use->server->turn);
    use->server = NULL;
}

void
lsp_use_begin_run(LspUse *use, LspState state)
{
    LspServer *server = use->server;
    g_mutex_lock(&server->lock);
    forget_process(server);
    server->busy = cJSON_CreateObject();
    server->state = state;
    server->heard = kerf_deadline_in(0);
    server->run++;
    g_mutex_unlock(&server->lock);
    server->on_state(use->call);
}

void
lsp_use_reset(LspUse *use)
{
    LspServer *server = use->server;
    lsp_use_begin_run(use, LSP_STOPPED);
    kerf_work_stop(use->call, server->worker);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    server->crashes = 0;
    server->excused = FALSE;
}

/* A server that is slow still reports on its work. One that says nothing has hung. */
static gboolean
give_up(LspUse *use, GError **error)
{
    LspServer *server = use->server;
    g_mutex_lock(&server->lock);
    server->late = TRUE;
    gboolean hung = !use->hurried && kerf_deadline_in(0) - server->heard > timeout_of(server) / 2;
    if (hung && server->state == LSP_STARTING)
        server->crashes = MOST_RESTARTS;
    g_mutex_unlock(&server->lock);
    if (!hung)
        return kerf_fail(error, KERF_ERROR_BUSY, "The language server %s is still at work.",
                         command_of(server));
    g_autofree char *how = g_strdup_printf("did not answer in %g s, and was stopped.",
                                           (double)timeout_of(server) / 1000);
    lsp_server_end(server, use->call, server->run, how);
    kerf_work_stop(use->call, server->worker);
    return TRUE;
}

gboolean
lsp_use_await(LspUse *use, LspCondition holds, gconstpointer data, GError **error)
{
    LspServer *server = use->server;
    while (TRUE) {
        kerf_flag_lower(server->news);
        g_mutex_lock(&server->lock);
        g_autofree char *fault = g_strdup(server->fault);
        gboolean held = holds(server, data);
        server->late = server->late && !held;
        g_mutex_unlock(&server->lock);
        if (fault != NULL)
            return kerf_fail(error, KERF_ERROR_FAILED, "%s", fault);
        if (held)
            return TRUE;
        if (kerf_deadline_in(0) >= use->deadline && !give_up(use, error))
            return FALSE;
        kerf_flag_await(server->news, use->call, use->deadline);
        if (kerf_call_cancelled(use->call))
            return kerf_fail(error, KERF_ERROR_CANCELLED, "Cancelled.");
    }
}

void
lsp_use_notify(LspUse *use, const char *method, cJSON *params)
{
    lsp_server_send(use->server, use->call, use->server->run,
                    kerf_json_object("method", kerf_json_string(method), "params", params, NULL));
}

static gboolean
has_replied(const LspServer *server, gconstpointer data G_GNUC_UNUSED)
{
    return server->reply != NULL;
}

static cJSON *
exchange(LspUse *use, const char *method, const cJSON *params, GError **error)
{
    LspServer *server = use->server;
    g_mutex_lock(&server->lock);
    gint64 id = server->awaited = ++server->serial;
    g_clear_pointer(&server->reply, cJSON_Delete);
    g_mutex_unlock(&server->lock);
    lsp_server_send(server, use->call, server->run,
                    kerf_json_object("id", kerf_json_int(id), "method", kerf_json_string(method),
                                     "params", kerf_json_copy(params), NULL));
    if (!lsp_use_await(use, has_replied, NULL, error)) {
        lsp_use_notify(use, "$/cancelRequest", kerf_json_object("id", kerf_json_int(id), NULL));
        return NULL;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    return g_steal_pointer(&server->reply);
}

cJSON *
lsp_use_request(LspUse *use, const char *method, cJSON *params, GError **error)
{
    g_autoptr(cJSON) owned = params;
    while (TRUE) {
        g_autoptr(cJSON) reply = exchange(use, method, owned, error);
        const cJSON *failure = kerf_json_get(reply, "error");
        if (reply == NULL)
            return NULL;
        if (!cJSON_IsObject(failure)) {
            cJSON *result = kerf_json_steal(reply, "result");
            return result != NULL ? result : cJSON_CreateNull();
        }
        gint64 code = kerf_json_get_int(failure, "code", 0);
        if (code != CONTENT_MODIFIED && code != SERVER_CANCELLED) {
            g_autofree char *why = kerf_text_headline(kerf_json_get_string(failure, "message", ""),
                                                      MESSAGE_CHARACTERS);
            kerf_fail(error, KERF_ERROR_INVALID, "The language server %s %s %s: %s",
                      command_of(use->server),
                      code == METHOD_NOT_FOUND ? "does not offer" : "refused", method, why);
            return NULL;
        }
        kerf_flag_await(-1, use->call, MIN(kerf_deadline_in(RETRY_MS), use->deadline));
    }
}

gboolean
lsp_server_runs(const LspServer *server, const char *command)
{
    const cJSON *provider = kerf_json_get(server->capabilities, "executeCommandProvider");
    return lsp_list_has(kerf_json_get(provider, "commands"), command);
}
