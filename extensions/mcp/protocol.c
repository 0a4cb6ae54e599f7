#include "protocol.h"

#include "base/error.h"
#include "base/text.h"
#include "input.h"
#include "transport.h"
#include <kerf/work.h>

enum {
    PROBE_MS = 3000,
    MOST_ROUNDS = 20,
    MOST_PAGES = 1000,
    MOST_ITEMS = 4000,
    MESSAGE_LENGTH = 4000,
    UNSUPPORTED_VERSION = -32022,
};

static const char *const older_versions[] = { MCP_OLDER, "2025-06-18", "2025-03-26", "2024-11-05",
                                              NULL };

static gint64
error_code(const cJSON *reply)
{
    return kerf_json_get_int(kerf_json_get(reply, "error"), "code", 0);
}

/* Takes `reply`, which may be NULL with `error` set. */
static cJSON *
unwrap(cJSON *reply, GError **error)
{
    g_autoptr(cJSON) owned = reply;
    if (reply == NULL || cJSON_IsObject(kerf_json_get(reply, "result")))
        return kerf_json_steal(reply, "result");
    const char *message =
        kerf_json_get_string(kerf_json_get(reply, "error"), "message", "The reply has no result");
    kerf_fail(error,
              error_code(reply) == MCP_METHOD_NOT_FOUND ? KERF_ERROR_NOT_FOUND : KERF_ERROR_FAILED,
              "Error %" G_GINT64_FORMAT ": %.*s", error_code(reply),
              (int)kerf_text_prefix_length(message, strlen(message), MESSAGE_LENGTH), message);
    return NULL;
}

static gboolean
lists_modern(const cJSON *object, const char *key)
{
    g_auto(GStrv) versions = kerf_json_get_strv(object, key);
    return g_strv_contains((const char *const *)versions, MCP_MODERN);
}

/* NULL without an error if the server may be of the older era. */
static cJSON *
discover(McpLink *link, KerfCall *call, McpRequest request, GError **error)
{
    mcp_link_set_version(link, MCP_MODERN);
    request.method = "server/discover";
    g_autoptr(GError) fault = NULL;
    g_autoptr(cJSON) reply = mcp_link_exchange(link, call, &request, &fault);
    /* During an upgrade, one instance may refuse the version that it says the others have. */
    if (error_code(reply) == UNSUPPORTED_VERSION &&
        lists_modern(kerf_json_get(kerf_json_get(reply, "error"), "data"), "supported")) {
        cJSON_Delete(reply);
        reply = mcp_link_exchange(link, call, &request, &fault);
    }
    if (lists_modern(kerf_json_get(reply, "result"), "supportedVersions"))
        return kerf_json_steal(reply, "result");
    mcp_link_set_version(link, NULL);
    if (g_error_matches(fault, KERF_ERROR, KERF_ERROR_DENIED) ||
        g_error_matches(fault, KERF_ERROR, KERF_ERROR_CANCELLED))
        g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}

static gboolean
confirm(McpLink *link, KerfCall *call, McpRequest request, const cJSON *welcome, GError **error)
{
    const char *version = kerf_json_get_string(welcome, "protocolVersion", "");
    if (!g_strv_contains(older_versions, version))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "kerf does not speak its protocol version, \"%.40s\".", version);
    mcp_link_set_version(link, version);
    request.method = "notifications/initialized";
    g_autoptr(cJSON) taken = mcp_link_exchange(link, call, &request, error);
    return taken != NULL;
}

static cJSON *
initialize(McpLink *link, KerfCall *call, const char *version, McpRequest request, GError **error)
{
    g_autoptr(cJSON) params = kerf_json_object(
        "protocolVersion", kerf_json_string(version != NULL ? version : MCP_OLDER), "capabilities",
        mcp_input_capabilities(), "clientInfo", mcp_client_info(), NULL);
    McpRequest hello = request;
    hello.method = "initialize";
    hello.params = params;
    cJSON *reply = mcp_link_exchange(link, call, &hello, error);
    /* A modern program may have been too slow to start for the probe. */
    cJSON *modern = version == NULL && error_code(reply) != 0 && link->transport == &mcp_stdio
                        ? discover(link, call, request, NULL)
                        : NULL;
    g_autoptr(cJSON) welcome = unwrap(reply, modern != NULL ? NULL : error);
    return welcome != NULL && confirm(link, call, request, welcome, error)
               ? g_steal_pointer(&welcome)
               : modern;
}

static void
listen_for_changes(McpLink *link, KerfCall *call, const cJSON *capabilities)
{
    cJSON *filter = cJSON_CreateObject();
    if (kerf_json_get_bool(kerf_json_get(capabilities, "tools"), "listChanged", FALSE))
        kerf_json_set(filter, "toolsListChanged", kerf_json_bool(TRUE));
    if (kerf_json_get_bool(kerf_json_get(capabilities, "prompts"), "listChanged", FALSE))
        kerf_json_set(filter, "promptsListChanged", kerf_json_bool(TRUE));
    mcp_link_listen(link, call, filter);
}

cJSON *
mcp_greet(McpLink *link, KerfCall *call, const char *version, gboolean may_sign_in, GError **error)
{
    gint64 patience = link->owner->setup->connect_ms, deadline = kerf_deadline_in(patience);
    McpRequest request = { .patience_ms = patience, .may_sign_in = may_sign_in };
    if (!mcp_link_open(link, call, &request, error))
        return NULL;

    version = g_strcmp0(version, MCP_MODERN) != 0 ? version : NULL;
    request.patience_ms =
        link->transport == &mcp_stdio ? MIN(PROBE_MS, patience / 2) : patience / 2;
    GError *fault = NULL;
    cJSON *welcome = version == NULL && link->transport != &mcp_sse
                         ? discover(link, call, request, &fault)
                         : NULL;
    if (fault != NULL) {
        g_propagate_error(error, fault);
        return NULL;
    }
    request.patience_ms = MAX(deadline - kerf_deadline_in(0), patience / 2);
    welcome = welcome != NULL ? welcome : initialize(link, call, version, request, error);
    if (welcome != NULL)
        listen_for_changes(link, call, kerf_json_get(welcome, "capabilities"));
    return welcome;
}

/* Puts the answers to an input_required `result` in `params`. */
static gboolean
supply_input(McpLink *link, KerfCall *call, cJSON *result, cJSON *params, GError **error)
{
    const cJSON *requests = kerf_json_get(result, "inputRequests");
    cJSON *responses = cJSON_IsObject(requests) ? cJSON_CreateObject() : NULL;
    kerf_json_set(params, "requestState", kerf_json_steal(result, "requestState"));
    kerf_json_set(params, "inputResponses", responses);
    KERF_JSON_FOREACH(request, responses != NULL ? requests : NULL) {
        cJSON *response = mcp_input_answer(call, link->owner->setup, request);
        if (response == NULL)
            return kerf_fail(error, KERF_ERROR_INVALID,
                             "It asked for %.40s, which kerf does not offer.",
                             kerf_json_get_string(request, "method", "something"));
        cJSON_AddItemToObject(responses, request->string, response);
    }
    return !kerf_call_cancelled(call) ||
           kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user.");
}

cJSON *
mcp_request(McpLink *link, KerfCall *call, McpRequest request, GError **error)
{
    g_autoptr(cJSON) params =
        request.params != NULL ? kerf_json_copy(request.params) : cJSON_CreateObject();
    request.params = params;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        g_autoptr(cJSON) result = unwrap(mcp_link_exchange(link, call, &request, error), error);
        if (!g_str_equal(kerf_json_get_string(result, "resultType", ""), "input_required"))
            return g_steal_pointer(&result);
        if (!supply_input(link, call, result, params, error))
            return NULL;
    }
    kerf_fail(error, KERF_ERROR_FAILED, "It still wanted input after %d rounds.", MOST_ROUNDS);
    return NULL;
}

cJSON *
mcp_request_list(McpLink *link, KerfCall *call, McpRequest request, const char *key, GError **error)
{
    cJSON *items = cJSON_CreateArray();
    g_autoptr(cJSON) list = kerf_json_object("items", items, NULL), params = cJSON_CreateObject();
    g_autoptr(GHashTable) cursors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gint64 deadline = kerf_deadline_in(request.patience_ms);
    request.params = params;
    gsize bytes = 0;
    for (int pages = 0, count = 0; pages < MOST_PAGES && count <= MOST_ITEMS; pages++) {
        request.patience_ms = deadline - kerf_deadline_in(0);
        g_autoptr(cJSON) page = mcp_request(link, call, request, error);
        if (page == NULL)
            return NULL;
        g_autofree char *printed = kerf_json_print(page);
        if ((bytes += strlen(printed)) > MCP_LARGEST) {
            kerf_fail(error, KERF_ERROR_TOO_LARGE, "Its list of %s is over %d MB.", key,
                      MCP_LARGEST_MB);
            return NULL;
        }
        cJSON *found = kerf_json_get(page, key);
        while (cJSON_IsArray(found) && found->child != NULL && count++ < MOST_ITEMS)
            cJSON_AddItemToArray(items, cJSON_DetachItemFromArray(found, 0));
        kerf_json_set(list, "ttlMs", kerf_json_steal(page, "ttlMs"));
        const char *cursor = kerf_json_get_string(page, "nextCursor", NULL);
        if (count <= MOST_ITEMS && (cursor == NULL || !g_hash_table_add(cursors, g_strdup(cursor))))
            return g_steal_pointer(&list);
        kerf_json_set(params, "cursor", kerf_json_string(cursor));
    }
    kerf_call_warn(call, "kerf reads only the first %d %s, on %d pages, of the MCP server %s.",
                   MOST_ITEMS, key, MOST_PAGES, link->owner->setup->name);
    return g_steal_pointer(&list);
}
