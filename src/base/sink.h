/* sink.h: ready-made receivers of a file's bytes. They fit KerfSink and KerfBytesFunc. */
#pragma once

#include <glib.h>

typedef struct {
    GString *bytes;
    gsize most;
} KerfBounded;

/* Appends to a KerfBounded, and stops once that holds more than its most, so that its length tells
 * whether there was too much. */
int kerf_sink_bounded(int channel, const char *bytes, size_t length, void *bounded);

/* For a read that only asks whether the file may be read. */
int kerf_sink_stop(int channel, const char *bytes, size_t length, void *unused);
