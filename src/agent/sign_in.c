#include "agent/sign_in.h"

#include "agent/tether.h"
#include "base/error.h"
#include "base/url.h"
#include "keys/callback.h"

/* The browser and the user's paste race, and the first to end cancels `over`. */
typedef struct {
    KerfCallback *callback;
    GCancellable *over;
    GError *fault;
} Race;

static gpointer
await_browser(gpointer data)
{
    Race *race = data;
    cJSON *answer =
        kerf_callback_wait(race->callback, -1, g_cancellable_get_fd(race->over), &race->fault);
    g_cancellable_release_fd(race->over);
    g_cancellable_cancel(race->over);
    return answer;
}

/* NULL without an error if the race ended first. */
static cJSON *
await_paste(const Race *race, KerfGate *gate, KerfTicket ticket, const char *name, GError **error)
{
    ticket.cancellable = race->over;
    cJSON *parameters = NULL;
    for (const char *remark = ""; parameters == NULL; remark = "That is not the address. ") {
        cJSON *question = kerf_json_printf("%sSign in to %s in your browser. If that is on another "
                                           "machine, paste here the address "
                                           "that it ends on, which starts with %s",
                                           remark, name, kerf_callback_url(race->callback));
        g_autoptr(cJSON) answer = kerf_gate_ask(
            gate, &ticket,
            kerf_json_object("kind", kerf_json_string("question"), "question", question, NULL));
        if (answer == NULL)
            return NULL;
        if (!kerf_json_get_bool(answer, "allow", FALSE)) {
            kerf_fail(error, KERF_ERROR_DENIED, "The user gave it up.");
            break;
        }
        parameters = kerf_callback_read(race->callback, kerf_json_get_string(answer, "text", ""));
    }
    g_cancellable_cancel(race->over);
    return parameters;
}

static cJSON *
await_either(KerfCallback *callback, KerfGate *gate, const KerfTicket *ticket, const char *name,
             GError **error)
{
    g_auto(KerfTether) tether = kerf_tether(ticket->cancellable, NULL);
    Race race = { callback, tether.child, NULL };
    GThread *thread = g_thread_new("kerf-sign-in", await_browser, &race);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(cJSON) pasted = await_paste(&race, gate, *ticket, name, &refusal);
    g_autoptr(cJSON) brought = g_thread_join(thread);
    g_autoptr(GError) fault = race.fault;
    if (pasted != NULL)
        return g_steal_pointer(&pasted);
    if (brought == NULL)
        g_propagate_error(error, g_error_copy(refusal != NULL ? refusal : fault));
    return g_steal_pointer(&brought);
}

static cJSON *
serve_sign_in(const KerfServiceRequest *request, gpointer data, GError **error)
{
    const KerfAgent *agent = data;
    const KerfTicket *ticket = request->caller->ticket;
    const char *name = kerf_json_get_string(request->params, "name", "");
    const char *url = kerf_json_get_string(request->params, "url", "");
    gint64 port = kerf_json_get_int(request->params, "port", 0);
    g_autofree char *origin = kerf_url_origin(url);
    if (origin == NULL || port < 1 || port > G_MAXUINT16) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "A sign-in needs an http:// or https:// address, and a port from 1 to 65535.");
        return NULL;
    }
    g_autoptr(KerfCallback) callback = kerf_callback_new(
        port, "/callback", kerf_json_get_string(request->params, "state", ""), error);
    if (callback == NULL)
        return NULL;
    if (!kerf_web_page_open(url) && !kerf_gate_is_attended(agent->gate)) {
        kerf_fail(error, KERF_ERROR_DENIED, "There is no browser to open, and nobody to ask.");
        return NULL;
    }
    g_autofree char *notice = g_strdup_printf("Sign in to %s at this address:", name);
    kerf_registry_notify(agent->registry, request->caller->member, "info", notice);
    /* By itself, so that it can be copied whole. */
    kerf_registry_notify(agent->registry, request->caller->member, "info", url);
    if (kerf_gate_is_attended(agent->gate))
        return await_either(callback, agent->gate, ticket, name, error);
    cJSON *answer =
        kerf_callback_wait(callback, -1, g_cancellable_get_fd(ticket->cancellable), error);
    g_cancellable_release_fd(ticket->cancellable);
    return answer;
}

void
kerf_sign_in_add_services(KerfAgent *agent)
{
    static const KerfService table[] = { { "user.sign_in", 0, "name url state", serve_sign_in } };
    kerf_services_add(kerf_registry_services(agent->registry), table, G_N_ELEMENTS(table), agent);
}
