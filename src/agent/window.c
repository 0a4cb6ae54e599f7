#include "agent/window.h"

#include "base/picture.h"

enum {
    ASSUMED_WINDOW = 100000,
    SMALLEST_LEARNT = 8000, /* A server may call a request too long for some other reason. */
    BYTES_IN_TOKEN = 4,
    FRAME_BYTES = 16, /* for a message's role and marks */
    LEAST_ROOM = 2500,
};

struct KerfWindow {
    gint budget, room; /* atomic */
    gint64 postponed;
};

typedef enum { SYSTEM, TOOLS, SUMMARY, PROMPTS, REPLIES, RESULTS, NOTES, PARTS } Part;

static const char *const part_names[] = {
    [SYSTEM] = "System prompt",
    [TOOLS] = "Tools",
    [SUMMARY] = "Summary",
    [PROMPTS] = "Your messages",
    [REPLIES] = "Replies and calls",
    [RESULTS] = "Tool results",
    [NOTES] = "Notes and attachments",
};

KerfWindow *
kerf_window_new(const cJSON *settings)
{
    KerfWindow *window = g_new(KerfWindow, 1);
    *window = (KerfWindow){ .room = G_MAXINT };
    kerf_window_resize(window, settings);
    return window;
}

void
kerf_window_resize(KerfWindow *window, const cJSON *settings)
{
    gint64 chosen = kerf_json_get_int(settings, "context_budget", 0);
    gint64 whole =
        kerf_json_get_int(settings, "context_window", chosen > 0 ? chosen : ASSUMED_WINDOW);
    g_atomic_int_set(&window->budget, chosen > 0 ? MIN(chosen, whole) : whole);
}

void
kerf_window_free(KerfWindow *window)
{
    g_free(window);
}

void
kerf_window_shrink(KerfWindow *window, gint64 refused)
{
    gint64 budget = g_atomic_int_get(&window->budget);
    g_atomic_int_set(&window->budget, MIN(budget, MAX(refused * 9 / 10, SMALLEST_LEARNT)));
}

guint
kerf_window_start(const KerfHistory *history)
{
    return kerf_messages_first_seen(kerf_history_messages(history));
}

GPtrArray *
kerf_window_view(const KerfHistory *history)
{
    const GPtrArray *messages = kerf_history_messages(history);
    GPtrArray *view = g_ptr_array_new();
    guint after = kerf_messages_after_compaction(messages);
    if (after > 0)
        g_ptr_array_add(view, messages->pdata[after - 1]);
    for (guint i = kerf_window_start(history); i < messages->len; i++) {
        if (!kerf_message_is_compaction(messages->pdata[i]))
            g_ptr_array_add(view, messages->pdata[i]);
    }
    return view;
}

static gint64
length_of(const cJSON *object, const char *key)
{
    return strlen(kerf_json_get_string(object, key, ""));
}

const cJSON *
kerf_message_images(const cJSON *message)
{
    const cJSON *images = kerf_json_get(message, "images");
    return kerf_json_get_string(kerf_json_first(images), "base64", NULL) != NULL ? images : NULL;
}

gint64
kerf_message_bytes(const cJSON *message)
{
    gint64 bytes = FRAME_BYTES + length_of(message, "text") + length_of(message, "thinking");
    KERF_JSON_FOREACH(call, kerf_json_get(message, "calls"))
        bytes += FRAME_BYTES + length_of(call, "name") + length_of(call, "arguments");
    KERF_JSON_FOREACH(image, kerf_message_images(message))
        bytes += kerf_picture_tokens(image) * BYTES_IN_TOKEN;
    return bytes;
}

static Part
part_of(const cJSON *message)
{
    return kerf_message_is_compaction(message)          ? SUMMARY
           : kerf_json_has_type(message, "user")        ? PROMPTS
           : kerf_json_has_type(message, "assistant")   ? REPLIES
           : kerf_json_has_type(message, "tool_result") ? RESULTS
                                                        : NOTES;
}

/* Returns the sum. */
static gint64
measure(const KerfHistory *history, gint64 bytes[PARTS])
{
    const cJSON *header = kerf_history_header(history);
    g_autofree char *tools =
        header != NULL ? kerf_json_print(kerf_json_get(header, "tools")) : NULL;
    bytes[SYSTEM] = length_of(header, "system");
    bytes[TOOLS] = tools != NULL ? strlen(tools) : 0;
    g_autoptr(GPtrArray) view = kerf_window_view(history);
    for (guint i = 0; i < view->len; i++)
        bytes[part_of(view->pdata[i])] += kerf_message_bytes(view->pdata[i]);
    gint64 sum = 0;
    for (Part part = 0; part < PARTS; part++)
        sum += bytes[part];
    return sum;
}

/* The latest count, a server's or a compaction's, and a guess at what came since; 0 if there is no
 * count to go by. */
static gint64
count_from_usage(const GPtrArray *messages)
{
    gint64 since = 0;
    for (guint i = messages->len; i-- > 0;) {
        const cJSON *compaction = kerf_json_get(messages->pdata[i], "compaction");
        if (compaction != NULL)
            return CLAMP(kerf_json_get_int(compaction, "after", 0), 0, G_MAXINT) +
                   since / BYTES_IN_TOKEN;
        const cJSON *usage = kerf_json_get(messages->pdata[i], "usage");
        gint64 input = CLAMP(kerf_json_get_int(usage, "input", 0), 0, G_MAXINT);
        if (input > 0)
            return input + CLAMP(kerf_json_get_int(usage, "output", 0), 0, G_MAXINT) +
                   since / BYTES_IN_TOKEN;
        since += kerf_message_bytes(messages->pdata[i]);
    }
    return 0;
}

static KerfFill
fill_of(const KerfAgent *agent, gint64 parts[PARTS])
{
    gint64 bytes = measure(agent->history, parts);
    gint64 counted = count_from_usage(kerf_history_messages(agent->history));
    double density = counted > 0 ? (double)bytes / (double)counted : BYTES_IN_TOKEN;
    return (KerfFill){ counted > 0 ? counted : bytes / BYTES_IN_TOKEN,
                       g_atomic_int_get(&agent->window->budget), bytes,
                       bytes - parts[SYSTEM] - parts[TOOLS], CLAMP(density, 1, BYTES_IN_TOKEN) };
}

KerfFill
kerf_window_fill(const KerfAgent *agent)
{
    return fill_of(agent, (gint64[PARTS]){ 0 });
}

cJSON *
kerf_window_describe(const KerfAgent *agent)
{
    g_autoptr(GRecMutexLocker) hold = kerf_history_hold(agent->history);
    gint64 bytes[PARTS] = { 0 }, compactions = 0;
    KerfFill fill = fill_of(agent, bytes);
    cJSON *parts = cJSON_CreateArray();
    for (Part part = 0; part < PARTS; part++) {
        if (bytes[part] > 0)
            cJSON_AddItemToArray(
                parts, kerf_json_object("name", kerf_json_string(part_names[part]), "tokens",
                                        kerf_json_int(fill.used * bytes[part] / fill.bytes), NULL));
    }
    const GPtrArray *messages = kerf_history_messages(agent->history);
    for (guint i = 0; i < messages->len; i++)
        compactions += kerf_message_is_compaction(messages->pdata[i]);
    return kerf_json_object("used", kerf_json_int(fill.used), "budget", kerf_json_int(fill.budget),
                            "compact_at", kerf_json_int(fill.budget * KERF_COMPACT_PERCENT / 100),
                            "compactions", kerf_json_int(compactions), "parts", parts, NULL);
}

/* A step of under half the budget survives a compaction whole, so the model gets to see it. */
void
kerf_window_open_room(const KerfAgent *agent)
{
    KerfFill fill = kerf_window_fill(agent);
    double tokens = MIN((double)(fill.budget - fill.used) * 0.8, (double)fill.budget * 0.4);
    g_atomic_int_set(&agent->window->room, (gint)CLAMP(tokens * fill.density, 0, G_MAXINT / 2));
}

void
kerf_window_close_room(KerfWindow *window)
{
    g_atomic_int_set(&window->room, G_MAXINT);
}

gint64
kerf_window_room(KerfWindow *window)
{
    gint room = g_atomic_int_get(&window->room);
    return MAX(room, LEAST_ROOM);
}

gint64
kerf_window_claim(KerfWindow *window, gint64 bytes)
{
    if (g_atomic_int_get(&window->room) == G_MAXINT)
        return bytes;
    gint room = g_atomic_int_add(&window->room, -(gint)bytes);
    return MIN(bytes, MAX(room, LEAST_ROOM));
}

gboolean
kerf_window_is_full(const KerfAgent *agent)
{
    const GPtrArray *messages = kerf_history_messages(agent->history);
    KerfFill fill = kerf_window_fill(agent);
    return kerf_messages_after_compaction(messages) < messages->len &&
           fill.used >= agent->window->postponed &&
           fill.used * 100 >= fill.budget * KERF_COMPACT_PERCENT;
}

void
kerf_window_postpone(KerfWindow *window, gint64 tokens)
{
    window->postponed = tokens;
}
