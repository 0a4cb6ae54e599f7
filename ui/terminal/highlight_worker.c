#include "terminal/highlight_worker.h"

#include "base/paths.h"
#include "syntax/catalog.h"
#include "syntax/roles.h"

#include <dlfcn.h>

enum { HEAD_LENGTH = 256 };

struct KerfHighlightJob {
    char *hint;
    char *head; /* of the whole text, for its #! line */
    GString *text;
    gint cancelled;
    GArray *runs;
    GStrv faults;
    KerfHighlightDone done;
    gpointer user_data;
};

typedef struct {
    __typeof__(kerf_syntax_find) *find;
    __typeof__(kerf_syntax_roles) *roles;
    __typeof__(kerf_syntax_known_faults) *faults;
    char *failure; /* if set, the others are not */
} Library;

static struct {
    KerfHighlightWarn func;
    gpointer user_data;
    GHashTable *said;
} warnings;

static Library
load_library(void)
{
    g_autofree char *path = kerf_path_bundled("libkerf-syntax.so");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL)
        return (Library){ .failure = g_strconcat("Code is not highlighted: ", dlerror(), NULL) };
    return (Library){
        .find = dlsym(library, "kerf_syntax_find"),
        .roles = dlsym(library, "kerf_syntax_roles"),
        .faults = dlsym(library, "kerf_syntax_known_faults"),
    };
}

static void
run(const Library *library, KerfHighlightJob *job)
{
    if (library->failure != NULL)
        job->faults = g_strdupv((char *[]){ library->failure, NULL });
    if (library->find == NULL || g_atomic_int_get(&job->cancelled))
        return;
    KerfGrammar *grammar = library->find(job->hint, job->head, strlen(job->head), "highlights");
    if (grammar != NULL)
        job->runs = library->roles(grammar, job->text->str, job->text->len, &job->cancelled, NULL);
    job->faults = library->faults();
}

static void
warn_once(const char *fault)
{
    if (warnings.func != NULL && g_hash_table_add(warnings.said, g_strdup(fault)))
        warnings.func(fault, warnings.user_data);
}

static guint undelivered;

static void
deliver(gpointer data)
{
    KerfHighlightJob *job = data;
    undelivered--;
    if (!job->cancelled)
        job->done(job->runs, job->user_data);
    for (char **fault = job->faults; fault != NULL && *fault != NULL; fault++)
        warn_once(*fault);
    g_strfreev(job->faults);
    g_clear_pointer(&job->runs, g_array_unref);
    g_string_free(job->text, TRUE);
    g_free(job->head);
    g_free(job->hint);
    g_free(job);
}

static gpointer
work(gpointer queue)
{
    Library library = load_library();
    for (;;) {
        KerfHighlightJob *job = g_async_queue_pop(queue);
        run(&library, job);
        g_idle_add_once(deliver, job);
    }
    return NULL;
}

KerfHighlightJob *
kerf_highlight_job_start(const char *hint, const GString *text, gsize from, KerfHighlightDone done,
                         gpointer user_data)
{
    static GAsyncQueue *queue;
    if (queue == NULL) {
        queue = g_async_queue_new();
        g_thread_unref(g_thread_new("highlight", work, queue));
    }
    KerfHighlightJob *job = g_new(KerfHighlightJob, 1);
    *job = (KerfHighlightJob){
        .hint = g_strdup(hint),
        .head = g_strndup(text->str, HEAD_LENGTH),
        .text = g_string_new_len(text->str + from, text->len - from),
        .done = done,
        .user_data = user_data,
    };
    undelivered++;
    g_async_queue_push_front(queue, job);
    return job;
}

gboolean
kerf_highlight_is_busy(void)
{
    return undelivered > 0;
}

void
kerf_highlight_job_cancel(KerfHighlightJob *job)
{
    g_atomic_int_set(&job->cancelled, TRUE);
}

void
kerf_highlight_set_warn(KerfHighlightWarn warn, gpointer user_data)
{
    warnings.func = warn;
    warnings.user_data = user_data;
    if (warnings.said == NULL)
        warnings.said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}
