#include "terminal/panes/reading.h"

gboolean
kerf_reading_input(KerfApp *app, const KerfInput *input)
{
    return kerf_transcript_act(app->chat->transcript,
                               kerf_action_for(KERF_SCOPE_SCROLL, input->key));
}
