#include "base/io.h"

typedef struct {
    void (*func)(gpointer data);
    gpointer data;
    GMutex lock;
    GCond changed;
    gboolean done;
} Errand;

static gpointer
serve(gpointer context)
{
    while (TRUE)
        g_main_context_iteration(context, TRUE);
    return NULL;
}

static gpointer
start(gpointer unused G_GNUC_UNUSED)
{
    GMainContext *context = g_main_context_new();
    g_thread_unref(g_thread_new("kerf-io", serve, context));
    return context;
}

GMainContext *
kerf_io_context(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, start, NULL);
}

static gboolean
run_errand(gpointer data)
{
    Errand *errand = data;
    errand->func(errand->data);
    g_mutex_lock(&errand->lock);
    errand->done = TRUE;
    g_cond_signal(&errand->changed);
    g_mutex_unlock(&errand->lock);
    return G_SOURCE_REMOVE;
}

void
kerf_io_call(void (*func)(gpointer data), gpointer data)
{
    Errand errand = { .func = func, .data = data };
    g_main_context_invoke(kerf_io_context(), run_errand, &errand);
    g_mutex_lock(&errand.lock);
    while (!errand.done)
        g_cond_wait(&errand.changed, &errand.lock);
    g_mutex_unlock(&errand.lock);
}
