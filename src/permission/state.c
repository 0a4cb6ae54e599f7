#include "permission/state.h"

cJSON *
kerf_gate_label(KerfGate *gate)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gate->lock);
    return kerf_json_object("session", kerf_json_string(gate->session), "turn",
                            kerf_json_string(gate->turn), "title", kerf_json_string(gate->title),
                            NULL);
}
