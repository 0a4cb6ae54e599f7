#include "terminal/alarm.h"

typedef struct {
    GSource source;
    void (*ring)(gpointer user_data);
    gpointer user_data;
} Alarm;

static gboolean
dispatch(GSource *source, G_GNUC_UNUSED GSourceFunc callback, G_GNUC_UNUSED gpointer data)
{
    Alarm *alarm = (Alarm *)source;
    kerf_alarm_cancel(source);
    alarm->ring(alarm->user_data);
    return G_SOURCE_CONTINUE;
}

GSource *
kerf_alarm_new(void (*ring)(gpointer user_data), gpointer user_data)
{
    static GSourceFuncs functions = { .dispatch = dispatch };
    Alarm *alarm = (Alarm *)g_source_new(&functions, sizeof(Alarm));
    alarm->ring = ring;
    alarm->user_data = user_data;
    g_source_attach(&alarm->source, NULL);
    return &alarm->source;
}

void
kerf_alarm_free(GSource *alarm)
{
    g_source_destroy(alarm);
    g_source_unref(alarm);
}

void
kerf_alarm_set(GSource *alarm, gint64 time)
{
    gint64 set = g_source_get_ready_time(alarm);
    if (set < 0 || time < set)
        g_source_set_ready_time(alarm, time);
}

void
kerf_alarm_cancel(GSource *alarm)
{
    g_source_set_ready_time(alarm, -1);
}
