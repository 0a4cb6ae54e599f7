#include "terminal/modes.h"
#include "terminal/commands/groups.h"
#include "terminal/input/completion.h"
#include "terminal/items/checklist.h"
#include "terminal/items/glossary.h"
#include "terminal/panes/plan.h"

static void
run_auto(KerfApp *app, const char *arguments)
{
    KerfChat *chat = app->chat;
    g_autofree char *word = g_ascii_strdown(arguments, -1);
    if (!g_strv_contains((const char *const[]){ "", "on", "off", "status", NULL }, word)) {
        kerf_app_flash(app, "/auto takes on, off or status.");
        return;
    }
    gboolean was_on = kerf_mode_is(chat, "auto");
    if (g_str_equal(word, "on") || (*word == '\0' && !was_on))
        kerf_mode_set(chat, "auto");
    else if (was_on && !g_str_equal(word, "status"))
        kerf_mode_set(chat, "normal");
    kerf_app_flash(app, kerf_mode_is(chat, "auto") ? "Auto is on: changes apply without asking."
                                                   : "Auto is off.");
}

static GStrv
complete_auto(G_GNUC_UNUSED KerfApp *app, const char *before)
{
    return g_strsplit(*before == '\0' ? "on off status" : "", " ", -1);
}

static void
on_acted(const cJSON *result, const char *error, gpointer chat)
{
    const char *text = error != NULL ? error : kerf_json_get_string(result, "message", "");
    if (*text != '\0')
        kerf_chat_say(chat, error != NULL ? KERF_MESSAGE_WARNING : KERF_MESSAGE_INFO, text);
}

static void
on_listed(const cJSON *plans, const char *error, gpointer user_data)
{
    KerfChat *chat = user_data;
    if (kerf_json_first(plans) == NULL) {
        kerf_chat_say(chat, KERF_MESSAGE_INFO, error != NULL ? error : "No plan is saved.");
        return;
    }
    KerfItem *list = kerf_transcript_add(chat->transcript, kerf_glossary_new("Saved plans"));
    KERF_JSON_FOREACH(plan, plans)
        kerf_glossary_add(list, kerf_json_get_string(plan, "name", ""),
                          kerf_json_get_string(plan, "goal", ""));
}

/* `name` may be NULL. */
static cJSON *
plan_control(const char *action, const char *name)
{
    return kerf_json_typed("plan", "action", kerf_json_string(action), "name",
                           kerf_json_string(name), NULL);
}

static void
say_status(KerfChat *chat)
{
    static const char *const phases[][2] = {
        { "off", "There is no plan. /plan starts one." },
        { "planning", "Planning: nothing is changed until you have a plan built." },
        { "review", "The plan is in review. /plan execute builds it." },
        { "building", "The plan is being built." },
        { "retro", "The plan is built, and is being checked. /plan done ends that." },
    };
    g_autoptr(GString) text = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(phases); i++)
        if (kerf_plan_is_in(chat, phases[i][0]))
            g_string_append(text, phases[i][1]);
    KerfTodoCount steps = kerf_todos_count(chat->tasks.todos);
    if (kerf_plan_is_in(chat, "building"))
        g_string_append_printf(text, " %d of %d steps are done.", steps.done, steps.total);
    const char *const members[][2] = { { "goal", "Goal" }, { "path", "File" } };
    for (gsize i = 0; i < G_N_ELEMENTS(members) && !kerf_plan_is_in(chat, "off"); i++) {
        const char *value = kerf_json_get_string(chat->plan.about, members[i][0], NULL);
        if (value != NULL)
            g_string_append_printf(text, "\n%s: %s", members[i][1], value);
    }
    kerf_chat_say(chat, KERF_MESSAGE_INFO, text->str);
}

static void
run_execute(KerfApp *app, const char *word)
{
    g_autofree char *mode = word != NULL ? g_ascii_strdown(word, -1) : NULL;
    if (mode == NULL || g_str_equal(mode, "auto") || g_str_equal(mode, "normal"))
        kerf_plan_request_build(app, mode);
    else
        kerf_app_flash(app, "/plan execute takes auto or normal.");
}

/* FALSE if the words are no subcommand, as "list the slow tests" is not. */
static gboolean
run_subcommand(KerfApp *app, const char *arguments)
{
    KerfChat *chat = app->chat;
    g_auto(GStrv) words = g_regex_split_simple("\\s+", arguments, 0, 0);
    g_autofree char *verb = g_ascii_strdown(words[0], -1);
    const char *word = words[1];
    if (word != NULL && words[2] != NULL)
        return FALSE;
    if (g_str_equal(verb, "execute"))
        run_execute(app, word);
    else if (g_str_equal(verb, "load") && word == NULL)
        kerf_app_flash(app, "/plan load takes a name. /plan list shows them.");
    else if (g_str_equal(verb, "load") || g_str_equal(verb, "save") ||
             (word == NULL && (g_str_equal(verb, "cancel") || g_str_equal(verb, "done"))))
        kerf_link_query(chat->link, plan_control(verb, word), on_acted, chat);
    else if (word == NULL && g_str_equal(verb, "list"))
        kerf_link_query(chat->link, plan_control(verb, NULL), on_listed, chat);
    else if (word == NULL && g_str_equal(verb, "status"))
        say_status(chat);
    else
        return FALSE;
    return TRUE;
}

static void
run_plan(KerfApp *app, const char *arguments)
{
    KerfChat *chat = app->chat;
    kerf_chat_follow(chat);
    if (*arguments == '\0' && (kerf_mode_is(chat, "plan") || !kerf_plan_is_in(chat, "off"))) {
        kerf_link_query(chat->link, plan_control("exit", NULL), on_acted, chat);
    } else if (*arguments == '\0' || !run_subcommand(app, arguments)) {
        if (!kerf_mode_is(chat, "plan"))
            kerf_mode_set(chat, "plan");
        if (*arguments != '\0')
            kerf_chat_prompt(chat, arguments);
    }
}

/* The menu is made again only if the list has changed, so this does not go round for ever. */
static void
on_names(const cJSON *plans, G_GNUC_UNUSED const char *error, gpointer user_data)
{
    KerfApp *app = user_data;
    KerfPlan *plan = &app->chat->plan;
    if (plans == NULL || cJSON_Compare(plans, plan->saved, TRUE))
        return;
    cJSON_Delete(plan->saved);
    plan->saved = kerf_json_copy(plans);
    if (kerf_completion_menu(app->chat) != NULL)
        kerf_completion_update(app);
}

static GStrv
complete_plan(KerfApp *app, const char *before)
{
    if (*before == '\0')
        return g_strsplit("execute cancel done status list save load", " ", -1);
    if (g_ascii_strcasecmp(before, "load") != 0)
        return g_strsplit(g_ascii_strcasecmp(before, "execute") == 0 ? "normal auto" : "", " ", -1);
    kerf_link_query(app->chat->link, plan_control("list", NULL), on_names, app);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    KERF_JSON_FOREACH(plan, app->chat->plan.saved)
        g_strv_builder_add(names, kerf_json_get_string(plan, "name", ""));
    return g_strv_builder_end(names);
}

const KerfSlashCommand kerf_commands_modes[] = {
    { "plan", "plan before changing anything; again to leave", run_plan, "[task or action]",
      .complete = complete_plan },
    { "auto", "apply changes without asking; again to leave", run_auto, "[on|off|status]",
      .complete = complete_auto },
    { 0 },
};
