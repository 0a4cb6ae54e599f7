#include "mcp_server/calls.h"

#include "rpc/asking.h"

#define QUESTION_KEY "approval"
#define NOT_ASKED                                                                                  \
    "This client cannot put a question to its user. To allow more, start kerf mcp-server with "    \
    "--auto, or with --allow RULE."

enum { MOST_READERS = 16, MOST_CALLS = 256, RETRY_SECONDS = 300 };

typedef struct {
    char *id;        /* in the session */
    cJSON *wanted;   /* {name, arguments?} */
    cJSON *request;  /* the id that awaits the result; NULL if none does */
    cJSON *progress; /* that request's token, or NULL */
    gint64 steps;
    gboolean only_reads, modern, may_ask, started, cancelled, went_unasked;
    cJSON *result; /* its tool_result */
    gboolean ended;
    char *state;    /* what a retry must bring, while one is awaited */
    guint patience; /* the timer for that */
    McpCalls *owner;
} Call;

struct McpCalls {
    KerfRpc *rpc;
    KerfConduit *conduit;
    GPtrArray *all; /* oldest first */
    guint64 serial;

    /* The session asks one thing at a time. */
    cJSON *approval;
    gboolean put; /* it has gone to the client */
    guint elicitation;
};

cJSON *
mcp_server_info(void)
{
    return kerf_json_object("name", kerf_json_string("kerf"), "version",
                            kerf_json_string(KERF_VERSION), NULL);
}

void
mcp_reply(KerfRpc *rpc, const cJSON *id, gboolean modern, cJSON *result)
{
    if (modern && kerf_json_get(result, "resultType") == NULL)
        kerf_json_set(result, "resultType", kerf_json_string("complete"));
    if (modern)
        kerf_json_set(
            result, "_meta",
            kerf_json_object("io.modelcontextprotocol/serverInfo", mcp_server_info(), NULL));
    kerf_rpc_reply(rpc, id, result);
}

/* Nobody awaits its result, for now. */
static void
detach(Call *call)
{
    g_clear_pointer(&call->request, cJSON_Delete);
    g_clear_pointer(&call->progress, cJSON_Delete);
    g_clear_pointer(&call->state, g_free);
    g_clear_handle_id(&call->patience, g_source_remove);
}

static void
attach(Call *call, const McpRequest *request)
{
    detach(call);
    const cJSON *token = kerf_json_get(kerf_json_get(request->params, "_meta"), "progressToken");
    call->request = kerf_json_copy(request->id);
    call->progress = cJSON_IsString(token) || cJSON_IsNumber(token) ? kerf_json_copy(token) : NULL;
    call->modern = request->modern;
    call->may_ask = request->may_ask;
}

static void
call_free(gpointer data)
{
    Call *call = data;
    detach(call);
    cJSON_Delete(call->wanted);
    cJSON_Delete(call->result);
    g_free(call->id);
    g_free(call);
}

McpCalls *
mcp_calls_new(KerfRpc *rpc, KerfConduit *conduit)
{
    McpCalls *calls = g_new(McpCalls, 1);
    *calls = (McpCalls){ rpc, conduit, .all = g_ptr_array_new_with_free_func(call_free) };
    return calls;
}

static void
close_question(McpCalls *calls)
{
    kerf_rpc_withdraw(calls->rpc, calls->elicitation, "notifications/cancelled");
    g_clear_pointer(&calls->approval, cJSON_Delete);
    calls->put = FALSE;
}

void
mcp_calls_free(McpCalls *calls, const char *problem)
{
    close_question(calls);
    for (guint i = 0; i < calls->all->len; i++) {
        const Call *call = calls->all->pdata[i];
        if (call->request != NULL)
            kerf_rpc_fail(calls->rpc, call->request, KERF_RPC_FAILED, problem);
    }
    g_ptr_array_unref(calls->all);
    g_free(calls);
}

static Call *
find(const McpCalls *calls, const char *id)
{
    for (guint i = 0; i < calls->all->len; i++) {
        if (g_str_equal(((Call *)calls->all->pdata[i])->id, id))
            return calls->all->pdata[i];
    }
    return NULL;
}

static Call *
asker(const McpCalls *calls)
{
    return find(calls, kerf_json_get_string(calls->approval, "call_id", ""));
}

/* The session is given one turn at a time, since an abort would drop those that wait there. */
static void
start_waiting(McpCalls *calls)
{
    guint readers = 0, others = 0;
    for (guint i = 0; i < calls->all->len; i++) {
        Call *call = calls->all->pdata[i];
        gboolean has_place =
            call->ended || (call->only_reads ? ++readers <= MOST_READERS : ++others == 1);
        if (call->started || !has_place)
            continue;
        call->started = TRUE;
        cJSON *command = kerf_json_copy(call->wanted);
        kerf_json_set(command, "type",
                      kerf_json_string(call->only_reads ? "lend_reader" : "lend_tool"));
        kerf_json_set(command, "id", kerf_json_string(call->id));
        kerf_json_set(command, "call_id", kerf_json_string(call->id));
        kerf_conduit_send(calls->conduit, command);
    }
}

static void
add_text(cJSON *content, const char *text)
{
    cJSON_AddItemToArray(content, kerf_json_typed("text", "text", kerf_json_string(text), NULL));
}

static cJSON *
result_of(const Call *call)
{
    cJSON *content = cJSON_CreateArray();
    add_text(content, kerf_json_get_string(call->result, "text", "It was stopped before it ran."));
    KERF_JSON_FOREACH(image, kerf_json_get(call->result, "images"))
        cJSON_AddItemToArray(content,
                             kerf_json_typed("image", "data", kerf_json_steal(image, "base64"),
                                             "mimeType", kerf_json_steal(image, "mime"), NULL));
    if (call->went_unasked)
        add_text(content, NOT_ASKED);
    return kerf_json_object("content", content, "isError",
                            kerf_json_bool(kerf_json_get_bool(call->result, "error", TRUE)), NULL);
}

/* One that has ended while its question was out keeps its result for the retry. */
static void
conclude(McpCalls *calls, Call *call)
{
    if (call->ended && call->request != NULL)
        mcp_reply(calls->rpc, call->request, call->modern, result_of(call));
    if ((call->ended && call->state == NULL) || (call->cancelled && !call->started))
        g_ptr_array_remove(calls->all, call);
    start_waiting(calls);
}

static void
cancel(McpCalls *calls, Call *call)
{
    detach(call);
    call->cancelled = TRUE;
    if (call->started && !call->ended)
        kerf_conduit_send(calls->conduit,
                          kerf_json_typed("abort", "query",
                                          call->only_reads ? kerf_json_string(call->id) : NULL,
                                          NULL));
    conclude(calls, call);
}

void
mcp_calls_cancel(McpCalls *calls, const cJSON *id)
{
    for (guint i = 0; i < calls->all->len; i++) {
        if (cJSON_Compare(((Call *)calls->all->pdata[i])->request, id, TRUE)) {
            cancel(calls, calls->all->pdata[i]);
            return;
        }
    }
}

static void
on_no_retry(gpointer data)
{
    Call *call = data;
    call->patience = 0;
    cancel(call->owner, call);
}

/* `result` is NULL if the client could not ask. */
static void
on_elicited(const cJSON *result, gpointer data)
{
    McpCalls *calls = data;
    Call *call = asker(calls);
    if (result == NULL && call != NULL)
        call->went_unasked = TRUE;
    kerf_conduit_send(calls->conduit, result != NULL
                                          ? kerf_asking_read_form(calls->approval, result)
                                          : kerf_asking_unattended(calls->approval));
}

static void
ask_by_result(McpCalls *calls, Call *call)
{
    cJSON *question = kerf_json_object("method", kerf_json_string("elicitation/create"), "params",
                                       kerf_asking_form(calls->approval), NULL);
    char *state = g_uuid_string_random();
    mcp_reply(calls->rpc, call->request, TRUE,
              kerf_json_object("resultType", kerf_json_string("input_required"), "inputRequests",
                               kerf_json_object(QUESTION_KEY, question, NULL), "requestState",
                               kerf_json_string(state), NULL));
    detach(call);
    call->state = state;
    call->patience = g_timeout_add_once(RETRY_SECONDS * 1000, on_no_retry, call);
}

/* It waits if the call's last question is still out. */
static void
put_question(McpCalls *calls)
{
    Call *call = asker(calls);
    if (calls->approval == NULL || calls->put || (call != NULL && call->state != NULL))
        return;
    calls->put = TRUE;
    if (call == NULL || call->request == NULL || !call->may_ask)
        on_elicited(NULL, calls);
    else if (call->modern)
        ask_by_result(calls, call);
    else
        calls->elicitation =
            kerf_rpc_request(calls->rpc, "elicitation/create", kerf_asking_form(calls->approval),
                             on_elicited, calls);
}

static void
take_retry(McpCalls *calls, const McpRequest *request, const cJSON *wanted)
{
    const char *state = kerf_json_get_string(request->params, "requestState", "");
    Call *call = NULL;
    for (guint i = 0; i < calls->all->len; i++) {
        if (g_strcmp0(((Call *)calls->all->pdata[i])->state, state) == 0)
            call = calls->all->pdata[i];
    }
    if (call == NULL || !cJSON_Compare(call->wanted, wanted, TRUE)) {
        kerf_rpc_fail(calls->rpc, request->id, KERF_RPC_INVALID_PARAMS,
                      "That \"requestState\" has expired, or is another call's. Call it afresh.");
        return;
    }
    attach(call, request);
    const cJSON *answer =
        kerf_json_get(kerf_json_get(request->params, "inputResponses"), QUESTION_KEY);
    if (asker(calls) == call && calls->put && answer != NULL)
        on_elicited(answer, calls);
    else if (asker(calls) == call)
        calls->put = FALSE;
    put_question(calls);
    conclude(calls, call);
}

void
mcp_calls_start(McpCalls *calls, const McpRequest *request, gboolean only_reads)
{
    g_autoptr(cJSON) wanted = kerf_json_pick(request->params, "name", "arguments", NULL);
    if (cJSON_IsNull(kerf_json_get(wanted, "arguments")))
        kerf_json_set(wanted, "arguments", NULL);
    if (kerf_json_get(request->params, "requestState") != NULL) {
        take_retry(calls, request, wanted);
    } else if (calls->all->len == MOST_CALLS) {
        kerf_rpc_reply_error(calls->rpc, request->id, KERF_RPC_FAILED,
                             kerf_json_printf("%d calls are running or waiting.", MOST_CALLS),
                             NULL);
    } else {
        Call *call = g_new(Call, 1);
        *call = (Call){ g_strdup_printf("lent-%" G_GUINT64_FORMAT, ++calls->serial),
                        g_steal_pointer(&wanted), .only_reads = only_reads, .owner = calls };
        attach(call, request);
        g_ptr_array_add(calls->all, call);
        start_waiting(calls);
    }
}

static void
show_progress(McpCalls *calls, Call *call, const char *text)
{
    kerf_rpc_notify(calls->rpc, "notifications/progress",
                    kerf_json_object("progressToken", kerf_json_copy(call->progress), "progress",
                                     kerf_json_int(++call->steps), "message",
                                     kerf_json_string(text), NULL));
}

void
mcp_calls_take(McpCalls *calls, const cJSON *event)
{
    gboolean is_reply = kerf_json_has_type(event, "reply");
    Call *call = find(calls, kerf_json_get_string(event, is_reply ? "id" : "call_id", ""));
    const cJSON *error = kerf_json_get(event, "error");
    if (kerf_json_has_type(event, "approval")) {
        close_question(calls);
        calls->approval = kerf_json_copy(event);
        put_question(calls);
    } else if (kerf_json_has_type(event, "approval_end")) {
        close_question(calls);
    } else if (call != NULL && call->progress != NULL && kerf_json_has_type(event, "tool_output")) {
        show_progress(calls, call, kerf_json_get_string(event, "text", ""));
    } else if (call != NULL && call->result == NULL && kerf_json_has_type(event, "tool_result")) {
        call->result = kerf_json_pick(event, "text", "error", "images", NULL);
    } else if (call != NULL && is_reply) {
        if (call->result == NULL)
            call->result =
                kerf_json_object("text", kerf_json_copy(kerf_json_get(error, "message")), NULL);
        call->ended = TRUE;
        conclude(calls, call);
    }
}
