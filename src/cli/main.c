#include "base/passphrase.h"
#include "console.h"
#include "subcommands.h"

#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "kerf: a coding agent that shows you each change before it lands\n"
    "\n"
    "Usage:\n"
    "  kerf [PROMPT]              the full screen, in this folder\n"
    "  kerf exec PROMPT|-         one turn; the answer on stdout, progress on stderr\n"
    "  kerf tool [NAME [JSON|-]]  run one tool without a model; with no NAME, list them\n"
    "  kerf sandbox -- CMD...     run a command as the agent would\n"
    "  kerf undo [--yes]          take back the last turn's file changes\n"
    "  kerf login [VENDOR|--list] store a vendor's key, or list the keys\n"
    "  kerf logout VENDOR         remove a stored key\n"
    "  kerf profile [VERB ...]    list, create, export, import or delete profiles\n"
    "  kerf extension [VERB ...]  list extensions, switch one on or off, or write a new one\n"
    "  kerf doctor                check the set-up\n"
    "\n"
    "Flags:\n"
    "  --auto                     apply edits and run sandboxed commands without asking\n"
    "  --plan                     change nothing; look around and draw up a plan\n"
    "  --allow RULE               allow this for one run, such as domain:example.org\n"
    "  --review, --no-review      show what a command changed first, or ask before it runs\n"
    "  --add-dir PATH             count another folder as part of the workspace\n"
    "  --profile NAME             use another set of settings, keys and sessions\n"
    "  --trust                    use this folder's own settings and extensions for one run\n"
    "  -c, --continue             reopen this folder's latest session\n"
    "  -r, --resume [ID]          reopen a session, or choose one\n"
    "  --json                     print events, one a line (not for the full screen)\n"
    "  --model NAME[@VENDOR]      the model, or a preset\n"
    "  --local [FILE.gguf]        run a model on this machine; --yes agrees to download one\n"
    "  --base-url URL             its server, such as http://127.0.0.1:8080/v1\n"
    "  --api-key KEY              its key; API_KEY or settings.json keeps it out of your history\n"
    "  --style FORMAT             openai, responses, anthropic, gemini or ollama\n"
    "  --system TEXT              add to a new session's system prompt\n"
    "  --sandbox full|basic|none  how commands are confined\n"
    "  --extension-dirs DIR,...   more folders of extensions\n"
    "  --mcp-config FILE          another file of MCP servers\n"
    "  -h, --help; -V, --version\n"
    "\n"
    "Exit status: 0 done, 1 failed, 2 wrong usage, 130 interrupted.";

static const struct {
    const char *name;
    int (*run)(KerfInvocation *invocation, char **words);
    gboolean has_session;
} subcommands[] = {
    { "exec", kerf_cli_exec, TRUE },
    { "tool", kerf_cli_tool, FALSE },
    { "sandbox", kerf_cli_sandbox, FALSE },
    { "undo", kerf_cli_undo, FALSE },
    { "doctor", kerf_cli_doctor, FALSE },
    { "login", kerf_cli_login, FALSE },
    { "logout", kerf_cli_logout, FALSE },
    { "profile", kerf_cli_profile, FALSE },
    { "extension", kerf_cli_extension, FALSE },
};

static int
dispatch(KerfInvocation *invocation)
{
    gboolean on_profiles = g_strcmp0(invocation->words[0], "profile") == 0;
    if (invocation->yes && !invocation->local && g_strcmp0(invocation->words[0], "undo") != 0 &&
        !on_profiles)
        return kerf_console_misuse(
            "--yes is for kerf undo, kerf profile and --local. Did you mean --auto?");
    if (invocation->list && g_strcmp0(invocation->words[0], "login") != 0)
        return kerf_console_misuse("--list is for kerf login.");
    g_autoptr(GError) error = NULL;
    if (!on_profiles && !kerf_cli_use_profile(invocation->profile, &error))
        return kerf_console_outcome(error);
    for (gsize i = 0; i < G_N_ELEMENTS(subcommands); i++) {
        if (g_strcmp0(invocation->words[0], subcommands[i].name) != 0)
            continue;
        if (!subcommands[i].has_session && kerf_json_get(invocation->session, "resume") != NULL)
            return kerf_console_misuse("Only kerf and kerf exec can reopen a session.");
        if (!subcommands[i].has_session && invocation->local)
            return kerf_console_misuse("--local is for kerf and kerf exec.");
        kerf_json_set(invocation->session, "saved", kerf_json_bool(subcommands[i].has_session));
        return subcommands[i].run(invocation, invocation->words + 1);
    }
    return kerf_cli_screen(invocation, invocation->words);
}

/* /proc shows the environment that a process began with, keys included, so it moves to the heap. */
static void
conceal_environment(void)
{
    for (char **variable = environ; *variable != NULL; variable++) {
        char *shown = *variable;
        *variable = g_strdup(shown);
        memset(shown, 0, strlen(shown));
    }
}

int
main(int argc G_GNUC_UNUSED, char **argv)
{
    /* A closed pipe and a file size limit are then errors like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Each arena keeps the most that its threads ever used. */
    mallopt(M_ARENA_MAX, 2);
    kerf_passphrase_take_from_environment();
    conceal_environment();

    g_auto(KerfInvocation) invocation = { 0 };
    g_autoptr(GError) error = NULL;
    if (!kerf_invocation_parse(&invocation, argv, &error))
        return kerf_console_misuse(error->message);
    if (!invocation.help && !invocation.version)
        return dispatch(&invocation);
    kerf_console_say("%s", invocation.help ? help : "kerf " KERF_VERSION);
    return kerf_console_fault() == 0 ? KERF_EXIT_DONE : KERF_EXIT_FAILED;
}
