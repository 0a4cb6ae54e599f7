#include "base/sse.h"

#include "base/text.h"

#include <string.h>

struct KerfSse {
    gsize max_event_size;
    KerfSseFunc on_event;
    gpointer user_data;
    GString *line;
    GString *name;
    GString *data; /* Each of its lines ends with a newline. */
    char *id;
    char *last_id; /* An id counts once its event is whole. */
    gint64 retry_ms;
    gboolean takes_lines;
    gboolean past_first_line;
    gboolean after_return;
};

KerfSse *
kerf_sse_new(gsize max_event_size, KerfSseFunc on_event, gpointer user_data)
{
    KerfSse *sse = g_new0(KerfSse, 1);
    sse->max_event_size = max_event_size;
    sse->on_event = on_event;
    sse->user_data = user_data;
    sse->retry_ms = -1;
    sse->line = g_string_new(NULL);
    sse->name = g_string_new(NULL);
    sse->data = g_string_new(NULL);
    return sse;
}

void
kerf_sse_take_lines(KerfSse *sse)
{
    sse->takes_lines = TRUE;
}

void
kerf_sse_free(KerfSse *sse)
{
    g_string_free(sse->line, TRUE);
    g_string_free(sse->name, TRUE);
    g_string_free(sse->data, TRUE);
    g_free(sse->id);
    g_free(sse->last_id);
    g_free(sse);
}

static void
end_event(KerfSse *sse)
{
    if (sse->id != NULL) {
        g_free(sse->last_id);
        sse->last_id = g_steal_pointer(&sse->id);
    }
    if (sse->data->len > 0) {
        g_string_truncate(sse->data, sse->data->len - 1);
        sse->on_event(sse->name->len > 0 ? sse->name->str : "message", sse->data->str,
                      sse->data->len, sse->user_data);
    }
    g_string_truncate(sse->name, 0);
    g_string_truncate(sse->data, 0);
}

/* Where the value starts if `line` sets `field`, or NULL. */
static const char *
field_value(const GString *line, const char *field)
{
    if (!g_str_has_prefix(line->str, field))
        return NULL;
    const char *after = line->str + strlen(field);
    if (after == line->str + line->len)
        return after;
    return *after == ':' ? after + 1 + (after[1] == ' ') : NULL;
}

static void
end_line(KerfSse *sse)
{
    GString *line = sse->line;
    if (!sse->past_first_line)
        g_string_erase(line, 0, kerf_text_bom_length(line->str, line->len));
    sse->past_first_line = TRUE;

    const char *data = field_value(line, "data"), *name = field_value(line, "event");
    const char *id = field_value(line, "id"), *retry = field_value(line, "retry");
    if (line->len == 0) {
        end_event(sse);
    } else if (sse->takes_lines) {
        sse->on_event("message", line->str, line->len, sse->user_data);
    } else if (data != NULL) {
        g_string_append_len(sse->data, data, line->str + line->len - data);
        g_string_append_c(sse->data, '\n');
    } else if (name != NULL) {
        g_string_assign(sse->name, name);
    } else if (id != NULL) {
        g_free(sse->id);
        sse->id = g_strdup(id);
    } else if (retry != NULL) {
        g_ascii_string_to_signed(retry, 10, 0, G_MAXINT, &sse->retry_ms, NULL);
    }
    g_string_truncate(line, 0);
}

gboolean
kerf_sse_feed(KerfSse *sse, const char *bytes, gsize length)
{
    for (const char *at = bytes, *end = bytes + length; at < end;) {
        at += sse->after_return && *at == '\n';
        const char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        if (sse->data->len + sse->line->len + (stop - at) > sse->max_event_size)
            return FALSE;
        g_string_append_len(sse->line, at, stop - at);
        sse->after_return = stop < end && *stop == '\r';
        if (stop == end)
            break;
        end_line(sse);
        at = stop + 1;
    }
    return TRUE;
}

void
kerf_sse_finish(KerfSse *sse)
{
    end_line(sse);
    end_event(sse);
}

const char *
kerf_sse_last_id(const KerfSse *sse)
{
    return sse->last_id;
}

gint64
kerf_sse_retry_ms(const KerfSse *sse, gint64 fallback)
{
    return sse->retry_ms >= 0 ? sse->retry_ms : fallback;
}
