#include "syntax/catalog.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"

enum { MAX_SHEBANG = 256 };

static void
add_folder(GPtrArray *grammars, const char *path, gboolean bundled)
{
    g_autoptr(GPtrArray) names = kerf_sorted_names(path);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (name[0] == '.')
            continue;
        g_autofree char *entry = g_build_filename(path, name, NULL);
        g_ptr_array_add(grammars, kerf_grammar_open(entry, bundled));
    }
}

static gpointer
list_grammars(G_GNUC_UNUSED gpointer data)
{
    g_autofree char *users = kerf_path_config("grammars");
    g_autofree char *bundled = kerf_path_bundled("grammars");
    GPtrArray *grammars = g_ptr_array_new();
    add_folder(grammars, users, FALSE);
    add_folder(grammars, bundled, TRUE);
    g_ptr_array_add(grammars, NULL);
    return g_ptr_array_free(grammars, FALSE);
}

static KerfGrammar *const *
all_grammars(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, list_grammars, NULL);
}

/* The first of that name that works, so a user's broken grammar leaves the bundled one in use. */
static KerfGrammar *
by_name(const char *name, const char *kind)
{
    for (KerfGrammar *const *each = all_grammars(); *each != NULL; each++) {
        if (g_ascii_strcasecmp(kerf_grammar_name(*each), name) == 0 &&
            kerf_grammar_language(*each, NULL) != NULL &&
            (kind == NULL || kerf_grammar_query(*each, kind, NULL) != NULL))
            return *each;
    }
    return NULL;
}

/* Goes by way of the name, so that a grammar takes over the lists of the one that it replaces. */
static KerfGrammar *
by_list(const char *list, const char *word, const char *kind)
{
    KerfGrammar *found = NULL;
    for (KerfGrammar *const *each = all_grammars(); *each != NULL; each++) {
        if (found == NULL && kerf_grammar_lists(*each, list, word))
            found = by_name(kerf_grammar_name(*each), kind);
    }
    return found;
}

static KerfGrammar *
by_word(const char *word, const char *kind)
{
    g_autofree char *bare = g_strdup(word);
    KerfGrammar *found = by_name(word, kind);
    found = found != NULL ? found : by_list("aliases", word, kind);
    found = found != NULL ? found : by_list("extensions", word, kind);

    /* As in python3.12 and c++20. */
    gsize length = strlen(bare);
    while (length > 0 && strchr("0123456789.", bare[length - 1]) != NULL)
        bare[--length] = '\0';
    return found == NULL && word[length] != '\0' ? by_word(bare, kind) : found;
}

KerfGrammar *
kerf_syntax_find_by_path(const char *path, const char *kind)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *dot = strrchr(name, '.');
    KerfGrammar *found = by_list("files", name, kind);
    if (found == NULL && dot != NULL)
        found = by_list("extensions", dot + 1, kind);
    return found == NULL && dot != NULL ? by_name(dot + 1, kind) : found;
}

static KerfGrammar *
by_shebang(const char *text, gsize length, const char *kind)
{
    gsize bom = kerf_text_bom_length(text, length);
    g_autofree char *line = g_strndup(text + bom, MIN(length - bom, MAX_SHEBANG));
    if (!g_str_has_prefix(line, "#!"))
        return NULL;
    line[strcspn(line, "\r\n")] = '\0';
    g_auto(GStrv) words = g_strsplit_set(line + 2, " \t", -1);
    for (char **word = words; *word != NULL; word++) {
        g_autofree char *program = g_path_get_basename(*word);
        gboolean belongs_to_env =
            g_str_equal(program, "env") || **word == '-' || strchr(*word, '=') != NULL;
        if (**word != '\0' && !belongs_to_env)
            return by_word(program, kind);
    }
    return NULL;
}

/* As in "rust,ignore", "python title=x" and "{.js}". */
static KerfGrammar *
by_fence(const char *info, const char *kind)
{
    info += strspn(info, " \t{.");
    g_autofree char *word = g_strndup(info, strcspn(info, " \t\r,:{}"));
    return by_word(word, kind);
}

KerfGrammar *
kerf_syntax_find(const char *hint, const char *text, gsize length, const char *kind)
{
    KerfGrammar *found = kerf_syntax_find_by_path(hint, kind);
    found = found != NULL ? found : by_shebang(text, length, kind);
    return found != NULL ? found : by_fence(hint, kind);
}

const TSLanguage *
kerf_syntax_language(const char *name, GError **error)
{
    for (KerfGrammar *const *each = all_grammars(); *each != NULL; each++) {
        if (kerf_grammar_is_bundled(*each) && g_str_equal(kerf_grammar_name(*each), name))
            return kerf_grammar_language(*each, error);
    }
    kerf_fail(error, KERF_ERROR_NOT_FOUND, "kerf was built without the %s grammar.", name);
    return NULL;
}

GStrv
kerf_syntax_known_faults(void)
{
    g_autoptr(GStrvBuilder) faults = g_strv_builder_new();
    for (KerfGrammar *const *each = all_grammars(); *each != NULL; each++) {
        const GError *fault = kerf_grammar_known_fault(*each, "highlights");
        if (fault == NULL)
            continue;
        g_autofree char *bytes = g_strdup_printf("%s %s grammar is not used: %s",
                                                 kerf_grammar_is_bundled(*each) ? "The" : "Your",
                                                 kerf_grammar_name(*each), fault->message);
        g_autofree char *line = kerf_text_from_bytes(bytes, strlen(bytes));
        g_strv_builder_add(faults, line);
    }
    return g_strv_builder_end(faults);
}

char *
kerf_syntax_report(gboolean *sound)
{
    g_autoptr(GString) report = g_string_new(NULL);
    for (KerfGrammar *const *each = all_grammars(); *each != NULL; each++) {
        if (kerf_grammar_query(*each, "highlights", NULL) != NULL)
            g_string_append_printf(report, "%s%s%s", report->len > 0 ? ", " : "",
                                   kerf_grammar_name(*each),
                                   kerf_grammar_is_bundled(*each) ? "" : " (yours)");
    }
    *sound = report->len > 0;
    if (!*sound)
        g_string_append(report, "None, so code is shown as plain text.");
    gsize length_if_sound = report->len;

    g_auto(GStrv) faults = kerf_syntax_known_faults();
    for (char **fault = faults; *fault != NULL; fault++)
        g_string_append_printf(report, "\n%s", *fault);

    g_autofree char *path = kerf_path_bundled("grammars/.missing");
    g_autofree char *missing = NULL;
    if (g_file_get_contents(path, &missing, NULL, NULL))
        g_string_append_printf(report, "\n%s", g_strchomp(missing));
    *sound &= report->len == length_if_sound;
    return kerf_text_from_bytes(report->str, report->len);
}
