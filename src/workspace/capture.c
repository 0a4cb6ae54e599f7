#include "workspace/capture.h"

#include "base/error.h"
#include "base/text.h"

enum { TIMEOUT_MS = 30000, MAX_COMPLAINT = 500 };

typedef struct {
    GString *output, *complaint;
    gsize limit;
} Capture;

static gboolean
collect(int channel, const char *bytes, gsize length, gpointer data)
{
    Capture *capture = data;
    if (channel == 1)
        g_string_append_len(capture->output, bytes, length);
    else if (capture->complaint->len < MAX_COMPLAINT)
        g_string_append_len(capture->complaint, bytes, length);
    return capture->output->len <= capture->limit;
}

GString *
kerf_capture_helper(KerfWorkspace *workspace, const KerfHelper *helper, GCancellable *cancellable,
                    GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) complaint = g_string_new(NULL);
    KerfCommand command = { helper->argv,
                            helper->cwd,
                            helper->env,
                            .timeout_ms = helper->writes ? 0 : TIMEOUT_MS,
                            .read_only = !helper->writes,
                            .layers = helper->layers,
                            .on_output = collect,
                            .data = &(Capture){ output, complaint, helper->limit } };
    KerfExit exit;
    if (!workspace->ops->run(workspace, &command, &exit, cancellable, error))
        return NULL;
    if (exit.end == KERF_END_STOPPED ||
        (exit.end == KERF_END_EXITED && exit.code <= helper->worst_code))
        return g_steal_pointer(&output);

    g_autofree char *valid = g_utf8_make_valid(complaint->str, -1);
    g_autofree char *reason = kerf_text_headline(valid, MAX_COMPLAINT);
    kerf_fail(error, KERF_ERROR_FAILED, "%s failed: %s",
              helper->name != NULL ? helper->name : helper->argv[0],
              exit.end == KERF_END_EXITED ? reason : "it did not finish.");
    return NULL;
}

GString *
kerf_capture(KerfWorkspace *workspace, const char *const *argv, gsize limit,
             GCancellable *cancellable, GError **error)
{
    return kerf_capture_helper(workspace, &(KerfHelper){ argv, .limit = limit }, cancellable,
                               error);
}

GPtrArray *
kerf_capture_records(const GString *output)
{
    GPtrArray *records = g_ptr_array_new();
    char *end = output->str + output->len;
    for (char *at = output->str, *stop; (stop = memchr(at, '\0', end - at)) != NULL; at = stop + 1)
        g_ptr_array_add(records, at);
    return records;
}
