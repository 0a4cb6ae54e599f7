#include "terminal/models/events.h"

static void
ignore_reply(G_GNUC_UNUSED const cJSON *result, G_GNUC_UNUSED const char *error,
             G_GNUC_UNUSED gpointer chat)
{
}

static void
on_listed(const cJSON *result, G_GNUC_UNUSED const char *error, gpointer chat)
{
    if (kerf_json_get(result, "models") != NULL)
        kerf_link_query(((KerfChat *)chat)->link, kerf_json_typed("set_model", NULL), ignore_reply,
                        chat);
}

void
kerf_model_learn(KerfChat *chat)
{
    const cJSON *vendor = kerf_json_get(chat->session, "vendor");
    if (vendor != NULL)
        kerf_link_query(chat->link,
                        kerf_json_typed("list_models", "vendor", kerf_json_copy(vendor), "if_stale",
                                        kerf_json_bool(TRUE), NULL),
                        on_listed, chat);
}

void
kerf_model_changed(KerfChat *chat, cJSON *event)
{
    g_autoptr(cJSON) before =
        kerf_json_pick(chat->session, "model", "vendor", "effort", "setup", NULL);
    g_autoptr(cJSON) after = kerf_json_pick(event, "model", "vendor", "effort", NULL);
    gboolean moved = g_strcmp0(kerf_json_get_string(before, "vendor", NULL),
                               kerf_json_get_string(after, "vendor", NULL)) != 0;
    const char *const members[] = {
        "model", "vendor", "effort", "context_window", "prices", "setup"
    };
    for (gsize i = 0; i < G_N_ELEMENTS(members); i++)
        kerf_json_set(chat->session, members[i], kerf_json_steal(event, members[i]));
    if (cJSON_Compare(before, after, TRUE))
        return;
    const char *vendor = kerf_json_get_string(after, "vendor", NULL),
               *effort = kerf_json_get_string(after, "effort", NULL);
    g_autofree char *text = g_strconcat("The model is ", kerf_json_get_string(after, "model", ""),
                                        vendor != NULL ? "@" : "", vendor != NULL ? vendor : "",
                                        effort != NULL ? ", with effort " : "",
                                        effort != NULL ? effort : "", ".", NULL);
    kerf_chat_say(chat, KERF_MESSAGE_INFO, text);
    if (moved)
        kerf_model_learn(chat);
}
