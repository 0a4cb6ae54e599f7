/* alarm.h: a timer on the main loop that costs nothing until it is set. */
#pragma once

#include <glib.h>

enum { KERF_MS = G_TIME_SPAN_MILLISECOND };

GSource *kerf_alarm_new(void (*ring)(gpointer user_data), gpointer user_data);
void kerf_alarm_free(GSource *alarm);

/* It rings once, at the monotonic `time`, or earlier if it is already set to. Any thread may call
 * this, though not two at once. */
void kerf_alarm_set(GSource *alarm, gint64 time);
void kerf_alarm_cancel(GSource *alarm);
