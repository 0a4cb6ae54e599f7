#include "permission/plain.h"

#include <string.h>

/* Whatever their arguments. */
static const char *const harmless[] = {
    "basename", "cat",     "cd",        "cmp",   "column", "comm", "cut",  "df",
    "diff",     "dirname", "du",        "echo",  "false",  "grep", "head", "id",
    "jq",       "ls",      "md5sum",    "nl",    "nproc",  "od",   "pwd",  "readlink",
    "realpath", "seq",     "sha256sum", "stat",  "tac",    "tail", "tr",   "true",
    "type",     "uname",   "wc",        "which", "whoami", NULL,
};

/* Their arguments, each after a newline, must match `needed` and not `barred`. */
static const struct {
    const char *name, *needed, *barred;
} careful[] = {
    { "find", "", "\n-(exec|ok|delete|fprint|fls)" },
    { "rg", "", "\n--(pre|hostname-bin)" },
    { "sort", "", "\n(-\\w*o|--o|--co)" },
    { "tree", "", "\n-\\w*[oR]" },
    { "uniq", "", "\n[^-]|\n--?(\n|$)" },
    { "sed", "^\n-n\n(\\d+|\\$)(,(\\d+|\\$))?p(\n[^-][^\n]*)*$", "(?!)" },
    { "git",
      "^(\n--no-pager)?\n((blame|cat-file|describe|diff|grep|log|ls-files|ls-tree|merge-base|"
      "rev-list|rev-parse|shortlog|show|status|stash\nlist)(\n|$)|"
      "(branch|remote|tag)(\n(-a|-r|-v|-vv|--list|--show-current))*$)",
      "\n(--ou|--op|-\\w*O)" },
};

static gboolean
arguments_match(char *const *words, const char *pattern)
{
    g_autofree char *joined = g_strjoinv("\n", (char **)words);
    return g_regex_match_simple(pattern, joined + strlen(words[0]),
                                G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

gboolean
kerf_plain_words(char *const *words)
{
    for (gsize i = 0; i < G_N_ELEMENTS(careful); i++) {
        if (strcmp(words[0], careful[i].name) == 0)
            return !g_strv_contains((const char *const *)words, KERF_WORD_UNKNOWN) &&
                   arguments_match(words, careful[i].needed) &&
                   !arguments_match(words, careful[i].barred);
    }
    return g_strv_contains(harmless, words[0]);
}

gboolean
kerf_plain_filter(char *const *words)
{
    const char *const filters[] = { "cat", "head", "tail", "wc", "true", NULL };
    return g_strv_contains(filters, words[0]) &&
           arguments_match(words, "^(\n-[nc]\n\\d+|\n-[nclw]?\\d*)*$");
}

gboolean
kerf_plain_text(const char *text)
{
    g_autoptr(KerfScript) script = kerf_script_parse(text);
    gboolean plain = !script->unparsed && !script->intricate;
    for (guint i = 0; plain && i < script->commands->len; i++)
        plain = kerf_plain_words(script->commands->pdata[i]);
    for (guint i = 0; plain && i < script->redirections->len; i++)
        plain = !((const KerfRedirection *)script->redirections->pdata[i])->writes;
    return plain;
}
