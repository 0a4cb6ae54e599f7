/* notes.c: the model's scratchpad for one session. */
#include "base/error.h"
#include "live.h"
#include "parts.h"

enum { MOST_BYTES = 8000 };

#define STATE "notes"

static const KerfParam params[] = {
    { "text", KERF_PARAM_STRING, KERF_OPTIONAL, "Lines to add; none to read the notes", NULL },
    { "replace", KERF_PARAM_BOOL, KERF_OPTIONAL, "Put text in place of all the notes", NULL },
};

char *
notes_text(KerfCall *call)
{
    g_autoptr(cJSON) kept = live_kept(call, STATE);
    return g_strdup(cJSON_IsString(kept) ? kept->valuestring : "");
}

static char *
notes_run(KerfCall *call, GError **error)
{
    const char *text = kerf_call_get_string(call, "text", NULL);
    g_autofree char *old = notes_text(call);
    if (text == NULL)
        return g_strdup(*old != '\0' ? old : "There are no notes.");
    gboolean replaces = *old == '\0' || kerf_call_get_bool(call, "replace", FALSE);
    g_autofree char *notes =
        g_strchomp(replaces ? g_strdup(text) : g_strjoin("\n", old, text, NULL));
    if (strlen(notes) > MOST_BYTES) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE,
                  "The notes would be %zu bytes, and may be %d. Replace them with shorter ones.",
                  strlen(notes), MOST_BYTES);
        return NULL;
    }
    live_keep(call, STATE, kerf_json_string(notes));
    kerf_call_set_summary(call, "%zu bytes", strlen(notes));
    return g_strdup("Noted.");
}

const KerfTool session_notes = {
    .name = "session_notes",
    .summary = "Your scratchpad for this session. You get it back word for word after the "
               "conversation has been compacted.",
    .effect = KERF_EFFECT_STATE,
    .on_demand = TRUE,
    .subject = "text",
    MEMORY_PARAMS(params),
    .run = notes_run,
};
