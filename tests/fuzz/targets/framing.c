/* framing.c: JSON-RPC from a server, in LSP's frames and in MCP's lines. However it is split the
 * messages are the same, and what was framed comes out as it went in. */
#include "base/fd.h"
#include "base/sse.h"
#include "base/text.h"
#include "fuzz.h"
#include "lsp/frame.h"
#include "mcp/exchange.h"

enum { LARGEST_LINE = 1 << 20 };

static void
log_message(const char *body, gsize length, gpointer log)
{
    g_string_append_printf(log, "%zu:", length);
    g_string_append_len(log, body, length);
}

static void
take_message(const char *body, gsize length, gpointer log)
{
    log_message(body, length, log);
    g_autofree char *exact = g_memdup2(body, length);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) message = kerf_json_parse(exact, length, &error);
    g_assert_true((message == NULL) != (error == NULL));
    if (message != NULL)
        fuzz_assert_json(message);
}

static void
take_line(G_GNUC_UNUSED const char *name, const char *line, gsize length, gpointer log)
{
    take_message(line, length, log);
}

static GString *
read_frames(FuzzInput input, gboolean split)
{
    GString *log = g_string_new(NULL);
    g_autoptr(GString) pending = g_string_new(NULL);
    LspFramer framer = { pending, .take = take_message, .data = log };
    g_auto(FuzzPieces) pieces = fuzz_pieces(input, split);
    while (fuzz_pieces_next(&pieces)) {
        if (!lsp_framer_feed(&framer, pieces.bytes, pieces.length))
            return g_string_append(log, "too large");
    }
    return log;
}

static void
check_round_trip(FuzzInput input)
{
    g_autoptr(GString) framed = g_string_new("A banner\n");
    GString *expected = g_string_new(NULL);
    for (FuzzInput body; (body = fuzz_take_field(&input)).length > 0;) {
        g_string_append_printf(framed, "Content-Length: %zu\r\nX: y\r\n\r\n", body.length);
        g_string_append_len(framed, body.bytes, body.length);
        log_message(body.bytes, body.length, expected);
    }
    fuzz_assert_same(expected, read_frames((FuzzInput){ framed->str, framed->len }, TRUE));
}

static GString *
read_lines(FuzzInput input)
{
    GString *log = g_string_new(NULL);
    g_autoptr(KerfSse) lines = kerf_sse_new(LARGEST_LINE, take_line, log);
    kerf_sse_take_lines(lines);
    g_auto(FuzzPieces) pieces = fuzz_pieces(input, TRUE);
    while (fuzz_pieces_next(&pieces))
        g_assert_true(kerf_sse_feed(lines, pieces.bytes, pieces.length));
    kerf_sse_finish(lines);
    return log;
}

static GString *
expected_lines(FuzzInput input)
{
    GString *log = g_string_new(NULL);
    gsize start = kerf_text_bom_length(input.bytes, input.length);
    for (gsize at = start; at <= input.length; at++) {
        if (at < input.length && input.bytes[at] != '\n' && input.bytes[at] != '\r')
            continue;
        if (at > start)
            log_message(input.bytes + start, at - start, log);
        start = at + 1;
    }
    return log;
}

/* It is passed for the KerfCall, which only the two functions below look into. */
typedef struct {
    FuzzInput output;
    gboolean split;
    GString *heard;
} Server;

/* The linker puts these in the place of kerf_call_stream and kerf_call_request. */
cJSON *run_server(Server *server, const char *service, cJSON *params, KerfSink sink, gpointer data,
                  GError **error) __asm__("__wrap_kerf_call_stream");
cJSON *hear_request(Server *server, const char *service, cJSON *params,
                    GError **error) __asm__("__wrap_kerf_call_request");

cJSON *
run_server(Server *server, G_GNUC_UNUSED const char *service, cJSON *params, KerfSink sink,
           gpointer data, G_GNUC_UNUSED GError **error)
{
    g_auto(FuzzPieces) pieces = fuzz_pieces(server->output, server->split);
    while (fuzz_pieces_next(&pieces))
        g_assert_true(sink(KERF_CHANNEL_OUT, pieces.bytes, pieces.length, data));
    g_assert_true(sink(KERF_CHANNEL_ERR, server->output.bytes, server->output.length, data));
    cJSON_Delete(params);
    return cJSON_CreateObject();
}

cJSON *
hear_request(Server *server, const char *service, cJSON *params, G_GNUC_UNUSED GError **error)
{
    if (g_str_equal(service, "server.send")) {
        const char *line = kerf_json_get_string(params, "text", "");
        g_assert_cmpstr(strpbrk(line, "\r\n"), ==, "\n");
        g_string_append(server->heard, line);
    }
    cJSON_Delete(params);
    return cJSON_CreateObject();
}

static void
hear_change(KerfCall *call, G_GNUC_UNUSED gpointer data)
{
    g_string_append(((Server *)call)->heard, "changed\n");
}

/* What kerf answers, and the reply to the request that it has open. */
static GString *
converse(FuzzInput input, gboolean split)
{
    Server server = { input, split, g_string_new(NULL) };
    McpOwner owner = { &(McpSetup){ .name = "server" }, .lists_changed = hear_change };
    g_autoptr(McpLink) link = mcp_link_new(&owner, &mcp_stdio);
    McpExchange exchange;
    mcp_exchange_begin(&exchange, link, FALSE);
    g_autoptr(GError) error = NULL;
    mcp_stdio.read((KerfCall *)&server, &(McpOutgoing){ .link = link }, &error);
    g_assert_error(error, MCP_ERROR, MCP_ERROR_ENDED);
    fuzz_assert_printable(link->log->str, "\n\t");

    g_autoptr(cJSON) reply = exchange.reply != NULL ? exchange.reply : cJSON_CreateNull();
    g_autofree char *printed = kerf_json_print(reply);
    kerf_fd_close(exchange.news);
    return g_string_append(server.heard, printed);
}

void
fuzz_one(FuzzInput input)
{
    guint choice = fuzz_take_choice(&input, 4);
    if (choice == 0)
        fuzz_assert_same(read_frames(input, FALSE), read_frames(input, TRUE));
    else if (choice == 1)
        check_round_trip(input);
    else if (choice == 2)
        fuzz_assert_same(expected_lines(input), read_lines(input));
    else
        fuzz_assert_same(converse(input, FALSE), converse(input, TRUE));
}
