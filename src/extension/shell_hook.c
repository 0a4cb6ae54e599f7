#include "extension/shell_hook.h"

#include "base/cleaner.h"
#include "base/error.h"
#include "base/text.h"

#include <kerf/extension.h>

enum {
    TIMEOUT_MS = 60000,
    UNATTENDED_TIMEOUT_MS = 5000,
    MOST_OUTPUT_MB = 1,
    MOST_OUTPUT = MOST_OUTPUT_MB << 20,
    MOST_QUOTED = 4000,
    FIXED_ARGUMENTS = 5,
    /* before the files */
};

typedef struct {
    GString *out, *all;
} Output;

static gboolean
collect(int channel, const char *bytes, gsize length, gpointer data)
{
    Output *output = data;
    if (channel == KERF_CHANNEL_OUT)
        g_string_append_len(output->out, bytes, MIN(length, MOST_OUTPUT - output->out->len));
    g_string_append_len(output->all, bytes, MIN(length, MOST_QUOTED - output->all->len));
    return TRUE;
}

static char *
clean(const GString *bytes)
{
    g_autoptr(KerfCleaner) cleaner = kerf_cleaner_new();
    GString *text = g_string_new(NULL);
    kerf_cleaner_feed(cleaner, bytes->str, bytes->len, text);
    kerf_cleaner_finish(cleaner, text);
    return g_strstrip(g_string_free(text, FALSE));
}

/* The files that are there now are its arguments. None of them can pass for an option. */
static GStrv
arguments_for(const char *command, const cJSON *event)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "bash", "-c", "--", command, "hook", NULL);
    KERF_JSON_FOREACH(file, kerf_json_get(event, "files")) {
        const char *path = kerf_json_get_string(file, "path", "");
        g_autofree char *word = g_strconcat(strchr("-+@", *path) != NULL ? "./" : "", path, NULL);
        if (g_str_equal(kerf_json_get_string(file, "kind", ""), "file") &&
            !g_str_equal(kerf_json_get_string(file, "status", ""), "deleted"))
            g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

/* A guard that cannot run stops what it guards. */
static cJSON *
answer_failure(const char *name, const char *words)
{
    if (g_str_has_prefix(name, "tool:before:") || g_str_equal(name, "input") ||
        g_str_equal(name, "compact:before"))
        return kerf_json_object("skip", kerf_json_bool(TRUE), "reason", kerf_json_string(words),
                                NULL);
    if (g_str_has_prefix(name, "tool:after:") || g_str_equal(name, "files:changed") ||
        g_str_equal(name, "changes:before"))
        return kerf_json_object("appendText", kerf_json_printf("The user's hook failed. %s", words),
                                NULL);
    return kerf_json_object("error", kerf_json_bool(TRUE), "text", kerf_json_string(words), NULL);
}

static cJSON *
answer_success(const char *name, const GString *out)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(cJSON) answer = kerf_json_parse(out->str, out->len, &fault);
    if (cJSON_IsObject(answer))
        return g_steal_pointer(&answer);
    /* An answer that could not be read may have said "skip". */
    if (out->str[strspn(out->str, " \t\r\n")] == '{' &&
        (out->len == MOST_OUTPUT || g_error_matches(fault, KERF_ERROR, KERF_ERROR_TOO_LARGE))) {
        g_autofree char *words =
            out->len == MOST_OUTPUT
                ? g_strdup_printf("The hook's answer is over %d MB.", MOST_OUTPUT_MB)
                : g_strdup_printf("The hook's answer is %s.", fault->message);
        return answer_failure(name, words);
    }
    g_autofree char *text = g_str_equal(name, "before_agent_start") ? clean(out) : NULL;
    return kerf_json_object("appendTurnContext", kerf_json_string(text), NULL);
}

cJSON *
kerf_shell_hook_run(KerfGate *gate, const KerfTicket *ticket, const char *command,
                    const cJSON *event)
{
    const char *name = kerf_json_get_string(event, "event", "");
    g_auto(GStrv) argv = arguments_for(command, event);
    if (g_str_equal(name, "files:changed") && argv[FIXED_ARGUMENTS] == NULL)
        return NULL;
    char *printed = kerf_json_print(event);
    g_autoptr(GBytes) input = g_bytes_new_take(printed, strlen(printed));
    g_autoptr(GString) out = g_string_new(NULL), all = g_string_new(NULL);
    KerfCommand wanted = { (const char *const *)argv,
                           .timeout_ms = ticket->unattended ? UNATTENDED_TIMEOUT_MS : TIMEOUT_MS,
                           .on_output = collect, .data = &(Output){ out, all }, .input = input };
    g_auto(KerfTicket) own = { ticket->call_id,
                               ticket->cancellable,
                               .waived = TRUE,
                               .author = ticket->author,
                               .read_only = ticket->read_only,
                               .unattended = ticket->unattended,
                               .configured = TRUE };
    KerfOutcome outcome = { 0 };
    g_autoptr(GError) error = NULL;
    kerf_gate_settle(gate);
    guint writes = kerf_gate_writes(gate);
    gboolean ran = kerf_gate_run(gate, &own, command, &wanted, &outcome, &error);
    g_free(outcome.note);
    if (!ran)
        return answer_failure(name, error->message);

    g_autofree char *said = clean(all), *line = kerf_text_headline(command, 80);
    g_autofree char *words = outcome.exit.end != KERF_END_EXITED
                                 ? g_strdup_printf("`%s` was stopped before it ended.", line)
                                 : g_strdup_printf("`%s` exited with %d%s%s", line,
                                                   outcome.exit.code, *said ? ":\n" : ".", said);
    cJSON *answer = outcome.exit.end == KERF_END_EXITED && outcome.exit.code == 0
                        ? answer_success(name, out)
                        : answer_failure(name, words);
    kerf_gate_settle(gate);
    if (kerf_gate_writes(gate) != writes && kerf_json_get(answer, "appendText") == NULL)
        kerf_json_set(answer, "appendText",
                      kerf_json_printf("The user's hook `%s` then changed files. Read them again "
                                       "before you edit them.",
                                       line));
    return answer;
}
