#include "rpc/rpc.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>

enum { READ_SIZE = 64 << 10, NAME_SHOWN = 100 };

struct KerfRpc {
    const KerfRpcMethod *methods;
    gpointer data;
    int in, out;
    GString *line;       /* as much of it as has come */
    GHashTable *pending; /* a Pending for each request's id */
    guint serial;
    gboolean over, deaf; /* `deaf` once a write has failed */
    GError *fault;
};

typedef struct {
    KerfRpcAnswerFunc *answered;
    gpointer data;
} Pending;

KerfRpc *
kerf_rpc_new(const KerfRpcMethod *methods, gpointer data, GError **error)
{
    g_autoptr(KerfRpc) rpc = g_new(KerfRpc, 1);
    *rpc = (KerfRpc){ methods, data, .line = g_string_new(NULL),
                      .pending = g_hash_table_new_full(NULL, NULL, NULL, g_free) };
    rpc->in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    rpc->out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    g_auto(KerfFd) nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (rpc->in < 0 || rpc->out < 0 || nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 ||
        dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        kerf_fail_errno(error, "Cannot use standard input and output");
        return NULL;
    }
    return g_unix_set_fd_nonblocking(rpc->out, FALSE, error) ? g_steal_pointer(&rpc) : NULL;
}

void
kerf_rpc_free(KerfRpc *rpc)
{
    kerf_fd_close(rpc->in);
    kerf_fd_close(rpc->out);
    g_string_free(rpc->line, TRUE);
    g_hash_table_unref(rpc->pending);
    g_clear_error(&rpc->fault);
    g_free(rpc);
}

static void
send_message(KerfRpc *rpc, cJSON *message)
{
    kerf_json_set(message, "jsonrpc", kerf_json_string("2.0"));
    g_autofree char *line = kerf_json_print(message);
    cJSON_Delete(message);
    gsize length = strlen(line);
    line[length] = '\n';
    if (rpc->deaf || kerf_fd_write(rpc->out, line, length + 1))
        return;
    if (errno != EPIPE && rpc->fault == NULL)
        kerf_fail_errno(&rpc->fault, "Cannot write standard output");
    rpc->over = rpc->deaf = TRUE;
}

void
kerf_rpc_reply(KerfRpc *rpc, const cJSON *id, cJSON *result)
{
    send_message(rpc, kerf_json_object("id", kerf_json_copy(id), "result", result, NULL));
}

void
kerf_rpc_reply_error(KerfRpc *rpc, const cJSON *id, int code, cJSON *message, cJSON *details)
{
    cJSON *error =
        kerf_json_object("code", kerf_json_int(code), "message", message, "data", details, NULL);
    send_message(rpc, kerf_json_object("id", id != NULL ? kerf_json_copy(id) : cJSON_CreateNull(),
                                       "error", error, NULL));
}

void
kerf_rpc_fail(KerfRpc *rpc, const cJSON *id, int code, const char *message)
{
    kerf_rpc_reply_error(rpc, id, code, kerf_json_string(message), NULL);
}

void
kerf_rpc_notify(KerfRpc *rpc, const char *method, cJSON *params)
{
    send_message(rpc, kerf_json_object("method", kerf_json_string(method), "params", params, NULL));
}

guint
kerf_rpc_request(KerfRpc *rpc, const char *method, cJSON *params, KerfRpcAnswerFunc *answered,
                 gpointer data)
{
    guint id = ++rpc->serial;
    g_hash_table_insert(rpc->pending, GUINT_TO_POINTER(id),
                        g_memdup2(&(Pending){ answered, data }, sizeof(Pending)));
    send_message(rpc, kerf_json_object("id", kerf_json_int(id), "method", kerf_json_string(method),
                                       "params", params, NULL));
    return id;
}

void
kerf_rpc_withdraw(KerfRpc *rpc, guint id, const char *method)
{
    if (g_hash_table_remove(rpc->pending, GUINT_TO_POINTER(id)))
        kerf_rpc_notify(rpc, method, kerf_json_object("requestId", kerf_json_int(id), NULL));
}

static void
take_answer(KerfRpc *rpc, const cJSON *message)
{
    gint64 id = kerf_json_get_int(message, "id", 0);
    g_autofree Pending *pending = NULL;
    if (id > 0 && id <= rpc->serial &&
        g_hash_table_steal_extended(rpc->pending, GUINT_TO_POINTER(id), NULL, (gpointer *)&pending))
        pending->answered(kerf_json_get(message, "result"), pending->data);
}

static void
call_method(KerfRpc *rpc, const cJSON *id, const char *name, const cJSON *params)
{
    const KerfRpcMethod *method = rpc->methods;
    while (method->name != NULL &&
           (!g_str_equal(method->name, name) || method->is_notification != (id == NULL)))
        method++;
    if (method->name != NULL && (params == NULL || cJSON_IsObject(params))) {
        method->run(id, params, rpc->data);
    } else if (id != NULL && method->name != NULL) {
        kerf_rpc_fail(rpc, id, KERF_RPC_INVALID_PARAMS, "\"params\" must be an object.");
    } else if (id != NULL) {
        g_autofree char *shown = kerf_text_headline(name, NAME_SHOWN);
        kerf_rpc_reply_error(rpc, id, KERF_RPC_NO_METHOD,
                             kerf_json_printf("There is no method \"%s\".", shown), NULL);
    }
}

static void
take_message(KerfRpc *rpc, const cJSON *message)
{
    const cJSON *id = kerf_json_get(message, "id"), *params = kerf_json_get(message, "params");
    const char *method = kerf_json_get_string(message, "method", NULL);
    gboolean has_id = cJSON_IsString(id) || cJSON_IsNumber(id);
    if (method == NULL && (kerf_json_get(message, "result") || kerf_json_get(message, "error")))
        take_answer(rpc, message);
    else if (method == NULL || (id != NULL && !has_id) ||
             !g_str_equal(kerf_json_get_string(message, "jsonrpc", ""), "2.0"))
        kerf_rpc_fail(rpc, has_id ? id : NULL, KERF_RPC_INVALID_REQUEST,
                      "A message must be one object, with \"jsonrpc\": \"2.0\", a \"method\", and "
                      "a string or a number as any \"id\".");
    else
        call_method(rpc, id, method, cJSON_IsNull(params) ? NULL : params);
}

static void
end_line(KerfRpc *rpc)
{
    /* A new buffer, so that one long line is not kept for good. */
    g_autoptr(GString) line = rpc->line;
    rpc->line = g_string_new(NULL);
    gsize start = kerf_text_bom_length(line->str, line->len);
    if (start + strspn(line->str + start, " \t\r") == line->len)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) message =
        kerf_json_parse(line->str + start, (gssize)(line->len - start), &error);
    if (message != NULL)
        take_message(rpc, message);
    else
        kerf_rpc_reply_error(rpc, NULL, KERF_RPC_PARSE_ERROR,
                             kerf_json_printf("The line is %s.", error->message), NULL);
}

static void
take_bytes(KerfRpc *rpc, const char *bytes, const char *end)
{
    while (bytes < end && !rpc->over) {
        const char *newline = memchr(bytes, '\n', end - bytes);
        g_string_append_len(rpc->line, bytes, (newline != NULL ? newline : end) - bytes);
        bytes = newline != NULL ? newline + 1 : end;
        if (rpc->line->len > (gsize)KERF_RPC_LINE_MB << 20) {
            kerf_fail(&rpc->fault, KERF_ERROR_TOO_LARGE, "A message is over %d MB.",
                      KERF_RPC_LINE_MB);
            kerf_rpc_fail(rpc, NULL, KERF_RPC_INVALID_REQUEST, rpc->fault->message);
            rpc->over = TRUE;
        } else if (newline != NULL) {
            end_line(rpc);
        }
    }
}

static gboolean
on_input(int fd, GIOCondition condition G_GNUC_UNUSED, gpointer data)
{
    KerfRpc *rpc = data;
    char bytes[READ_SIZE];
    gssize count = read(fd, bytes, sizeof bytes);
    if (count > 0) {
        take_bytes(rpc, bytes, bytes + count);
    } else if (count == 0 || errno == ECONNRESET) {
        end_line(rpc);
        rpc->over = TRUE;
    } else if (errno != EINTR && errno != EAGAIN) {
        if (rpc->fault == NULL)
            kerf_fail_errno(&rpc->fault, "Cannot read standard input");
        rpc->over = TRUE;
    }
    return G_SOURCE_CONTINUE;
}

static gboolean
on_signal(gpointer data)
{
    KerfRpc *rpc = data;
    if (!rpc->over)
        kerf_fail(&rpc->fault, KERF_ERROR_CANCELLED, "Interrupted.");
    rpc->over = TRUE;
    return G_SOURCE_CONTINUE;
}

gboolean
kerf_rpc_run(KerfRpc *rpc, GError **error)
{
    const guint sources[] = { g_unix_fd_add(rpc->in, G_IO_IN | G_IO_HUP | G_IO_ERR, on_input, rpc),
                              g_unix_signal_add(SIGINT, on_signal, rpc),
                              g_unix_signal_add(SIGTERM, on_signal, rpc),
                              g_unix_signal_add(SIGHUP, on_signal, rpc) };
    while (!rpc->over)
        g_main_context_iteration(NULL, TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    /* A peer that has left may never read again. */
    rpc->deaf = TRUE;
    if (rpc->fault == NULL)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&rpc->fault));
    return FALSE;
}
