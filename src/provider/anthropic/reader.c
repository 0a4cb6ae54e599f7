#include "provider/anthropic/reader.h"

#include "provider/pieces.h"

#include <string.h>

typedef struct {
    cJSON *start;
    GString *text; /* or thinking */
    GString *signature;
    KerfReplyCall *call;
} Block;

typedef struct {
    KerfReply *reply;
    GPtrArray *blocks;
    GHashTable *by_index;
    gboolean has_thinking;
    gint64 uncached; /* The counts come in two events, and each may lack any of them. */
    KerfUsage usage;
} Reader;

static void
free_block(gpointer data)
{
    Block *block = data;
    cJSON_Delete(block->start);
    g_string_free(block->text, TRUE);
    g_string_free(block->signature, TRUE);
    g_free(block);
}

gpointer
kerf_anthropic_open_reader(KerfReply *reply)
{
    Reader *reader = g_new0(Reader, 1);
    reader->reply = reply;
    reader->blocks = g_ptr_array_new_with_free_func(free_block);
    reader->by_index = g_hash_table_new(NULL, NULL);
    return reader;
}

/* A block's start and its deltas have the same members. */
static void
extend(KerfReply *reply, Block *block, const cJSON *delta)
{
    const char *text = kerf_json_get_string(delta, "text", "");
    const char *thinking = kerf_json_get_string(delta, "thinking", "");
    if (block != NULL && block->text->len == 0 && *thinking != '\0')
        kerf_reply_break(reply, reply->thinking);
    kerf_reply_append(reply, reply->text, text);
    kerf_reply_append(reply, reply->thinking, thinking);
    if (block == NULL)
        return;
    g_string_append(g_string_append(block->text, text), thinking);
    kerf_reply_append(reply, block->signature, kerf_json_get_string(delta, "signature", ""));
    if (block->call != NULL) {
        kerf_reply_append(reply, block->call->arguments,
                          kerf_json_get_string(delta, "partial_json", ""));
    }
}

static Block *
start_block(Reader *reader, const cJSON *start)
{
    KerfReply *reply = reader->reply;
    Block *block = g_new0(Block, 1);
    *block = (Block){ kerf_json_copy(start), g_string_new(NULL), g_string_new(NULL), NULL };
    g_ptr_array_add(reader->blocks, block);
    g_autofree char *printed = kerf_json_print(start);
    reply->size += sizeof(Block) + sizeof(cJSON) + strlen(printed);

    const char *type = kerf_json_get_string(start, "type", "");
    reader->has_thinking |= g_str_has_suffix(type, "thinking");
    if (strcmp(type, "tool_use") == 0) {
        block->call = kerf_reply_start_call(reply, kerf_json_get_string(start, "id", NULL),
                                            kerf_json_get_string(start, "name", ""));
    }
    extend(reply, block, start);
    return block;
}

static void
stop_block(KerfReply *reply, const Block *block)
{
    if (block != NULL && block->call != NULL && !block->call->whole)
        kerf_reply_end_call(reply, block->call, kerf_json_get(block->start, "input"));
}

static void
read_usage(Reader *reader, const cJSON *given)
{
    if (!cJSON_IsObject(given))
        return;
    KerfUsage *usage = &reader->usage;
    reader->uncached = kerf_json_get_int(given, "input_tokens", reader->uncached);
    usage->output = kerf_json_get_int(given, "output_tokens", usage->output);
    usage->cache_read = kerf_json_get_int(given, "cache_read_input_tokens", usage->cache_read);
    usage->cache_write =
        kerf_json_get_int(given, "cache_creation_input_tokens", usage->cache_write);
    usage->input = reader->uncached + usage->cache_read + usage->cache_write;
    kerf_reply_set_usage(reader->reply, *usage, given);
}

static void
read_stop(KerfReply *reply, const char *reason)
{
    if (strcmp(reason, "max_tokens") == 0)
        reply->stop = "length";
    else if (strcmp(reason, "refusal") == 0)
        reply->stop = "refusal";
    else if (strcmp(reason, "model_context_window_exceeded") == 0 ||
             strcmp(reason, "schema_enforcement_failed") == 0)
        reply->error = kerf_json_string(reason);
    else if (*reason != '\0')
        reply->stop = "end";
}

void
kerf_anthropic_read_event(gpointer data, const cJSON *event)
{
    Reader *reader = data;
    KerfReply *reply = reader->reply;
    gpointer index = GINT_TO_POINTER(kerf_json_get_int(event, "index", 0));
    const cJSON *delta = kerf_json_get(event, "delta");
    const cJSON *start = kerf_json_get(event, "content_block");
    if (kerf_json_has_type(event, "content_block_delta")) {
        extend(reply, g_hash_table_lookup(reader->by_index, index), delta);
    } else if (kerf_json_has_type(event, "content_block_start") && start != NULL) {
        g_hash_table_insert(reader->by_index, index, start_block(reader, start));
    } else if (kerf_json_has_type(event, "content_block_stop")) {
        stop_block(reply, g_hash_table_lookup(reader->by_index, index));
    } else if (kerf_json_has_type(event, "message_start")) {
        read_usage(reader, kerf_json_get(kerf_json_get(event, "message"), "usage"));
    } else if (kerf_json_has_type(event, "message_delta")) {
        read_usage(reader, kerf_json_get(event, "usage"));
        read_stop(reply, kerf_json_get_string(delta, "stop_reason", ""));
    } else if (kerf_json_has_type(event, "message_stop")) {
        reply->ended = TRUE;
    }
}

gboolean
kerf_anthropic_read_unstreamed(gpointer data, const cJSON *body)
{
    Reader *reader = data;
    if (!kerf_json_has_type(body, "message"))
        return FALSE;
    KERF_JSON_FOREACH(block, kerf_json_get(body, "content")) {
        if (!kerf_reply_is_too_large(reader->reply))
            stop_block(reader->reply, start_block(reader, block));
    }
    read_usage(reader, kerf_json_get(body, "usage"));
    read_stop(reader->reply, kerf_json_get_string(body, "stop_reason", "end_turn"));
    return TRUE;
}

/* A signed block goes back even if it has no text. A blank text block would be refused. */
static void
keep_block(KerfReply *reply, const Block *block)
{
    const char *text = block->text->str;
    if (block->call != NULL) {
        kerf_pieces_add_call(reply, cJSON_CreateObject());
    } else if (kerf_json_has_type(block->start, "redacted_thinking")) {
        kerf_pieces_add(reply, kerf_json_pick(block->start, "type", "data", NULL));
    } else if (kerf_json_has_type(block->start, "thinking")) {
        kerf_pieces_add(reply,
                        kerf_json_typed("thinking", "thinking", kerf_json_string(text), "signature",
                                        kerf_json_string(block->signature->str), NULL));
    } else if (text[strspn(text, " \t\r\n")] != '\0') {
        kerf_pieces_add(reply, kerf_json_typed("text", "text", kerf_json_string(text), NULL));
    }
}

void
kerf_anthropic_close_reader(gpointer data)
{
    Reader *reader = data;
    for (guint i = 0; reader->has_thinking && i < reader->blocks->len; i++)
        keep_block(reader->reply, reader->blocks->pdata[i]);
    g_hash_table_unref(reader->by_index);
    g_ptr_array_unref(reader->blocks);
    g_free(reader);
}
