#include "completion.h"

#include "base/text.h"
#include "candidates.h"
#include "console.h"
#include "subcommands.h"

#include <string.h>

enum { DESCRIPTION_LENGTH = 60 };

/* What the finished words of a line amount to. */
typedef struct {
    GPtrArray *operands;     /* borrowed words that are not flags or their values */
    const KerfFlag *waiting; /* its value comes next */
    const char *profile;
    gboolean flags_ended;
    guint second_operand; /* how many words come before it */
} Line;

static const KerfFlag *
flag_before_value(const char *word)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    return strchr(word, '=') != NULL ? kerf_flag_find(name) : NULL;
}

static gboolean
is_value_of(const KerfFlag *flag, const char *word)
{
    return flag != NULL && flag->value != NULL && (*flag->value != '[' || *word != '-');
}

static void
note_value(Line *line, const KerfFlag *flag, const char *value)
{
    if (flag == kerf_flag_find("--profile"))
        line->profile = value;
}

static void
read_word(Line *line, char *word)
{
    const KerfFlag *flag = g_steal_pointer(&line->waiting);
    /* --local takes only a model's file, so another word there may be the subcommand. */
    if (flag == kerf_flag_find("--local") && kerf_subcommand_find(word) != kerf_subcommands())
        flag = NULL;
    if (is_value_of(flag, word))
        note_value(line, flag, word);
    else if (line->flags_ended || *word != '-' || word[1] == '\0')
        g_ptr_array_add(line->operands, word);
    else if (g_str_equal(word, "--"))
        line->flags_ended = TRUE;
    else if ((flag = flag_before_value(word)) != NULL)
        note_value(line, flag, strchr(word, '=') + 1);
    else
        line->waiting = kerf_flag_find(word);
}

/* A word that a shell would have to quote is left out, since a cloned repository can name
 * sessions. */
static gboolean
is_plain(const char *word)
{
    return g_regex_match_simple("^[\\w.@+:/-]+\\z", word, G_REGEX_RAW, 0) && g_str_is_ascii(word);
}

/* Takes `offers`. The first `kept` bytes of `typed` are a flag and its "=". */
static void
print_words(cJSON *offers, const char *typed, int kept)
{
    kerf_console_say("words");
    KERF_JSON_FOREACH(offer, offers) {
        if (!is_plain(offer->string) || !g_str_has_prefix(offer->string, typed + kept))
            continue;
        g_autofree char *headline = kerf_text_headline(offer->valuestring, DESCRIPTION_LENGTH);
        g_autofree char *description = kerf_text_visible(headline, "");
        kerf_console_say("%.*s%s\t%s", kept, typed, offer->string, description);
    }
    cJSON_Delete(offers);
}

static void
complete_value(const char *placeholder, const char *typed, int kept)
{
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(placeholder), "[]", ' '));
    if (g_str_has_prefix(bare, "FILE"))
        kerf_console_say("files");
    else if (g_str_has_prefix(bare, "FOLDER"))
        kerf_console_say("folders");
    else
        print_words(kerf_candidates(bare), typed, kept);
}

static cJSON *
flags_of(const KerfSubcommand *subcommand)
{
    /* --local can use --yes. */
    KerfFlagGroups groups =
        subcommand->flags | (subcommand->flags & KERF_FLAGS_CONVERSATION ? KERF_FLAGS_YES : 0);
    cJSON *offers = cJSON_CreateObject();
    for (const KerfFlag *flag = kerf_flags(); flag->name != NULL; flag++) {
        g_autofree char *word = g_strconcat("--", flag->name, NULL);
        if ((flag->group & groups) == flag->group)
            kerf_json_set(offers, word, kerf_json_string(flag->help));
    }
    return offers;
}

static cJSON *
verbs_of(const KerfSubcommand *subcommand)
{
    cJSON *offers = cJSON_CreateObject();
    for (const KerfForm *verb = subcommand->verbs; verb->usage != NULL; verb++) {
        g_autofree char *word = g_strndup(verb->usage, strcspn(verb->usage, " "));
        kerf_json_set(offers, word, kerf_json_string(verb->help));
    }
    return offers;
}

static cJSON *
subcommand_names(void)
{
    cJSON *offers = cJSON_CreateObject();
    for (const KerfSubcommand *at = kerf_subcommands() + 1; at->name != NULL; at++) {
        const char *help = kerf_subcommand_form(at, 0)->help;
        kerf_json_set(offers, at->name,
                      kerf_json_printf("%s%s", help, at->verbs ? ", and more" : ""));
    }
    return offers;
}

static void
complete_operand(const Line *line, const KerfSubcommand *subcommand, const char *typed)
{
    guint done = line->operands->len - 1;
    if (subcommand->verbs != NULL && done == 0) {
        print_words(verbs_of(subcommand), typed, 0);
        return;
    }
    const KerfForm *form = subcommand->verbs != NULL
                               ? kerf_subcommand_verb(subcommand, line->operands->pdata[1])
                               : &subcommand->form;
    if (form != NULL && g_str_has_suffix(form->usage, "COMMAND...")) {
        kerf_console_say("command %u", line->second_operand);
        return;
    }
    g_auto(GStrv) placeholders = g_strsplit(form != NULL ? form->usage : "", " ", -1);
    complete_value(done < g_strv_length(placeholders) ? placeholders[done] : "", typed, 0);
}

static void
complete(const Line *line, const char *typed)
{
    const KerfSubcommand *subcommand =
        kerf_subcommand_find(line->operands->len > 0 ? line->operands->pdata[0] : NULL);
    const KerfFlag *joined = line->flags_ended ? NULL : flag_before_value(typed);
    if (is_value_of(line->waiting, typed))
        complete_value(line->waiting->value, typed, 0);
    else if (joined != NULL && joined->value != NULL)
        complete_value(joined->value, typed, (int)strcspn(typed, "=") + 1);
    else if (*typed == '-' && !line->flags_ended)
        print_words(flags_of(subcommand), typed, 0);
    else if (line->operands->len == 0)
        print_words(subcommand_names(), typed, 0);
    else
        complete_operand(line, subcommand, typed);
}

int
kerf_completion_print(char **words)
{
    if (words[0] == NULL)
        return kerf_console_misuse("--complete needs the words of a command line.");
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    Line line = { operands, .profile = g_getenv("KERF_PROFILE") };
    for (; words[1] != NULL; words++) {
        read_word(&line, *words);
        line.second_operand += operands->len < 2;
    }
    if (line.profile != NULL && *line.profile != '\0')
        kerf_cli_use_profile(line.profile, NULL);
    complete(&line, *words);
    return kerf_console_outcome(NULL);
}
