#include "base/setting.h"
#include "terminal/commands/groups.h"
#include "terminal/models/picker.h"

static void
on_set(G_GNUC_UNUSED const cJSON *result, const char *error, gpointer chat)
{
    if (error != NULL)
        kerf_chat_say(chat, KERF_MESSAGE_ERROR, error);
}

static gboolean
is_preset(const KerfChat *chat, const char *name)
{
    KERF_JSON_FOREACH(preset, kerf_json_get(chat->session, "presets")) {
        if (cJSON_IsString(preset) && g_ascii_strcasecmp(preset->valuestring, name) == 0)
            return TRUE;
    }
    return FALSE;
}

static void
run_model(KerfApp *app, const char *name)
{
    KerfChat *chat = app->chat;
    if (!chat->open) {
        kerf_app_flash(app, "This session is not open.");
    } else if (*name == '\0') {
        kerf_model_picker_open(app);
    } else {
        const char *vendor = kerf_json_get_string(chat->session, "vendor", "");
        gboolean whole = strchr(name, '@') != NULL || is_preset(chat, name);
        cJSON *model = whole ? kerf_json_string(name) : kerf_json_printf("%s@%s", name, vendor);
        kerf_link_query(chat->link, kerf_json_typed("set_model", "model", model, NULL), on_set,
                        chat);
    }
}

static GStrv
complete_model(KerfApp *app, const char *before)
{
    return kerf_json_get_strv(*before == '\0' ? app->chat->session : NULL, "presets");
}

static void
run_effort(KerfApp *app, const char *level)
{
    KerfChat *chat = app->chat;
    if (*level == '\0')
        kerf_app_flash(app, "The effort is %s.",
                       kerf_json_get_string(chat->session, "effort", "the model's default"));
    else
        kerf_link_query(
            chat->link,
            kerf_json_typed(
                "set_model", "effort",
                kerf_json_string(g_ascii_strcasecmp(level, "none") == 0 ? "off" : level), NULL),
            on_set, chat);
}

static GStrv
complete_effort(G_GNUC_UNUSED KerfApp *app, const char *before)
{
    return g_strsplit(*before == '\0' ? kerf_setting_find("effort", NULL)->choices : "", ", ", -1);
}

const KerfSlashCommand kerf_commands_models[] = {
    { "model", "choose a model, or switch to one", run_model, "[NAME@VENDOR|preset]",
      .complete = complete_model },
    { "effort", "set how hard the model reasons", run_effort, "[level]",
      .complete = complete_effort },
    { 0 },
};
