/* highlight_worker.h: the one thread that works out colours, newest request first. It starts, and
 * loads the syntax library, on first use. Call these on the main thread. */
#pragma once

#include <glib.h>

typedef struct KerfHighlightJob KerfHighlightJob;

/* On the main loop, after which the job is gone. `runs` are borrowed KerfSyntaxRun, or NULL if the
 * text has no grammar. */
typedef void (*KerfHighlightDone)(const GArray *runs, gpointer user_data);

/* Colours a copy of `text` from the byte `from` on. Runs count from there. */
KerfHighlightJob *kerf_highlight_job_start(const char *hint, const GString *text, gsize from,
                                           KerfHighlightDone done, gpointer user_data);

/* Whether any job has yet to be done. */
gboolean kerf_highlight_is_busy(void);

/* `done` will not be called. */
void kerf_highlight_job_cancel(KerfHighlightJob *job);

/* Told on the main loop, once, of each broken grammar that a job comes upon. */
typedef void (*KerfHighlightWarn)(const char *message, gpointer user_data);
void kerf_highlight_set_warn(KerfHighlightWarn warn, gpointer user_data);
