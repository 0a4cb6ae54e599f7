#include "terminal/queue.h"

#include "base/json.h"

static gsize
name_length(const char *text)
{
    return strspn(text + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
}

gboolean
kerf_is_command(const char *text)
{
    if (text[0] != '/' || name_length(text) == 0)
        return FALSE;
    char after = text[1 + name_length(text)];
    return after == '\0' || g_ascii_isspace(after);
}

char *
kerf_command_name(const char *text)
{
    return g_ascii_strdown(text + 1, name_length(text));
}

gboolean
kerf_is_shell_command(const char *text)
{
    return text[0] == '!' && (text[1] != '[' || text[2] == ' ' || text[2] == '[');
}

static gboolean
is_any_command(const KerfQueued *queued)
{
    return kerf_is_shell_command(queued->text) || kerf_is_command(queued->text);
}

KerfQueued *
kerf_queued_new(const char *before, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    KerfQueued *queued = g_new0(KerfQueued, 1);
    queued->text = g_strconcat(before, valid, NULL);
    return queued;
}

void
kerf_queued_free(KerfQueued *queued)
{
    g_free(queued->text);
    g_free(queued->message);
    g_free(queued);
}

void
kerf_queue_clear(GQueue *queue)
{
    g_queue_clear_full(queue, (GDestroyNotify)kerf_queued_free);
}

void
kerf_queue_steer(GQueue *queue, KerfLink *link, const KerfEditor *draft)
{
    for (const GList *at = queue->head; at != NULL; at = at->next) {
        KerfQueued *queued = at->data;
        if (is_any_command(queued) || queued->wanted_back)
            return;
        if (queued->message != NULL)
            continue;
        queued->message = g_uuid_string_random(); /* Other clients may steer too. */
        kerf_link_send(link, kerf_json_typed("steer", "message", kerf_json_string(queued->message),
                                             "text", kerf_json_string(queued->text), "images",
                                             kerf_editor_pictures(draft, queued->text), NULL));
    }
}

cJSON *
kerf_queued_command(const KerfQueued *queued, const KerfEditor *draft)
{
    if (!kerf_is_shell_command(queued->text))
        return kerf_json_typed("prompt", "text", kerf_json_string(queued->text), "message",
                               kerf_json_string(queued->message), "images",
                               kerf_editor_pictures(draft, queued->text), NULL);
    g_autofree char *command = g_strchug(g_strdup(queued->text + 1));
    return kerf_json_typed("run_command", "command", kerf_json_string(command), NULL);
}

gboolean
kerf_queue_unsteer(GQueue *queue, KerfLink *link)
{
    gboolean any = FALSE;
    for (const GList *at = queue->head; at != NULL; at = at->next) {
        const char *message = ((KerfQueued *)at->data)->message;
        any |= message != NULL;
        if (message != NULL)
            kerf_link_send(link,
                           kerf_json_typed("unsteer", "message", kerf_json_string(message), NULL));
    }
    return any;
}

void
kerf_queue_forget_steers(GQueue *queue)
{
    for (const GList *at = queue->head; at != NULL; at = at->next)
        g_clear_pointer(&((KerfQueued *)at->data)->message, g_free);
}

KerfQueued *
kerf_queue_take(GQueue *queue, const char *message)
{
    for (GList *at = queue->head; at != NULL; at = at->next) {
        KerfQueued *queued = at->data;
        if (g_strcmp0(queued->message, message) == 0) {
            g_queue_delete_link(queue, at);
            return queued;
        }
    }
    return NULL;
}

KerfQueued *
kerf_queue_find_wanted(const GQueue *queue)
{
    for (const GList *at = queue->head; at != NULL; at = at->next)
        if (((KerfQueued *)at->data)->wanted_back)
            return at->data;
    return NULL;
}

void
kerf_queue_return(GQueue *queue, KerfEditor *draft)
{
    if (queue->length == 0)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    /* Enter must not run what follows a command as more of it. */
    if (is_any_command(g_queue_peek_head(queue)) &&
        (queue->length > 1 || !kerf_editor_is_empty(draft)))
        g_string_append_c(text, ' ');
    for (const GList *at = queue->head; at != NULL; at = at->next)
        g_string_append_printf(text, "%s\n", ((KerfQueued *)at->data)->text);
    kerf_queue_clear(queue);
    if (kerf_editor_is_empty(draft))
        g_string_truncate(text, text->len - 1);
    gsize caret = kerf_editor_caret(draft) + text->len;
    kerf_editor_replace(draft, 0, 0, text->str);
    kerf_editor_replace(draft, caret, caret, "");
}
