/* turns_model.c: the turns that call the model. */
#include "agent/inbox.h"
#include "base/picture.h"
#include "session/restore.h"
#include "session/turns.h"

static const char clarify_note[] =
    "The user wants to be asked before you work on their request: the one above, or else their "
    "latest. Look at the code as far as you need to see what is unclear. Then ask with ask_user, "
    "one question at a time and at most five, each with the likely answers as options, best first. "
    "Ask nothing that the code can tell you. Then say in a few lines what you have understood, and "
    "do it.";

static const char init_note[] =
    "Write an AGENTS.md at the root of this workspace, for a coding agent that is new to it. First "
    "read the README, the build and CI files, some typical code and tests, and any instructions "
    "for "
    "other agents, such as CLAUDE.md or .cursorrules. Say what the project is; the exact commands "
    "to "
    "build it, test it, run one test and lint it; how it is laid out; and the conventions and "
    "traps "
    "that one file would not show. Put in only what you have seen, and no general advice. Keep it "
    "under 60 lines. If there is one already, improve it and keep what it says. Tell the user that "
    "it counts from the next session.";

/* `note` may be NULL. */
static void
prompt(KerfParts *parts, const cJSON *command, const char *text, const char *note,
       GCancellable *cancellable)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) images = NULL;
    if (!kerf_pictures_admit(command, &images, &error)) {
        kerf_agent_refuse(&parts->agent, error->message);
        return;
    }
    g_autofree char *undone = kerf_restore_note(parts);
    g_autofree char *both = undone != NULL ? g_strjoin("\n\n", undone, note, NULL) : g_strdup(note);
    kerf_agent_prompt(&parts->agent, text, images, both, cancellable);
}

/* NULL if it is missing or blank. */
static char *
words_of(const cJSON *command, const char *key)
{
    g_autofree char *words = g_strstrip(g_strdup(kerf_json_get_string(command, key, "")));
    return *words != '\0' ? g_steal_pointer(&words) : NULL;
}

static void
take_prompt(KerfParts *parts, const cJSON *command, GCancellable *cancellable)
{
    g_autofree char *context = words_of(command, "context");
    const char *fault = context != NULL ? kerf_prompt_fault(context) : NULL;
    if (fault != NULL)
        kerf_agent_refuse(&parts->agent, fault);
    else
        prompt(parts, command, kerf_json_get_string(command, "text", ""), context, cancellable);
}

static void
clarify(KerfParts *parts, const cJSON *command, GCancellable *cancellable)
{
    g_autofree char *request = words_of(command, "text");
    g_autofree char *typed = g_strjoin(" ", "/clarify", request, NULL);
    prompt(parts, command, typed, clarify_note, cancellable);
}

static void
init(KerfParts *parts, const cJSON *command, GCancellable *cancellable)
{
    if (kerf_gate_mode(parts->gate) == KERF_MODE_PLAN)
        kerf_agent_refuse(&parts->agent, "/init writes a file, so leave Plan mode first.");
    else
        prompt(parts, command, "/init", init_note, cancellable);
}

static void
build_plan(KerfParts *parts, const cJSON *command, GCancellable *cancellable)
{
    g_autoptr(GError) error = NULL;
    KerfMode mode;
    g_autofree char *undone = kerf_restore_note(parts);
    if (kerf_mode_parse(kerf_json_get_string(command, "mode", "normal"), &mode, &error))
        kerf_agent_build(&parts->agent, mode, undone, cancellable);
    else
        kerf_agent_refuse(&parts->agent, error->message);
}

static void
compact(KerfParts *parts, const cJSON *command, GCancellable *cancellable)
{
    g_autofree char *focus = words_of(command, "focus");
    kerf_agent_compact(&parts->agent, focus, cancellable);
}

static void
code_review(KerfParts *parts, const cJSON *command, GCancellable *cancellable)
{
    g_autofree char *branch = words_of(command, "branch");
    kerf_agent_review(&parts->agent, branch, cancellable);
}

const KerfTurnKind kerf_turns_model[] = {
    { "prompt", take_prompt },
    { "clarify", clarify },
    { "init", init },
    { "build_plan", build_plan },
    { "compact", compact },
    { "code_review", code_review },
    { 0 },
};
