#include "provider/repair.h"

#include "provider/call_id.h"
#include "provider/compose.h"

#include <string.h>

#define INTERRUPTED                                                                                \
    "The call was interrupted and has no result. It may have run in part, or not at all."
#define NOTE "[Note from kerf, not from the user] "
#define UNSEEN "\n[An image was left out, since this model cannot see images.]"

enum { MAX_NAME_LENGTH = 64 };

typedef struct {
    const GPtrArray *history;
    const char *origin;
    GHashTable *ids;
    cJSON *records;
    gboolean multimodal;
} Repair;

/* Borrows a string member. NULL if it is missing or blank. */
static cJSON *
borrow_text(const cJSON *record, const char *key)
{
    const char *text = kerf_json_get_string(record, key, "");
    return text[strspn(text, " \t\r\n")] != '\0' ? cJSON_CreateStringReference(text) : NULL;
}

static cJSON *
portable_name(const char *written)
{
    g_autofree char *name = g_strndup(*written != '\0' ? written : "unnamed", MAX_NAME_LENGTH);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    if (!g_ascii_isalpha(name[0]))
        name[0] = '_';
    return kerf_json_string(name);
}

static cJSON *
valid_arguments(const char *written)
{
    g_autoptr(cJSON) value = kerf_json_parse(written, -1, NULL);
    if (!cJSON_IsObject(value))
        return kerf_json_string("{}");
    /* cJSON reads some things that servers refuse, such as a raw newline in a string. So the
     * model's own spelling is kept only if it differs from cJSON's in nothing but spacing. */
    g_autofree char *printed = kerf_json_print(value);
    g_autofree char *squeezed = g_strdup(written);
    cJSON_Minify(squeezed);
    return kerf_json_string(strcmp(squeezed, printed) == 0 ? written : printed);
}

/* The results that follow the reply at `position`, by call id. A note may stand between them. */
static GHashTable *
find_results(const GPtrArray *history, guint position)
{
    GHashTable *results = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = position + 1; i < history->len; i++) {
        cJSON *record = history->pdata[i];
        if (kerf_json_has_type(record, "user") || kerf_json_has_type(record, "assistant"))
            break;
        const char *id = kerf_json_get_string(record, "call_id", "");
        if (kerf_json_has_type(record, "tool_result") && !g_hash_table_contains(results, id))
            g_hash_table_insert(results, (gpointer)id, record);
    }
    return results;
}

/* Adds and takes `record`, with the images of `stored`. */
static void
add_with_images(Repair *repair, cJSON *record, const cJSON *stored)
{
    g_autoptr(cJSON) images = cJSON_CreateArray();
    KERF_JSON_FOREACH(image, kerf_json_get(stored, "images")) {
        if (*kerf_json_get_string(image, "mime", "") != '\0' &&
            *kerf_json_get_string(image, "base64", "") != '\0') {
            cJSON_AddItemToArray(
                images, kerf_json_object("mime", kerf_compose_borrow(image, "mime"), "base64",
                                         kerf_compose_borrow(image, "base64"), NULL));
        }
    }
    cJSON_AddItemToArray(repair->records, record);
    if (kerf_json_first(images) == NULL)
        return;
    if (repair->multimodal) {
        kerf_json_set(record, "images", g_steal_pointer(&images));
        return;
    }
    g_autoptr(GString) text = g_string_new(kerf_json_get_string(record, "text", ""));
    KERF_JSON_FOREACH(image, images)
        g_string_append(text, UNSEEN);
    kerf_json_set(record, "text", kerf_json_string(text->str));
}

static void
add_result(Repair *repair, const char *id, const cJSON *result)
{
    cJSON *text = borrow_text(result, "text");
    if (text == NULL)
        text = kerf_json_string(result != NULL ? "(no output)" : INTERRUPTED);
    gboolean failed = result == NULL || kerf_json_get_bool(result, "error", FALSE);
    add_with_images(repair,
                    kerf_json_typed("tool_result", "call_id", kerf_json_string(id), "text", text,
                                    "error", kerf_json_bool(failed), NULL),
                    result);
}

/* Adds the results of the reply at `position`, and returns its calls. */
static cJSON *
add_calls(Repair *repair, guint position, gboolean is_own)
{
    g_autoptr(GHashTable) results = find_results(repair->history, position);
    cJSON *calls = cJSON_CreateArray();
    KERF_JSON_FOREACH(stored, kerf_json_get(repair->history->pdata[position], "calls")) {
        const char *stored_id = kerf_json_get_string(stored, "id", "");
        const char *id = kerf_call_ids_claim(repair->ids, is_own ? stored_id : NULL);
        cJSON *call =
            kerf_json_object("id", kerf_json_string(id), "name",
                             portable_name(kerf_json_get_string(stored, "name", "")), "arguments",
                             valid_arguments(kerf_json_get_string(stored, "arguments", "")), NULL);
        if (is_own)
            kerf_json_set(call, "opaque", kerf_json_copy(kerf_json_get(stored, "opaque")));
        cJSON_AddItemToArray(calls, call);
        add_result(repair, id, g_hash_table_lookup(results, stored_id));
        g_hash_table_remove(results, stored_id);
    }
    return calls;
}

static void
add_reply(Repair *repair, guint position)
{
    const cJSON *stored = repair->history->pdata[position];
    cJSON *text = borrow_text(stored, "text");
    gboolean has_calls = kerf_json_first(kerf_json_get(stored, "calls")) != NULL;
    if (text == NULL && !has_calls)
        return;

    cJSON *reply = kerf_json_typed("assistant", "text", text, NULL);
    cJSON_AddItemToArray(repair->records, reply);
    gboolean is_own = strcmp(kerf_json_get_string(stored, "origin", ""), repair->origin) == 0;
    if (is_own) {
        kerf_json_set(reply, "thinking", kerf_json_copy(kerf_json_get(stored, "thinking")));
        kerf_json_set(reply, "opaque", kerf_json_copy(kerf_json_get(stored, "opaque")));
    }
    if (has_calls)
        kerf_json_set(reply, "calls", add_calls(repair, position, is_own));
}

static void
add_prompt(Repair *repair, const cJSON *stored)
{
    g_autoptr(cJSON) text = borrow_text(stored, "text");
    if (text == NULL && kerf_json_first(kerf_json_get(stored, "images")) == NULL)
        return;
    if (text == NULL)
        text = kerf_json_string("(image)");
    cJSON *sent = kerf_json_has_type(stored, "note")
                      ? kerf_json_printf(NOTE "%s", text->valuestring)
                      : g_steal_pointer(&text);
    add_with_images(repair, kerf_json_typed("user", "text", sent, NULL), stored);
}

cJSON *
kerf_repair_history(const GPtrArray *history, const char *origin, gboolean multimodal)
{
    g_autoptr(GHashTable) ids = kerf_call_ids_new();
    Repair repair = { history, origin, ids, cJSON_CreateArray(), multimodal };
    for (guint i = 0; i < history->len; i++) {
        const cJSON *record = history->pdata[i];
        if (kerf_json_has_type(record, "assistant"))
            add_reply(&repair, i);
        else if (kerf_json_has_type(record, "user") || kerf_json_has_type(record, "note"))
            add_prompt(&repair, record);
    }
    return repair.records;
}

void
kerf_repair_move_images(cJSON *records)
{
    g_autoptr(cJSON) unmoved = cJSON_CreateArray();
    unmoved->child = g_steal_pointer(&records->child);
    g_autoptr(cJSON) images = cJSON_CreateArray();
    for (cJSON *record; (record = cJSON_DetachItemFromArray(unmoved, 0)) != NULL;) {
        cJSON_AddItemToArray(records, record);
        if (!kerf_json_has_type(record, "tool_result"))
            continue;
        g_autoptr(cJSON) own = kerf_json_steal(record, "images");
        while (kerf_json_first(own) != NULL)
            cJSON_AddItemToArray(images, cJSON_DetachItemFromArray(own, 0));
        if (images->child == NULL || kerf_json_has_type(unmoved->child, "tool_result"))
            continue;
        cJSON *text = kerf_json_string(NOTE "These are the images of the results above, in order.");
        cJSON_AddItemToArray(records,
                             kerf_json_typed("user", "text", text, "images", images, NULL));
        images = cJSON_CreateArray();
    }
}
