#include "terminal/panes/reading.h"

#include "terminal/panes/picker.h"
#include "terminal/panes/search.h"

gboolean
kerf_reading_input(KerfApp *app, const KerfInput *input)
{
    KerfTranscript *transcript = app->chat->transcript;
    switch (kerf_action_for(KERF_SCOPE_READING, input->key)) {
    case KERF_ACTION_EXPAND:
        kerf_app_flash(app, "Output and thinking are %s.",
                       kerf_transcript_toggle_expanded(transcript) ? "expanded" : "folded");
        return TRUE;
    case KERF_ACTION_SEARCH:
        kerf_search_open(app);
        return TRUE;
    case KERF_ACTION_PICK:
        kerf_picker_open(app);
        return TRUE;
    default:
        return kerf_transcript_act(transcript, kerf_action_for(KERF_SCOPE_SCROLL, input->key));
    }
}
