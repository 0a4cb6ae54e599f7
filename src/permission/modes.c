/* modes.c: the gate's mode, and the calls that may change nothing. */
#include "base/error.h"
#include "permission/state.h"

static const char *const names[] = {
    [KERF_MODE_NORMAL] = "normal",
    [KERF_MODE_AUTO] = "auto",
    [KERF_MODE_PLAN] = "plan",
};

const char *
kerf_mode_name(KerfMode mode)
{
    return names[mode];
}

gboolean
kerf_mode_parse(const char *name, KerfMode *mode, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(name, names[i]) == 0) {
            *mode = i;
            return TRUE;
        }
    }
    return kerf_fail(error, KERF_ERROR_INVALID, "A mode is normal, auto or plan, not \"%s\".",
                     name);
}

KerfMode
kerf_gate_mode(KerfGate *gate)
{
    return g_atomic_int_get(&gate->mode);
}

void
kerf_gate_set_mode(KerfGate *gate, KerfMode mode)
{
    g_atomic_int_set(&gate->mode, mode);
}

gboolean
kerf_ticket_is_read_only(KerfGate *gate, const KerfTicket *ticket)
{
    return ticket->read_only || (kerf_gate_mode(gate) == KERF_MODE_PLAN && !ticket->by_user);
}

gboolean
kerf_gate_may_change(KerfGate *gate, KerfTicket *ticket, GError **error)
{
    if (!kerf_ticket_is_read_only(gate, ticket))
        return TRUE;
    return kerf_fail(error, KERF_ERROR_DENIED, "%s",
                     ticket->read_only
                         ? "Refused: this subagent only reads. Say in your report "
                           "what should be changed."
                         : "Refused: Plan mode changes nothing. Put this in the plan.");
}
