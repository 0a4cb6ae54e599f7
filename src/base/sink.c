#include "base/sink.h"

int
kerf_sink_bounded(int channel G_GNUC_UNUSED, const char *bytes, size_t length, void *bounded)
{
    const KerfBounded *into = bounded;
    return g_string_append_len(into->bytes, bytes, (gssize)length)->len <= into->most;
}

int
kerf_sink_stop(int channel G_GNUC_UNUSED, const char *bytes G_GNUC_UNUSED,
               size_t length G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
    return FALSE;
}
