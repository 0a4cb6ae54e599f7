#include "permission/consent.h"

#include "base/error.h"

static gboolean
deny_unattended(const char *why, GError **error)
{
    if (why != NULL)
        return kerf_fail(
            error, KERF_ERROR_DENIED,
            "Denied: this needs the user's approval, and nobody is here to give it. %s", why);
    return kerf_fail(error, KERF_ERROR_DENIED,
                     "Denied: this needs the user's approval, and nobody is here to give it. "
                     "Started with --auto, kerf would allow it.");
}

gboolean
kerf_consent_refused(KerfTicket *ticket, const cJSON *answer, GError **error)
{
    ticket->denied = TRUE;
    const char *reason = kerf_json_get_string(answer, "reason", "");
    if (*reason != '\0')
        return kerf_fail(error, KERF_ERROR_DENIED, "The user refused this, and said: %s", reason);
    return kerf_fail(error, KERF_ERROR_DENIED,
                     "The user refused this. Do not try it again another way; if the reason is "
                     "not plain, ask.");
}

cJSON *
kerf_consent_obtain(KerfGate *gate, KerfTicket *ticket, KerfQuestion question, GError **error)
{
    g_autoptr(cJSON) approval = question.details;
    if (gate->listener.ask == NULL) {
        ticket->denied = TRUE;
        deny_unattended(question.why, error);
        return NULL;
    }

    kerf_json_set(approval, "kind", kerf_json_string(question.kind));
    kerf_json_set(approval, "question", kerf_json_string(question.text));
    kerf_json_set(approval, "why", kerf_json_string(question.why));
    g_autoptr(cJSON) answer =
        gate->listener.ask(ticket, g_steal_pointer(&approval), gate->listener.data);
    if (kerf_json_get_bool(answer, "allow", FALSE))
        return g_steal_pointer(&answer);
    if (answer == NULL)
        kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user; nothing was done.");
    else
        kerf_consent_refused(ticket, answer, error);
    return NULL;
}

gboolean
kerf_consent_ask(KerfGate *gate, KerfTicket *ticket, KerfQuestion question, GError **error)
{
    g_autoptr(cJSON) answer = kerf_consent_obtain(gate, ticket, question, error);
    return answer != NULL;
}

gboolean
kerf_consent_mode_asks(const KerfGate *gate, const KerfTicket *ticket)
{
    return (gate->mode != KERF_MODE_AUTO && !ticket->by_user) || ticket->unproven;
}
