#include "listing.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

enum { QUERY_WORDS = 20, IN_NAME = 3, COUNT_BYTES = 80, MISS_BYTES = 2000 };

GPtrArray *
listing_for_model(const GPtrArray *skills)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < skills->len; i++) {
        Skill *skill = skills->pdata[i];
        if (skill->for_model)
            g_ptr_array_add(chosen, skill);
    }
    return chosen;
}

static int
better_first(gconstpointer a, gconstpointer b, gpointer scores)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(scores, *(const gpointer *)b)) -
           GPOINTER_TO_INT(g_hash_table_lookup(scores, *(const gpointer *)a));
}

GPtrArray *
listing_search(const GPtrArray *skills, const char *query)
{
    g_autofree char *folded = g_utf8_casefold(query, -1);
    g_auto(GStrv) words = skill_split_words(folded, QUERY_WORDS);
    g_autoptr(GHashTable) scores = g_hash_table_new(NULL, NULL);
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < skills->len; i++) {
        Skill *skill = skills->pdata[i];
        g_autofree char *description = g_utf8_casefold(skill->description, -1);
        gssize score = *words == NULL;
        for (char **word = words; *word != NULL; word++)
            score += IN_NAME * (strstr(skill->name, *word) != NULL) +
                     (strstr(description, *word) != NULL);
        g_hash_table_insert(scores, skill, GSIZE_TO_POINTER(score));
        if (score > 0)
            g_ptr_array_add(found, skill);
    }
    g_ptr_array_sort_with_data(found, better_first, scores);
    return found;
}

GStrv
listing_names(const GPtrArray *skills)
{
    GStrv names = g_new0(char *, skills->len + 1);
    for (guint i = 0; i < skills->len; i++)
        names[i] = g_strdup(((Skill *)skills->pdata[i])->name);
    return names;
}

static char *
names_within(const GPtrArray *skills, gsize budget)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < skills->len; i++) {
        const char *name = ((Skill *)skills->pdata[i])->name;
        if (text->len + strlen(name) + COUNT_BYTES > budget) {
            g_string_append_printf(text, " and %u more, which list_skills finds", skills->len - i);
            break;
        }
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", name);
    }
    return g_string_free(text, FALSE);
}

char *
listing_within(const GPtrArray *skills, gsize budget)
{
    static const gsize lengths[] = { SKILL_DESCRIPTION_LENGTH, 400, 250, 160, 110, 75, 50, 30 };
    for (gsize step = 0; step < G_N_ELEMENTS(lengths); step++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (guint i = 0; i < skills->len && text->len <= budget; i++) {
            const Skill *skill = skills->pdata[i];
            g_autofree char *description = kerf_text_headline(skill->description, lengths[step]);
            g_string_append_printf(text, "%s- %s: %s", i > 0 ? "\n" : "", skill->name, description);
        }
        if (text->len <= budget)
            return g_strdup(text->str);
    }
    return names_within(skills, budget);
}

Skill *
listing_require(const GPtrArray *skills, const char *name, GError **error)
{
    Skill *skill = skill_find(skills, name);
    if (skill == NULL) {
        g_autofree char *names = names_within(skills, MISS_BYTES);
        g_autofree char *asked = kerf_text_headline(name, SKILL_NAME_LENGTH);
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no skill \"%s\". There are: %s.", asked,
                  skills->len > 0 ? names : "none");
    }
    return skill;
}
