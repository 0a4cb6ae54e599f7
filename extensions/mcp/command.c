#include "command.h"

#include "base/error.h"
#include "base/text.h"
#include "hub.h"
#include <kerf/work.h>

static const char *const verbs[] = { "reconnect", "login", "logout", NULL };

static const char *const state_names[] = {
    [MCP_DISABLED] = "disabled",   [MCP_CONNECTING] = "connecting",
    [MCP_CONNECTED] = "connected", [MCP_SIGNED_OUT] = "needs a sign-in",
    [MCP_FAILED] = "failed",
};

static void
append_count(GString *text, const cJSON *report, const char *one, const char *many)
{
    g_autofree char *count = kerf_text_count(kerf_json_get_int(report, many, 0), one, many);
    g_string_append_printf(text, ", %s", count);
}

/* A server's words go in a block of code, where they are not taken for Markdown. */
static void
append_block(GString *text, const char *words)
{
    g_auto(GStrv) lines = g_strsplit_set(words != NULL ? words : "", "\r\n", -1);
    for (char **line = lines; *line != NULL; line++)
        g_string_append_printf(text, "%s    %s\n", line == lines ? "\n" : "", *line);
}

static void
describe(GString *text, McpServer *server)
{
    g_autoptr(cJSON) report = mcp_server_report(server);
    g_autofree char *name = g_strdelimit(g_strdup(mcp_server_setup(server)->name), "`\r\n", ' ');
    const char *version = kerf_json_get_string(report, "version", NULL);
    g_string_append_printf(text, "%s`%s` %s: %s", text->len > 0 ? "\n" : "", name,
                           state_names[mcp_server_state(server)],
                           kerf_json_get_string(report, "transport", ""));
    if (version != NULL) {
        g_string_append_printf(text, ", protocol %s", version);
        append_count(text, report, "tool", "tools");
        if (kerf_json_get_int(report, "prompts", 0) > 0)
            append_count(text, report, "prompt", "prompts");
        g_string_append(text, kerf_json_get_bool(report, "resources", FALSE) ? ", resources" : "");
    }
    g_string_append_c(text, '\n');
    append_block(text, kerf_json_get_string(report, "error", NULL));
    append_block(text, kerf_json_get_string(report, "log", NULL));
}

static char *
describe_all(KerfCall *call)
{
    GString *text = g_string_new(NULL);
    gint64 deadline = mcp_user_is_present(call) ? 0 : KERF_NEVER;
    for (McpServer *const *server = mcp_hub_servers(call); *server != NULL; server++) {
        mcp_server_await(*server, call, deadline);
        describe(text, *server);
    }
    if (text->len == 0)
        g_string_append(text, "No MCP servers are set up. List them in `~/.agents/mcp.json`, or in "
                              "the `.mcp.json` of a trusted workspace, and then `/reload`.");
    return g_strchomp(g_string_free(text, FALSE));
}

static McpServer *
find_server(KerfCall *call, const char *name, GError **error)
{
    McpServer *found = NULL;
    for (McpServer *const *server = mcp_hub_servers(call); *server != NULL; server++) {
        const char *own = mcp_server_setup(*server)->name;
        if (g_str_equal(own, name) || (found == NULL && g_ascii_strcasecmp(own, name) == 0))
            found = *server;
    }
    if (found == NULL)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no MCP server \"%s\". /mcp lists them.",
                  name);
    return found;
}

static char *
reconnect(McpServer *server, KerfCall *call, gboolean may_sign_in, GError **error)
{
    mcp_server_connect(server, call, may_sign_in);
    mcp_server_await(server, call, KERF_NEVER);
    g_autoptr(McpLink) abandoned =
        kerf_call_cancelled(call) ? mcp_server_disconnect(server, call) : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    describe(text, server);
    g_strchomp(text->str);
    if (mcp_server_state(server) == MCP_CONNECTED)
        return g_strdup(text->str);
    kerf_fail(error, KERF_ERROR_FAILED, "%s", text->str);
    return NULL;
}

static char *
log_in(McpServer *server, KerfCall *call, GError **error)
{
    g_autofree char *text = reconnect(server, call, TRUE, error);
    GError *fault = NULL;
    if (text != NULL && mcp_server_offer_sign_in(server, call, &fault))
        return reconnect(server, call, TRUE, error);
    if (fault == NULL)
        return g_steal_pointer(&text);
    g_propagate_error(error, fault);
    return NULL;
}

char *
mcp_command_run(KerfCall *call, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(kerf_call_get_string(call, "arguments", ""), " \t", 2);
    if (words[0] == NULL)
        return describe_all(call);
    g_autofree char *verb = g_ascii_strdown(words[0], -1);
    if (!g_strv_contains(verbs, verb) || words[1] == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "Use /mcp, or /mcp reconnect, login or logout with a server's name.");
        return NULL;
    }
    McpServer *server = find_server(call, g_strstrip(words[1]), error);
    if (server == NULL)
        return NULL;
    if (g_str_equal(verb, "login"))
        return log_in(server, call, error);
    if (g_str_equal(verb, "reconnect"))
        return reconnect(server, call, FALSE, error);
    return mcp_server_sign_out(server, call, error) ? g_strdup("Signed out.") : NULL;
}

GStrv
mcp_command_complete(KerfCall *call, const char *before)
{
    g_autofree char *verb = g_strstrip(g_ascii_strdown(before, -1));
    if (*verb == '\0')
        return g_strdupv((char **)verbs);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (McpServer *const *server = mcp_hub_servers(call); *server != NULL; server++) {
        const McpSetup *setup = mcp_server_setup(*server);
        if (g_strv_contains(verbs, verb) && !setup->disabled &&
            (setup->transport != MCP_STDIO || g_str_equal(verb, "reconnect")))
            g_strv_builder_add(names, setup->name);
    }
    return g_strv_builder_end(names);
}
