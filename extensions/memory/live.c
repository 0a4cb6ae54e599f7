#include "live.h"

#include "base/fd.h"

static gpointer
make(void)
{
    Live *live = g_new(Live, 1);
    *live = (Live){ .done = -1 };
    g_mutex_init(&live->lock);
    return live;
}

static void
drop(gpointer data)
{
    Live *live = data;
    g_auto(KerfFd) done = g_steal_fd(&live->done);
    cJSON_Delete(live->likeness);
    g_mutex_clear(&live->lock);
    g_free(live);
}

Live *
live_of(KerfCall *call)
{
    return kerf_call_session_data(call, make, drop);
}

cJSON *
live_kept(KerfCall *call, const char *key)
{
    g_autoptr(cJSON) result = kerf_call_request(
        call, "state.get", kerf_json_object("key", kerf_json_string(key), NULL), NULL);
    return kerf_json_steal(result, "value");
}

void
live_keep(KerfCall *call, const char *key, cJSON *value)
{
    cJSON_Delete(kerf_call_request(
        call, "state.set", kerf_json_object("key", kerf_json_string(key), "value", value, NULL),
        NULL));
}
