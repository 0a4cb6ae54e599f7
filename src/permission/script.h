/* script.h: takes a shell command apart with tree-sitter-bash, so that each part can be judged. It
 * runs nothing. */
#pragma once

#include <glib.h>

/* Stands for a word that only running the command would tell. No rule can hold it. */
#define KERF_WORD_UNKNOWN "\xff"

typedef struct {
    char *path; /* as written, or KERF_WORD_UNKNOWN */
    gboolean writes;
} KerfRedirection;

typedef struct {
    /* The words of each command in a pipeline, list, subshell or substitution, and in the text that
     * is given to a shell or to eval. */
    GPtrArray *commands;
    GPtrArray *redirections; /* to and from files */
    gboolean unparsed;       /* there may be more parts than these */
    gboolean intricate; /* it sets variables or defines functions, which change what words mean */
} KerfScript;

KerfScript *kerf_script_parse(const char *text);
void kerf_script_free(KerfScript *script);

gboolean kerf_word_is_unknown(const char *word);

/* `word` without its folder. Borrowed from it. */
const char *kerf_word_program(const char *word);

/* Whether the command's later words may name another program to run, as those of env or xargs do.
 */
gboolean kerf_words_wrap(char *const *words);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfScript, kerf_script_free)
