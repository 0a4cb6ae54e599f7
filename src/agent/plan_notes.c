#include "agent/plan_notes.h"

#define READ_ONLY                                                                                  \
    "Plan mode is on: nothing may be changed. Tools that write are refused, and commands run in "  \
    "a "                                                                                           \
    "read-only sandbox. "
#define FIELDS                                                                                     \
    "(goal: string, steps: string[], verification: string, key_files?: string[], risks?: string)"

const char kerf_plan_note_of_ending[] =
    "Plan mode is off, and no plan is being built. You may change files, as the user asks.";

static const char *const notes[] = {
    [KERF_PHASE_PLANNING] = READ_ONLY
    "Study the code that the request touches, and settle what is the user's choice with ask_user. "
    "Then, through call_tool, call create_plan" FIELDS ". Each step is one concrete change, and "
    "verification is a checklist of how to tell that it works. If the user only asks a question, "
    "just answer it.",
    [KERF_PHASE_REVIEW] = READ_ONLY
    "The plan below is with the user for review, and only they can start the building. If they "
    "want it changed, send all of it again: through call_tool, call update_plan" FIELDS ".",
    [KERF_PHASE_BUILDING] =
        "Plan mode is off, and the user has approved the plan below. Build it, step by step; its "
        "steps are your todo list. When step n is finished, write [DONE:n] in your reply, and go "
        "on "
        "until all are. If the plan proves wrong, say so and ask.",
    [KERF_PHASE_RETRO] =
        "Every step of the plan below is ticked. Now check the work against its Verification, by "
        "running things, and mend what you can. Then, through call_tool, call "
        "complete_plan(verificationResults: [{item: string, passed: boolean, evidence: string}], "
        "note?: string). Evidence is what you saw. Report a failed item as failed.",
};

char *
kerf_plan_note(KerfPhase phase, const char *plan, const char *path)
{
    g_autofree char *lead = path != NULL
                                ? g_strdup_printf("%s The plan is saved in %s.", notes[phase], path)
                                : g_strdup(notes[phase]);
    return g_strjoin("\n\n", lead, plan, NULL);
}
