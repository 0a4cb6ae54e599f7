#include "acp/outlet.h"

#include "base/text.h"

enum { MOST_HELD = 16 << 10 };

void
acp_outlet_clear(AcpOutlet *outlet)
{
    g_free(outlet->session);
    g_free(outlet->cwd);
    g_free(outlet->message);
    if (outlet->held != NULL)
        g_string_free(outlet->held, TRUE);
}

void
acp_outlet_update(AcpOutlet *outlet, const char *kind, cJSON *update)
{
    if (g_str_equal(kind, "tool_call")) {
        acp_outlet_end_message(outlet);
        outlet->after_words = FALSE;
    }
    kerf_json_set(update, "sessionUpdate", kerf_json_string(kind));
    kerf_rpc_notify(
        outlet->editor->rpc, "session/update",
        kerf_json_object("sessionId", kerf_json_string(outlet->session), "update", update, NULL));
}

static void
send_chunk(AcpOutlet *outlet, const char *kind, const char *text)
{
    if (*text == '\0')
        return;
    gboolean is_words = g_str_equal(kind, "agent_message_chunk");
    /* An editor may ignore the ids, and run two messages together. */
    const char *gap = outlet->message == NULL && is_words && outlet->after_words ? "\n\n" : "";
    if (outlet->message == NULL)
        outlet->message = g_uuid_string_random();
    outlet->after_words = is_words;
    cJSON *content = kerf_json_typed("text", "text", kerf_json_printf("%s%s", gap, text), NULL);
    acp_outlet_update(
        outlet, kind,
        kerf_json_object("content", content, "messageId", kerf_json_string(outlet->message), NULL));
}

void
acp_outlet_say(AcpOutlet *outlet, const char *text)
{
    send_chunk(outlet, "agent_message_chunk", text);
}

void
acp_outlet_think(AcpOutlet *outlet, const char *text)
{
    send_chunk(outlet, "agent_thought_chunk", text);
}

void
acp_outlet_end_message(AcpOutlet *outlet)
{
    g_clear_pointer(&outlet->message, g_free);
}

void
acp_outlet_echo(AcpOutlet *outlet, const char *prompt)
{
    acp_outlet_end_message(outlet);
    send_chunk(outlet, "user_message_chunk", prompt);
    acp_outlet_end_message(outlet);
}

void
acp_outlet_remark(AcpOutlet *outlet, const char *markdown)
{
    acp_outlet_end_message(outlet);
    acp_outlet_say(outlet, markdown);
    acp_outlet_end_message(outlet);
}

/* In a fence that nothing in `text` can close. */
static char *
fence(const char *text)
{
    gsize longest = 2;
    for (const char *at = text; (at = strchr(at, '`')) != NULL; at += strspn(at, "`"))
        longest = MAX(longest, strspn(at, "`"));
    g_autofree char *ticks = g_strnfill(longest + 1, '`');
    g_autofree char *shown = g_strchomp(kerf_text_visible(text, "\n\t"));
    return g_strjoin("\n", ticks, shown, ticks, NULL);
}

static void
release_notices(AcpOutlet *outlet)
{
    if (!outlet->prompted || outlet->held == NULL)
        return;
    g_autoptr(GString) held = g_steal_pointer(&outlet->held);
    g_autofree char *markdown = fence(held->str);
    acp_outlet_remark(outlet, markdown);
}

void
acp_outlet_notice(AcpOutlet *outlet, const char *level, const char *text)
{
    if (outlet->editor->shows_notices && outlet->session != NULL) {
        g_autofree char *shown = kerf_text_visible(text, "\n");
        acp_outlet_update(outlet, "notice",
                          kerf_json_object("severity", kerf_json_string(level), "title",
                                           kerf_json_string(shown), NULL));
        return;
    }
    if (outlet->held == NULL)
        outlet->held = g_string_new(NULL);
    if (outlet->held->len < MOST_HELD)
        g_string_append_printf(outlet->held, "kerf: %s\n", text);
    release_notices(outlet);
}

void
acp_outlet_set_prompted(AcpOutlet *outlet, gboolean prompted)
{
    /* The editor shows the prompt itself. */
    outlet->after_words &= outlet->prompted;
    outlet->prompted = prompted;
    release_notices(outlet);
}

cJSON *
acp_content_markdown(const char *markdown)
{
    return kerf_json_typed("content", "content",
                           kerf_json_typed("text", "text", kerf_json_string(markdown), NULL), NULL);
}

cJSON *
acp_content_verbatim(const char *text)
{
    g_autofree char *markdown = fence(text);
    return acp_content_markdown(markdown);
}
