#include "terminal/widgets/editor_folds.h"

#include "base/picture.h"

#include <string.h>

enum { MOST_LINES = 10, MOST_CHARACTERS = 1000, LONGEST_TOKEN = 48 };

struct KerfFolds {
    GHashTable *pastes, *pictures; /* by token; the first has every token, and owns them */
};

KerfFolds *
kerf_folds_new(void)
{
    KerfFolds *folds = g_new(KerfFolds, 1);
    folds->pastes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    folds->pictures =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)cJSON_Delete);
    return folds;
}

void
kerf_folds_free(KerfFolds *folds)
{
    g_hash_table_unref(folds->pictures);
    g_hash_table_unref(folds->pastes);
    g_free(folds);
}

const char *
kerf_folds_add(KerfFolds *folds, const char *pasted)
{
    glong lines = 0, characters = g_utf8_strlen(pasted, -1);
    for (const char *at = pasted; *at != '\0'; at++)
        lines += *at == '\n' || at[1] == '\0';
    if (folds == NULL || (lines <= MOST_LINES && characters <= MOST_CHARACTERS))
        return pasted;
    guint number = g_hash_table_size(folds->pastes) - g_hash_table_size(folds->pictures) + 1;
    char *token = g_strdup_printf("[Paste %u: %ld %s]", number, lines > 1 ? lines : characters,
                                  lines > 1 ? "lines" : "characters");
    g_hash_table_insert(folds->pastes, token, g_strdup(pasted));
    return token;
}

const char *
kerf_folds_add_picture(KerfFolds *folds, cJSON *picture)
{
    char *token = kerf_picture_label(picture);
    g_hash_table_replace(folds->pictures, token, picture);
    g_hash_table_replace(folds->pastes, token, g_strdup(token));
    return token;
}

/* The paste whose token `text` starts with, or NULL. */
static const char *
paste_at(const KerfFolds *folds, const char *text, gsize *length)
{
    if (folds == NULL || *text != '[')
        return NULL;
    char token[LONGEST_TOKEN + 1] = { 0 };
    for (*length = 0; *length < LONGEST_TOKEN && text[*length] != '\0';) {
        token[*length] = text[*length];
        if (token[(*length)++] == ']')
            return g_hash_table_lookup(folds->pastes, token);
    }
    return NULL;
}

cJSON *
kerf_folds_pictures(const KerfFolds *folds, const char *text)
{
    g_autoptr(cJSON) pictures = cJSON_CreateArray();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const char *at = text; (at = strchr(at, '[')) != NULL; at++) {
        gsize length;
        g_autofree char *token = paste_at(folds, at, &length) ? g_strndup(at, length) : NULL;
        cJSON *picture = token != NULL ? g_hash_table_lookup(folds->pictures, token) : NULL;
        if (picture != NULL && g_hash_table_add(seen, picture))
            cJSON_AddItemToArray(pictures, kerf_json_copy(picture));
    }
    return pictures->child != NULL ? g_steal_pointer(&pictures) : NULL;
}

gboolean
kerf_folds_find(const KerfFolds *folds, const char *text, gsize at, gsize *start, gsize *end)
{
    if (folds == NULL || g_hash_table_size(folds->pastes) == 0)
        return FALSE;
    gsize reach = MIN(at, LONGEST_TOKEN), length;
    const char *open = memrchr(text + at - reach, '[', reach + 1);
    if (open == NULL || paste_at(folds, open, &length) == NULL || open + length <= text + at)
        return FALSE;
    *start = open - text;
    *end = *start + length;
    return TRUE;
}

char *
kerf_folds_expand(const KerfFolds *folds, const char *text)
{
    GString *whole = g_string_new(NULL);
    while (*text != '\0') {
        gsize length;
        const char *paste = paste_at(folds, text, &length);
        if (paste != NULL)
            g_string_append(whole, paste);
        else
            g_string_append_c(whole, *text);
        text += paste != NULL ? length : 1;
    }
    return g_string_free(whole, FALSE);
}
