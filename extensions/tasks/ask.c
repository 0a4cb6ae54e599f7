/* ask.c: the tool that puts a question to the user. */
#include "base/text.h"
#include "tools.h"

enum { SUMMARY_LENGTH = 60 };

static const KerfParam params[] = {
    { "question", KERF_PARAM_STRING, KERF_REQUIRED, NULL, "{\"minLength\":1,\"maxLength\":2000}" },
    { "options", KERF_PARAM_ARRAY, KERF_OPTIONAL, NULL,
      "{\"maxItems\":20,\"items\":{\"type\":\"string\",\"minLength\":1,\"maxLength\":500}}" },
    { "multiSelect", KERF_PARAM_BOOL, KERF_OPTIONAL, NULL, NULL },
};

static char *
ask_run(KerfCall *call, GError **error)
{
    g_autoptr(cJSON) result =
        kerf_call_request(call, "user.ask",
                          kerf_json_object("question", tasks_argument(call, "question"), "options",
                                           tasks_argument(call, "options"), "multiple",
                                           tasks_argument(call, "multiSelect"), NULL),
                          error);
    if (result == NULL)
        return NULL;
    g_auto(GStrv) choices = kerf_json_get_strv(result, "choices");
    g_autofree char *chosen = g_strjoinv("; ", choices);
    const char *text = kerf_json_get_string(result, "text", "");
    g_autofree char *answer =
        g_strconcat(chosen, *chosen != '\0' && *text != '\0' ? "; " : "", text, NULL);
    g_autofree char *summary = kerf_text_headline(answer, SUMMARY_LENGTH);
    kerf_call_set_summary(call, "%s", *answer != '\0' ? summary : "none");
    kerf_call_set_data(call, kerf_json_object("answer", kerf_json_string(answer), NULL));
    return *answer != '\0' ? g_strconcat("The user answered: ", answer, NULL)
                           : g_strdup("The user chose none.");
}

const KerfTool tasks_ask_user = {
    .name = "ask_user",
    .summary =
        "Ask the user to make a choice that is theirs. They can always answer in their own words.",
    .effect = KERF_EFFECT_STATE,
    .subject = "question",
    TASKS_PARAMS(params),
    .run = ask_run,
};
