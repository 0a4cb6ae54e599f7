#include "acp/chat.h"

#include "acp/permission.h"
#include "acp/prompt.h"
#include "acp/transcript.h"
#include "rpc/asking.h"
#include "rpc/conduit.h"

enum { MOST_PROMPTS = 64, MOST_LISTED = 1000, REPEAT_MS = 1000 };

static const char *const modes[][3] = {
    { "normal", "Normal", "Shows each change, and asks before it lands" },
    { "auto", "Auto", "Applies changes without asking; commands stay in the sandbox" },
    { "plan", "Plan", "Reads and plans, and can change nothing" },
};

typedef struct {
    cJSON *request;
    gint64 command; /* the id of its turn */
    gboolean cancelled;
} Prompt;

struct AcpChat {
    const AcpHost *host;
    AcpPurpose purpose;
    KerfConduit *conduit;
    AcpOutlet outlet;
    AcpTranscript transcript;

    cJSON *opening; /* the request that opened it, until that is answered */
    char *mode;     /* to answer that with */
    gboolean open;
    guint repeat; /* the timer for listing the commands again */
    cJSON *trust; /* the approval that keeps it from opening */

    GQueue prompts;
    gint64 serial;
    char *stop;       /* of the turn's latest reply */
    cJSON *ending;    /* the latest turn_end */
    gboolean planned; /* the turn has put a plan in review */
    AcpPermission *asking, *offer;
};

static KerfRpc *
rpc_of(const AcpChat *chat)
{
    return chat->host->editor.rpc;
}

const char *
acp_chat_id(const AcpChat *chat)
{
    return chat->outlet.session;
}

void
acp_chat_warn(AcpChat *chat, const char *text)
{
    acp_outlet_notice(&chat->outlet, "warning", text);
}

/* The oldest one ends for that `reason`, or else fails with the `problem`. */
static void
end_prompt(AcpChat *chat, const char *reason, const char *problem)
{
    acp_permission_end(&chat->offer, FALSE);
    g_autofree Prompt *prompt = g_queue_pop_head(&chat->prompts);
    g_autoptr(cJSON) request = prompt->request;
    acp_outlet_set_prompted(&chat->outlet, chat->prompts.length > 0);
    reason = prompt->cancelled ? "cancelled" : reason;
    if (reason != NULL)
        kerf_rpc_reply(rpc_of(chat), request,
                       kerf_json_object("stopReason", kerf_json_string(reason), NULL));
    else
        kerf_rpc_fail(rpc_of(chat), request, KERF_RPC_FAILED, problem);
}

static void
end_all(AcpChat *chat, const char *reason, const char *problem)
{
    acp_permission_end(&chat->asking, FALSE);
    while (chat->prompts.length > 0)
        end_prompt(chat, reason, problem);
    if (chat->opening != NULL)
        kerf_rpc_fail(rpc_of(chat), chat->opening, KERF_RPC_FAILED, problem);
    g_clear_pointer(&chat->opening, cJSON_Delete);
}

/* Frees `chat`. */
static void
give_up(AcpChat *chat, const char *problem)
{
    end_all(chat, NULL, problem);
    chat->host->on_over(chat, chat->host->data);
}

void
acp_chat_cancel(AcpChat *chat)
{
    for (GList *link = chat->prompts.head; link != NULL; link = link->next)
        ((Prompt *)link->data)->cancelled = TRUE;
    kerf_conduit_send(chat->conduit, kerf_json_typed("abort", NULL));
    /* In these two states no turn runs, whose end would answer them. */
    if (chat->trust != NULL && chat->opening == NULL)
        end_all(chat, "cancelled", NULL);
    else if (chat->offer != NULL)
        end_prompt(chat, "cancelled", NULL);
}

/* A no to trust is remembered, so only the user may give it. */
static void
put_off_trust(AcpChat *chat, gboolean cancelled)
{
    const char *problem = "The question whether to trust this folder was not answered.";
    if (chat->opening != NULL) {
        give_up(chat, problem);
        return;
    }
    kerf_conduit_send(chat->conduit, kerf_json_typed("abort", NULL));
    end_all(chat, cancelled ? "cancelled" : NULL, problem);
}

static void
on_answer(cJSON *given, gboolean cancelled, gpointer data)
{
    AcpChat *chat = data;
    g_autoptr(cJSON) answer = given;
    const Prompt *prompt = g_queue_peek_head(&chat->prompts);
    if (chat->trust != NULL && kerf_json_get(answer, "unattended") != NULL) {
        put_off_trust(chat, cancelled);
        return;
    }
    if (cancelled && (prompt == NULL || !prompt->cancelled))
        acp_chat_cancel(chat);
    kerf_conduit_send(chat->conduit, g_steal_pointer(&answer));
}

static void
ask(AcpChat *chat, const cJSON *approval)
{
    acp_permission_end(&chat->asking, FALSE);
    chat->asking =
        acp_permission_ask(&chat->outlet, chat->transcript.calls, approval, on_answer, chat);
}

static void
send_turn(AcpChat *chat, Prompt *prompt, cJSON *command)
{
    prompt->command = ++chat->serial;
    kerf_json_set(command, "id", kerf_json_int(prompt->command));
    kerf_conduit_send(chat->conduit, command);
}

void
acp_chat_prompt(AcpChat *chat, const cJSON *request, const cJSON *blocks)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) command = acp_prompt_read(blocks, chat->outlet.cwd, &error);
    if (command == NULL) {
        kerf_rpc_fail(rpc_of(chat), request, KERF_RPC_INVALID_PARAMS, error->message);
        return;
    }
    if (chat->opening != NULL || chat->prompts.length == MOST_PROMPTS) {
        kerf_rpc_fail(rpc_of(chat), request, KERF_RPC_INVALID_REQUEST,
                      chat->opening != NULL ? "The session is still being loaded."
                                            : "Too many prompts wait their turn.");
        return;
    }
    if (chat->offer != NULL)
        end_prompt(chat, "end_turn", NULL);
    Prompt *prompt = g_new0(Prompt, 1);
    prompt->request = kerf_json_copy(request);
    g_queue_push_tail(&chat->prompts, prompt);
    acp_outlet_set_prompted(&chat->outlet, TRUE);
    send_turn(chat, prompt, g_steal_pointer(&command));
    if (chat->trust != NULL && chat->asking == NULL)
        ask(chat, chat->trust);
}

gboolean
acp_chat_has_request(const AcpChat *chat, const cJSON *request)
{
    for (const GList *link = chat->prompts.head; link != NULL; link = link->next) {
        if (cJSON_Compare(((Prompt *)link->data)->request, request, TRUE))
            return TRUE;
    }
    return FALSE;
}

void
acp_chat_set_mode(AcpChat *chat, const cJSON *request, const char *mode)
{
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (g_str_equal(mode, modes[i][0])) {
            kerf_conduit_send(chat->conduit,
                              kerf_json_typed("set_mode", "mode", kerf_json_string(mode), NULL));
            kerf_rpc_reply(rpc_of(chat), request, cJSON_CreateObject());
            return;
        }
    }
    kerf_rpc_fail(rpc_of(chat), request, KERF_RPC_INVALID_PARAMS,
                  "\"modeId\" must be normal, auto or plan.");
}

static void
on_plan_answer(cJSON *given, gboolean cancelled, gpointer data)
{
    AcpChat *chat = data;
    g_autoptr(cJSON) answer = given;
    const cJSON *choice = kerf_json_first(kerf_json_get(answer, "choices"));
    if (choice == NULL) {
        end_prompt(chat, cancelled ? "cancelled" : "end_turn", NULL);
        return;
    }
    acp_permission_end(&chat->offer, TRUE);
    send_turn(
        chat, g_queue_peek_head(&chat->prompts),
        kerf_json_typed("build_plan", "mode", kerf_json_string(modes[choice->valueint][0]), NULL));
}

static void
offer_to_build(AcpChat *chat)
{
    static const char *const ways[] = { "Build in Normal", "Build in Auto", NULL }; /* as `modes` */
    g_autoptr(cJSON) approval = kerf_json_object(
        "id", kerf_json_string("plan"), "kind", kerf_json_string("plan"), "question",
        kerf_json_string("Build this plan?"), "options", kerf_json_strv(ways), NULL);
    chat->offer =
        acp_permission_ask(&chat->outlet, chat->transcript.calls, approval, on_plan_answer, chat);
}

static void
take_turn_reply(AcpChat *chat, const Prompt *prompt, const cJSON *reply)
{
    const cJSON *error = kerf_json_get(reply, "error");
    const char *reason = kerf_json_get_string(chat->ending, "reason", "");
    gboolean taken = kerf_json_get_bool(kerf_json_get(reply, "result"), "taken", FALSE);
    if (error != NULL || (taken && g_str_equal(reason, "error")))
        end_prompt(chat, NULL,
                   kerf_json_get_string(error != NULL ? error : chat->ending, "message",
                                        "The turn failed."));
    else if (!taken || prompt->cancelled || g_str_equal(reason, "aborted"))
        end_prompt(chat, "cancelled", NULL);
    else if (g_str_equal(reason, "limit"))
        end_prompt(chat, g_strcmp0(chat->stop, "length") == 0 ? "max_tokens" : "max_turn_requests",
                   NULL);
    else if (g_strcmp0(chat->stop, "refusal") == 0)
        end_prompt(chat, "refusal", NULL);
    else if (chat->planned && chat->prompts.length == 1)
        offer_to_build(chat);
    else
        end_prompt(chat, "end_turn", NULL);
}

/* Frees `chat`. */
static void
take_list(AcpChat *chat, const cJSON *reply)
{
    if (kerf_json_get(reply, "error") != NULL) {
        give_up(chat, kerf_json_get_string(kerf_json_get(reply, "error"), "message", ""));
        return;
    }
    cJSON *sessions = cJSON_CreateArray();
    KERF_JSON_FOREACH(saved, kerf_json_get(reply, "result")) {
        g_autoptr(GDateTime) time =
            g_date_time_new_from_unix_utc(kerf_json_get_int(saved, "modified", 0));
        g_autofree char *updated = time != NULL ? g_date_time_format_iso8601(time) : NULL;
        cJSON *session = kerf_json_pick(saved, "title", NULL);
        kerf_json_set(session, "sessionId", kerf_json_copy(kerf_json_get(saved, "id")));
        kerf_json_set(session, "cwd", kerf_json_string(chat->outlet.cwd));
        kerf_json_set(session, "updatedAt", kerf_json_string(updated));
        cJSON_AddItemToArray(sessions, session);
    }
    g_autoptr(cJSON) request = g_steal_pointer(&chat->opening);
    kerf_rpc_reply(rpc_of(chat), request, kerf_json_object("sessions", sessions, NULL));
    chat->host->on_over(chat, chat->host->data);
}

static void
take_reply(AcpChat *chat, const cJSON *reply)
{
    const Prompt *prompt = g_queue_peek_head(&chat->prompts);
    if (g_str_equal(kerf_json_get_string(reply, "id", ""), "commands"))
        acp_outlet_update(&chat->outlet, "available_commands_update",
                          kerf_json_object("availableCommands",
                                           acp_prompt_commands(kerf_json_get(reply, "result")),
                                           NULL));
    else if (prompt != NULL && kerf_json_get_int(reply, "id", 0) == prompt->command)
        take_turn_reply(chat, prompt, reply);
}

static void
list_commands(AcpChat *chat)
{
    kerf_conduit_send(chat->conduit,
                      kerf_json_typed("list_commands", "id", kerf_json_string("commands"), NULL));
}

/* Zed drops an update that it reads together with the answer to session/new. */
static void
repeat_commands(gpointer data)
{
    AcpChat *chat = data;
    chat->repeat = 0;
    list_commands(chat);
}

static void
answer_opening(AcpChat *chat)
{
    cJSON *available = cJSON_CreateArray();
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++)
        cJSON_AddItemToArray(available,
                             kerf_json_object("id", kerf_json_string(modes[i][0]), "name",
                                              kerf_json_string(modes[i][1]), "description",
                                              kerf_json_string(modes[i][2]), NULL));
    cJSON *state = kerf_json_object("currentModeId", kerf_json_string(chat->mode), "availableModes",
                                    available, NULL);
    const char *id = chat->purpose == ACP_NEW ? chat->outlet.session : NULL;
    g_autoptr(cJSON) request = g_steal_pointer(&chat->opening);
    kerf_rpc_reply(rpc_of(chat), request,
                   kerf_json_object("sessionId", kerf_json_string(id), "modes", state, NULL));
    list_commands(chat);
    chat->repeat = g_timeout_add_once(REPEAT_MS, repeat_commands, chat);
}

/* An editor shows no question for a session that it does not know, so a new one is announced
 * first, and asks when it is first prompted. */
static void
take_approval(AcpChat *chat, const cJSON *approval)
{
    if (!chat->open)
        chat->trust = kerf_json_copy(approval);
    if (chat->outlet.session != NULL) {
        ask(chat, approval);
        return;
    }
    chat->outlet.session = g_strdup(kerf_json_get_string(approval, "session", ""));
    answer_opening(chat);
}

static void
take_session(AcpChat *chat, const cJSON *event)
{
    const char *id = kerf_json_get_string(event, "id", "");
    const char *setup = kerf_json_get_string(event, "setup", NULL);
    chat->open = TRUE;
    if (chat->purpose == ACP_NEW && chat->opening != NULL && setup != NULL) {
        give_up(chat, setup);
        return;
    }
    /* kerf would also take a title, or the start of an id. */
    if (chat->outlet.session != NULL && !g_str_equal(id, chat->outlet.session)) {
        give_up(chat, "No session has that id.");
        return;
    }
    g_free(chat->outlet.session);
    chat->outlet.session = g_strdup(id);
    g_free(chat->mode);
    chat->mode = g_strdup(kerf_json_get_string(event, "mode", "normal"));
    if (kerf_json_get(event, "origin") != NULL) {
        g_free(chat->outlet.cwd);
        chat->outlet.cwd = g_strdup(kerf_json_get_string(event, "cwd", "/"));
    }
    if (chat->opening != NULL && !kerf_json_get_bool(event, "resumed", FALSE))
        answer_opening(chat);
}

static void
follow_turn(AcpChat *chat, const cJSON *event)
{
    gboolean starts = kerf_json_has_type(event, "turn_start");
    if (starts || kerf_json_has_type(event, "assistant")) {
        g_free(chat->stop);
        chat->stop = g_strdup(kerf_json_get_string(event, "stop", NULL));
    }
    if (starts || kerf_json_has_type(event, "plan"))
        chat->planned = g_str_equal(kerf_json_get_string(event, "phase", ""), "review");
    if (kerf_json_has_type(event, "turn_end")) {
        cJSON_Delete(chat->ending);
        chat->ending = kerf_json_copy(event);
    }
}

static void
on_event(const cJSON *event, gpointer data)
{
    AcpChat *chat = data;
    if (kerf_json_has_type(event, "fatal")) {
        give_up(chat, kerf_json_get_string(event, "message", ""));
        return;
    }
    if (chat->purpose == ACP_LIST) {
        if (kerf_json_has_type(event, "reply"))
            take_list(chat, event);
        return;
    }
    follow_turn(chat, event);
    acp_transcript_take(&chat->transcript, event);
    if (kerf_json_has_type(event, "session")) {
        take_session(chat, event);
    } else if (kerf_json_has_type(event, "history") && chat->opening != NULL) {
        if (chat->purpose == ACP_LOAD)
            acp_transcript_replay(&chat->transcript, kerf_json_get(event, "records"));
        answer_opening(chat);
    } else if (kerf_json_has_type(event, "approval")) {
        take_approval(chat, event);
    } else if (kerf_json_has_type(event, "approval_end")) {
        g_clear_pointer(&chat->trust, cJSON_Delete);
        acp_permission_end(&chat->asking, kerf_json_get_bool(event, "allow", FALSE));
    } else if (kerf_json_has_type(event, "reply")) {
        take_reply(chat, event);
    } else if (kerf_json_has_type(event, "extensions_changed") && chat->opening == NULL) {
        list_commands(chat);
    }
}

AcpChat *
acp_chat_open(const AcpHost *host, AcpPurpose purpose, const cJSON *request, const cJSON *options)
{
    AcpChat *chat = g_new(AcpChat, 1);
    *chat = (AcpChat){ host, purpose, .opening = kerf_json_copy(request),
                       .mode = g_strdup(kerf_json_get_string(options, "mode", "normal")) };
    chat->outlet =
        (AcpOutlet){ &host->editor, g_strdup(kerf_json_get_string(options, "resume", NULL)),
                     .cwd =
                         g_canonicalize_filename(kerf_json_get_string(options, "cwd", "."), NULL) };
    chat->transcript = (AcpTranscript){ &chat->outlet, .calls = acp_calls_new(&chat->outlet) };
    chat->conduit = kerf_conduit_open(host->engine, options, on_event, chat);
    if (purpose == ACP_LIST)
        kerf_conduit_send(chat->conduit,
                          kerf_json_typed("list_sessions", "id", kerf_json_string("list"), "limit",
                                          kerf_json_int(MOST_LISTED), NULL));
    return chat;
}

void
acp_chat_free(AcpChat *chat)
{
    g_clear_handle_id(&chat->repeat, g_source_remove);
    kerf_conduit_close(chat->conduit);
    end_all(chat, "cancelled", "The session was closed.");
    acp_calls_free(chat->transcript.calls);
    acp_outlet_clear(&chat->outlet);
    cJSON_Delete(chat->trust);
    cJSON_Delete(chat->ending);
    g_free(chat->mode);
    g_free(chat->stop);
    g_free(chat);
}
