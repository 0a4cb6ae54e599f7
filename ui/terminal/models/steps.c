/* steps.c: the model picker's way from a vendor, by its key, to a model that has answered. */
#include "terminal/models/state.h"
#include "terminal/preferences.h"

static void
complain(Picker *picker, const char *problem)
{
    picker->busy = NULL;
    g_free(picker->problem);
    picker->problem = g_strdup(problem);
}

static void
enter(Picker *picker, Stage stage, const char *problem)
{
    picker->stage = stage;
    complain(picker, problem);
    kerf_editor_free(picker->field); /* Its undo would bring a key back. */
    picker->field = kerf_editor_new();
    kerf_picking_list(picker);
}

/* Takes `query`. */
static void
ask(Picker *picker, const char *busy, cJSON *query, KerfReplyFunc on_reply)
{
    complain(picker, NULL);
    picker->busy = busy;
    kerf_link_query(picker->chat->link, query, on_reply, picker);
}

static const cJSON *
selected(const Picker *picker)
{
    return cJSON_GetArrayItem(picker->rows, picker->list.selected);
}

static cJSON *
vendor_id(const Picker *picker)
{
    return kerf_json_copy(kerf_json_get(picker->vendor, "id"));
}

void
kerf_picking_forget(Picker *picker)
{
    kerf_link_forget(picker->chat->link, picker);
    KERF_JSON_FOREACH(vendor, kerf_json_get(picker->offer, "vendors"))
        kerf_link_forget(picker->chat->link, vendor);
    g_clear_pointer(&picker->key, g_free);
    g_clear_pointer(&picker->first_try, g_free);
}

static void
on_set(G_GNUC_UNUSED const cJSON *result, const char *error, gpointer data)
{
    Picker *picker = data;
    if (error != NULL) {
        complain(picker, error);
        return;
    }
    if (picker->saves) {
        kerf_preferences_reload(NULL);
        kerf_chat_say(picker->chat, KERF_MESSAGE_INFO, "It answers, and is saved as your default.");
    }
    kerf_view_close(&picker->view);
}

static void
on_tested(G_GNUC_UNUSED const cJSON *result, const char *error, gpointer data)
{
    Picker *picker = data;
    if (error != NULL)
        complain(picker, error);
    else
        ask(picker, "Switching",
            kerf_json_typed("set_model", "model", kerf_json_string(picker->chosen), "save",
                            kerf_json_bool(picker->saves), NULL),
            on_set);
}

static void
choose_model(Picker *picker, const char *name, gboolean saves)
{
    g_free(picker->chosen);
    picker->chosen = g_strdup(name);
    picker->saves = saves || picker->always_saves;
    if (picker->saves)
        ask(picker, "Trying it",
            kerf_json_typed("test_model", "model", kerf_json_string(name), NULL), on_tested);
    else
        on_tested(NULL, NULL, picker);
}

static void ask_for_models(Picker *picker);

static void
on_stored(G_GNUC_UNUSED const cJSON *result, const char *error, gpointer data)
{
    Picker *picker = data;
    if (error != NULL) {
        enter(picker, PASSPHRASE, error);
        return;
    }
    kerf_json_set(picker->vendor, "has_key", kerf_json_bool(TRUE));
    gboolean stored = picker->key != NULL;
    g_clear_pointer(&picker->key, g_free);
    enter(picker, MODELS, NULL);
    if (!stored)
        ask_for_models(picker);
}

/* Or with no key at hand, unlocks the store. */
static void
store_key(Picker *picker, const char *passphrase)
{
    ask(picker, picker->key != NULL ? "Storing the key" : "Unlocking",
        kerf_json_typed(picker->key != NULL ? "store_key" : "unlock_keys", "vendor",
                        vendor_id(picker), "key", kerf_json_string(picker->key), "passphrase",
                        kerf_json_string(passphrase), NULL),
        on_stored);
}

static void
on_models(const cJSON *result, const char *error, gpointer data)
{
    Picker *picker = data;
    const char *problem = kerf_json_get_string(result, "problem", error),
               *needs = kerf_json_get_string(result, "needs", NULL);
    cJSON_Delete(picker->models);
    picker->models = kerf_json_copy(kerf_json_get(result, "models"));
    if (needs != NULL) {
        g_clear_pointer(&picker->key, g_free);
        enter(picker, g_str_equal(needs, "key") ? KEY : PASSPHRASE, problem);
    } else if (picker->key != NULL) {
        store_key(picker, NULL);
    } else {
        complain(picker, problem);
        kerf_picking_list(picker);
    }
}

static void
ask_for_models(Picker *picker)
{
    ask(picker, picker->key != NULL ? "Trying the key" : "Asking for the models",
        kerf_json_typed("list_models", "vendor", vendor_id(picker), "key",
                        kerf_json_string(picker->key), NULL),
        on_models);
    kerf_picking_list(picker);
}

/* Takes `vendor`. */
static void
choose_vendor(Picker *picker, cJSON *vendor)
{
    cJSON_Delete(picker->vendor);
    picker->vendor = vendor;
    g_clear_pointer(&picker->models, cJSON_Delete);
    gboolean needs_key = kerf_json_get(vendor, "key_variable") != NULL &&
                         !kerf_json_get_bool(vendor, "has_key", FALSE) &&
                         !kerf_json_get_bool(vendor, "local", FALSE);
    enter(picker, needs_key ? KEY : MODELS, NULL);
    if (!needs_key)
        ask_for_models(picker);
}

static void
on_added(const cJSON *vendor, const char *error, gpointer picker)
{
    kerf_preferences_reload(NULL); /* Or /settings would save the vendors without it. */
    if (error != NULL)
        complain(picker, error);
    else
        choose_vendor(picker, kerf_json_copy(vendor));
}

static void
on_probed(const cJSON *result, G_GNUC_UNUSED const char *error, gpointer vendor)
{
    kerf_json_set(vendor, "running",
                  kerf_json_bool(kerf_json_first(kerf_json_get(result, "models")) != NULL));
    kerf_json_set(vendor, "fresh",
                  kerf_json_get_bool(vendor, "running", FALSE) ? kerf_json_bool(TRUE) : NULL);
}

static void
on_vendors(const cJSON *offer, const char *error, gpointer data)
{
    Picker *picker = data;
    cJSON_Delete(picker->offer);
    picker->offer = kerf_json_copy(offer);
    complain(picker, error);
    kerf_picking_list(picker);
    KERF_JSON_FOREACH(vendor, kerf_json_get(picker->offer, "vendors")) {
        if (kerf_json_get_bool(vendor, "local", FALSE) &&
            kerf_json_get_bool(kerf_preferences(), "detect", TRUE))
            kerf_link_query(picker->chat->link,
                            kerf_json_typed("list_models", "vendor",
                                            kerf_json_copy(kerf_json_get(vendor, "id")), NULL),
                            on_probed, vendor);
    }
}

void
kerf_picking_show_vendors(Picker *picker)
{
    kerf_picking_forget(picker);
    g_clear_pointer(&picker->offer, cJSON_Delete);
    enter(picker, VENDORS, NULL);
    ask(picker, "Looking", kerf_json_typed("list_vendors", NULL), on_vendors);
}

void
kerf_picking_begin(Picker *picker)
{
    const char *id = kerf_json_get_string(picker->chat->session, "vendor", "");
    if (picker->first_run)
        kerf_picking_show_vendors(picker);
    else
        choose_vendor(picker,
                      kerf_json_object("id", kerf_json_string(id), "name",
                                       kerf_json_string(*id != '\0' ? id : "your server"), NULL));
}

static void
take_passphrase(Picker *picker, const char *text)
{
    g_autofree char *first = g_steal_pointer(&picker->first_try);
    if (picker->key == NULL || g_strcmp0(first, text) == 0) {
        store_key(picker, text);
        return;
    }
    picker->first_try = first == NULL ? g_strdup(text) : NULL;
    enter(picker, PASSPHRASE, first == NULL ? "Type it again." : "The two differ. Start again.");
}

static void
take_row(Picker *picker, const cJSON *row, gboolean saves)
{
    const char *action = kerf_json_get_string(row, "action", "");
    if (kerf_json_get(row, "model") != NULL)
        choose_model(picker, kerf_json_get_string(row, "model", ""), saves);
    else if (kerf_json_get(row, "vendor") != NULL)
        choose_vendor(picker, kerf_json_copy(kerf_json_get(row, "vendor")));
    else if (g_str_equal(action, "address"))
        enter(picker, ADDRESS, NULL);
    else if (g_str_equal(action, "local") && kerf_chat_server(picker->view.app->chat) != NULL)
        kerf_app_flash(picker->view.app,
                       "A session on a server cannot use a model that runs here.");
    else if (g_str_equal(action, "local"))
        kerf_app_quit(picker->view.app, KERF_TERMINAL_WANTS_LOCAL);
}

void
kerf_picking_proceed(Picker *picker, gboolean saves)
{
    const char *text = kerf_editor_text(picker->field);
    if (picker->busy != NULL)
        return;
    if (picker->stage == VENDORS || picker->stage == MODELS) {
        take_row(picker, selected(picker), saves);
    } else if (picker->stage == ADDRESS) {
        ask(picker, "Saving",
            kerf_json_typed("add_vendor", "base_url", kerf_json_string(text), NULL), on_added);
    } else if (*text != '\0' && picker->stage == PASSPHRASE) {
        take_passphrase(picker, text);
    } else if (*text != '\0') {
        picker->key = g_strstrip(g_strdup(text));
        ask_for_models(picker);
    }
}

void
kerf_picking_hide_model(Picker *picker)
{
    g_autoptr(cJSON) hidden = kerf_json_copy(kerf_json_get(kerf_preferences(), "hidden_models"));
    if (picker->stage != MODELS || selected(picker) == NULL)
        return;
    hidden = hidden != NULL ? g_steal_pointer(&hidden) : cJSON_CreateArray();
    cJSON_AddItemToArray(hidden, kerf_json_copy(kerf_json_get(selected(picker), "model")));
    g_autofree char *text = kerf_json_print(hidden);
    g_autoptr(GError) error = NULL;
    int place = picker->list.selected;
    if (!kerf_preferences_set("hidden_models", text, &error))
        complain(picker, error->message);
    kerf_picking_list(picker);
    picker->list.selected = MAX(MIN(place, picker->list.count - 1), 0);
}
