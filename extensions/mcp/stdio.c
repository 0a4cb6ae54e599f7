/* stdio.c: the transport to a program that reads and writes a message on each line. */
#include "base/cleaner.h"
#include "base/clipping.h"
#include "base/error.h"
#include "transport.h"

enum { LOG_BYTES = 2000, MOST_NOISE_MB = 8 };

typedef struct {
    KerfCall *call;
    const McpOutgoing *opening;
    KerfSse *lines;
    KerfCleaner *cleaner;
    GString *log;
    gsize noise; /* bytes of output since the last message, and before the current line */
    GError *error;
} Reader;

static void
take_line(const char *name G_GNUC_UNUSED, const char *line, gsize length, gpointer data)
{
    Reader *reader = data;
    gboolean understood = mcp_link_receive(reader->opening->link, reader->call, 0, line, length);
    reader->noise = understood ? 0 : reader->noise + length + 1;
}

static void
take_log(Reader *reader, const char *bytes, gsize length)
{
    McpLink *link = reader->opening->link;
    kerf_cleaner_feed(reader->cleaner, bytes, length, reader->log);
    g_string_erase(reader->log, 0,
                   kerf_clipping_tail_of(reader->log, LOG_BYTES) - reader->log->str);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    kerf_cleaner_peek(reader->cleaner, g_string_assign(link->log, reader->log->str));
}

static int
take_output(int channel, const char *bytes, size_t length, void *data)
{
    Reader *reader = data;
    if (channel == KERF_CHANNEL_START)
        mcp_link_settle(reader->opening->link, reader->opening->id, cJSON_CreateObject(), NULL);
    else if (channel == KERF_CHANNEL_ERR)
        take_log(reader, bytes, length);
    else if (!kerf_sse_feed(reader->lines, bytes, length))
        return mcp_fail_too_large(&reader->error);
    return reader->noise <= (gsize)MOST_NOISE_MB << 20 ||
           kerf_fail(&reader->error, KERF_ERROR_TOO_LARGE,
                     "It wrote over %d MB that is not JSON-RPC.", MOST_NOISE_MB);
}

static gboolean
run_program(KerfCall *call, const McpOutgoing *opening, GError **error)
{
    /* The process of an earlier link may still be ending. */
    g_autofree char *name = g_strdup_printf("%p", (void *)opening->link);
    mcp_link_set_handle(opening->link, name);
    cJSON *params =
        kerf_json_pick(opening->link->owner->setup->members, "argv", "env", "cwd", NULL);
    kerf_json_set(params, "name", kerf_json_string(name));
    kerf_json_set(params, "outside_sandbox", kerf_json_bool(TRUE));
    kerf_json_set(params, "local", kerf_json_bool(opening->link->owner->setup->apart));

    g_autoptr(KerfCleaner) cleaner = kerf_cleaner_new();
    g_autoptr(GString) log = g_string_new(NULL);
    Reader reader = { call, opening, .cleaner = cleaner, .log = log };
    g_autoptr(KerfSse) lines = reader.lines = kerf_sse_new(MCP_LARGEST, take_line, &reader);
    kerf_sse_take_lines(lines);
    g_autoptr(cJSON) end =
        kerf_call_stream(call, "server.run", params, take_output, &reader, error);
    if (end != NULL && reader.error == NULL) {
        kerf_sse_finish(lines);
        g_set_error(error, MCP_ERROR, MCP_ERROR_ENDED, "It exited with code %d.",
                    (int)kerf_json_get_int(end, "exit_code", 0));
    } else if (end != NULL) {
        g_propagate_error(error, g_steal_pointer(&reader.error));
    }
    g_clear_error(&reader.error);
    return FALSE;
}

static gboolean
send_line(KerfCall *call, const McpOutgoing *message, GError **error)
{
    g_autoptr(GError) fault = NULL;
    cJSON_Delete(
        kerf_call_request(call, "server.send",
                          kerf_json_object("name", kerf_json_string(mcp_link_handle(message->link)),
                                           "text", kerf_json_printf("%s\n", message->body), NULL),
                          &fault));
    /* If it has ended, its reader is about to say how. */
    return fault == NULL || fault->code == KERF_ERROR_NOT_FOUND ||
           kerf_fail(error, fault->code, "%s", fault->message);
}

const McpTransport mcp_stdio = { "stdio", .read = run_program, .send = send_line };
