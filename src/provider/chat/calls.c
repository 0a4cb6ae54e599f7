#include "provider/chat/calls.h"

#include <string.h>

enum { NO_INDEX = -1 };

typedef struct {
    KerfReplyCall *call;
    gint64 index;
    /* How far the arguments' JSON has come. */
    int depth;
    gboolean in_string, escaped, closed;
} Slot;

typedef struct {
    gint64 index;
    const char *id, *name, *arguments; /* empty if absent */
} Fragment;

struct KerfChatCalls {
    KerfReply *reply;
    GArray *slots;
};

KerfChatCalls *
kerf_chat_calls_new(KerfReply *reply)
{
    KerfChatCalls *calls = g_new0(KerfChatCalls, 1);
    calls->reply = reply;
    calls->slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    return calls;
}

void
kerf_chat_calls_free(KerfChatCalls *calls)
{
    g_array_unref(calls->slots);
    g_free(calls);
}

static void
follow_arguments(Slot *slot, const char *text)
{
    for (; *text != '\0' && !slot->closed; text++) {
        if (slot->escaped)
            slot->escaped = FALSE;
        else if (*text == '"')
            slot->in_string = !slot->in_string;
        else if (slot->in_string)
            slot->escaped = *text == '\\';
        else if (*text == '{')
            slot->depth++;
        else if (*text == '}')
            slot->closed = --slot->depth == 0;
    }
}

/* Some servers give every call the same index and no id. Others repeat the name in each fragment.
 */
static gboolean
starts_another_call(const Slot *slot, const Fragment *fragment)
{
    const char *name = slot->call->name->str;
    return slot->closed && *name != '\0' && *fragment->name != '\0' &&
           (strchr(fragment->arguments, '{') != NULL || strcmp(fragment->name, name) != 0);
}

/* The latest call that the fragment's index and id do not rule out, if it continues that one. */
static Slot *
find_slot(KerfChatCalls *calls, const Fragment *fragment)
{
    for (guint i = calls->slots->len; i-- > 0;) {
        Slot *slot = &g_array_index(calls->slots, Slot, i);
        const char *id = slot->call->id;
        if (fragment->index != NO_INDEX && fragment->index != slot->index)
            continue;
        if (*fragment->id != '\0' && id != NULL && strcmp(fragment->id, id) != 0)
            continue;
        return starts_another_call(slot, fragment) ? NULL : slot;
    }
    return NULL;
}

static Slot *
add_slot(KerfChatCalls *calls, gint64 index)
{
    Slot slot = { .call = kerf_reply_add_call(calls->reply), .index = index };
    g_array_append_val(calls->slots, slot);
    return &g_array_index(calls->slots, Slot, calls->slots->len - 1);
}

static void
extend(KerfReply *reply, Slot *slot, const Fragment *fragment)
{
    KerfReplyCall *call = slot->call;
    if (call->id == NULL && *fragment->id != '\0') {
        call->id = g_strdup(fragment->id);
        reply->size += strlen(call->id);
    }
    if (strcmp(call->name->str, fragment->name) != 0)
        kerf_reply_append(reply, call->name, fragment->name);
    kerf_reply_append(reply, call->arguments, fragment->arguments);
    follow_arguments(slot, fragment->arguments);
    call->whole = slot->closed;
}

void
kerf_chat_calls_add(KerfChatCalls *calls, const cJSON *item, gboolean is_whole)
{
    const cJSON *function = kerf_json_get(item, "function");
    const cJSON *arguments = kerf_json_get(function, "arguments");
    g_autofree char *printed = cJSON_IsObject(arguments) ? kerf_json_print(arguments) : NULL;
    Fragment fragment = {
        .index = kerf_json_get_int(item, "index", NO_INDEX),
        .id = kerf_json_get_string(item, "id", ""),
        .name = kerf_json_get_string(function, "name", ""),
        .arguments = printed != NULL ? printed : kerf_json_get_string(function, "arguments", ""),
    };
    Slot *slot = is_whole ? NULL : find_slot(calls, &fragment);
    if (slot == NULL && *fragment.id == '\0' && *fragment.name == '\0' &&
        *fragment.arguments == '\0')
        return;
    if (slot == NULL)
        slot = add_slot(calls, fragment.index);
    extend(calls->reply, slot, &fragment);

    /* Gemini's signature of its thoughts, which it demands back. */
    const cJSON *extra = kerf_json_get(item, "extra_content");
    if (cJSON_IsObject(extra) && slot->call->opaque == NULL) {
        g_autofree char *text = kerf_json_print(extra);
        calls->reply->size += strlen(text);
        slot->call->opaque = kerf_json_copy(extra);
    }
}
