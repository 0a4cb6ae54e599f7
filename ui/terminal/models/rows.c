/* rows.c: what the model picker offers. */
#include "terminal/models/state.h"
#include "terminal/preferences.h"

#include <string.h>

static const char *const not_for_chat[] = { "*embed*",  "*whisper*",    "*tts*",
                                            "*dall-e*", "*moderation*", NULL };

static gboolean
matches(const Picker *picker, const char *label)
{
    g_autofree char *filter = g_utf8_casefold(kerf_editor_text(picker->field), -1),
                    *text = g_utf8_casefold(label, -1);
    g_auto(GStrv) words = g_strsplit(filter, " ", -1);
    for (char **word = words; *word != NULL; word++) {
        if (strstr(text, *word) == NULL)
            return FALSE;
    }
    return TRUE;
}

/* Takes `detail` and `value`. */
static void
add_row(Picker *picker, const char *label, cJSON *detail, gboolean stress, const char *kind,
        cJSON *value)
{
    g_autoptr(cJSON) row = kerf_json_object("label", kerf_json_string(label), "detail", detail,
                                            "stress", kerf_json_bool(stress), kind, value, NULL);
    if (matches(picker, label))
        cJSON_AddItemToArray(picker->rows, g_steal_pointer(&row));
}

static void
add_vendors(Picker *picker, gboolean ready)
{
    KERF_JSON_FOREACH(vendor, kerf_json_get(picker->offer, "vendors")) {
        gboolean local = kerf_json_get_bool(vendor, "local", FALSE),
                 keyless = kerf_json_get(vendor, "key_variable") == NULL;
        gboolean found =
            kerf_json_get_bool(vendor, local ? "running" : "has_key", FALSE) || (!local && keyless);
        const char *detail = local     ? (found ? "running on this machine" : "on this machine")
                             : keyless ? "your own"
                             : found   ? "key found"
                                       : "needs a key";
        if (found == ready)
            add_row(picker, kerf_json_get_string(vendor, "name", ""), kerf_json_string(detail),
                    found, "vendor", kerf_json_copy(vendor));
    }
}

static void
list_vendors(Picker *picker)
{
    const char *own = kerf_json_get_string(picker->offer, "own_server", NULL);
    KERF_JSON_FOREACH(preset, kerf_json_get(picker->offer, "presets"))
        add_row(picker, kerf_json_get_string(preset, "name", ""),
                kerf_json_printf("preset %s", kerf_json_get_string(preset, "model", "")), TRUE,
                "model", kerf_json_copy(kerf_json_get(preset, "name")));
    if (own != NULL)
        add_row(picker, own, kerf_json_string("from your settings"), TRUE, "vendor",
                kerf_json_object("id", kerf_json_string(""), "name", kerf_json_string(own), NULL));
    add_vendors(picker, TRUE);
    if (picker->first_run)
        add_row(picker, "No account", kerf_json_string("download a small model, and run it here"),
                FALSE, "action", kerf_json_string("local"));
    add_vendors(picker, FALSE);
    add_row(picker, "Another server", kerf_json_string("any that speaks Chat Completions"), FALSE,
            "action", kerf_json_string("address"));
}

static gboolean
is_among(const char *name, const char *const *patterns)
{
    while (*patterns != NULL && !g_pattern_match_simple(*patterns, name))
        patterns++;
    return *patterns != NULL;
}

static cJSON *
describe_model(const cJSON *model, gboolean is_local)
{
    double window = kerf_json_get_double(model, "context_window", 0),
           input = kerf_json_get_double(model, "price_input", -1),
           output = kerf_json_get_double(model, "price_output", -1);
    g_autofree char *size = window >= 1e6 ? g_strdup_printf("%.1fM", window / 1e6)
                            : window > 0  ? g_strdup_printf("%.0fk", window / 1e3)
                                          : g_strdup("?");
    if (is_local || (input == 0 && output == 0))
        return kerf_json_printf("%5s window   free", size);
    return input < 0 || output < 0
               ? kerf_json_printf("%5s window   price unknown", size)
               : kerf_json_printf("%5s window   $%.2f in, $%.2f out", size, input, output);
}

/* Returns whether one of them is named exactly as the filter is. */
static gboolean
add_models(Picker *picker, const char *favourite, gboolean favoured, const char *typed)
{
    g_auto(GStrv) hidden = kerf_json_get_strv(kerf_preferences(), "hidden_models");
    gboolean named = FALSE;
    KERF_JSON_FOREACH(model, picker->models) {
        const char *name = kerf_json_get_string(model, "name", "");
        g_autofree char *whole =
            g_strconcat(name, "@", kerf_json_get_string(picker->vendor, "id", ""), NULL);
        if (g_str_equal(name, favourite) != favoured || is_among(name, not_for_chat) ||
            is_among(name, (const char *const *)hidden) ||
            is_among(whole, (const char *const *)hidden))
            continue;
        named |= g_str_equal(name, typed);
        add_row(picker, name,
                describe_model(model, kerf_json_get_bool(picker->vendor, "local", FALSE)), FALSE,
                "model", kerf_json_string(whole));
    }
    return named;
}

static void
list_models(Picker *picker)
{
    const char *id = kerf_json_get_string(picker->vendor, "id", "");
    const cJSON *session = picker->chat->session;
    gboolean is_current =
        !picker->first_run && g_str_equal(kerf_json_get_string(session, "vendor", ""), id);
    const char *favourite = is_current ? kerf_json_get_string(session, "model", "")
                                       : kerf_json_get_string(picker->vendor, "default_model", "");
    g_autofree char *typed = g_strstrip(g_strdup(kerf_editor_text(picker->field)));
    gboolean named = add_models(picker, favourite, TRUE, typed);
    named |= add_models(picker, favourite, FALSE, typed);
    const char *unlisted = *typed != '\0'                                   ? typed
                           : picker->models == NULL && picker->busy == NULL ? favourite
                                                                            : "";
    if (!named && *unlisted != '\0' && strchr(unlisted, ' ') == NULL)
        add_row(picker, unlisted, kerf_json_string("not in the list"), FALSE, "model",
                kerf_json_printf("%s@%s", unlisted, id));
}

void
kerf_picking_list(Picker *picker)
{
    cJSON_Delete(picker->rows);
    picker->rows = cJSON_CreateArray();
    if (picker->stage == VENDORS && picker->offer != NULL)
        list_vendors(picker);
    else if (picker->stage == MODELS)
        list_models(picker);
    picker->list = (KerfList){ .count = cJSON_GetArraySize(picker->rows) };
}
