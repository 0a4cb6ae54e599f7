#include "terminal/tally.h"

#include <string.h>

void
kerf_tally_clear(KerfTally *tally)
{
    kerf_spending_clear(&tally->spending);
    g_clear_pointer(&tally->files, g_tree_unref);
    g_clear_pointer(&tally->branch, g_free);
}

static gint64
count_of(const cJSON *object, const char *key)
{
    return CLAMP(kerf_json_get_int(object, key, 0), 0, G_MAXINT32);
}

void
kerf_tally_reply(KerfTally *tally, const cJSON *usage)
{
    if (usage != NULL)
        tally->context_tokens = count_of(usage, "input") + count_of(usage, "output");
}

static int
compare_paths(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused)
{
    return strcmp(a, b);
}

/* Takes over the entry of the name that it had before. */
static KerfChangedFile *
entry_for(KerfTally *tally, const cJSON *diff)
{
    const char *path = kerf_json_get_string(diff, "path", "");
    const char *before = kerf_json_get_string(diff, "from", path);
    const KerfChangedFile *old = g_tree_lookup(tally->files, before);
    KerfChangedFile *file = g_memdup2(old != NULL ? old : &(KerfChangedFile){ 0 }, sizeof *file);
    g_tree_remove(tally->files, before);
    file->path = g_strdup(path);
    g_tree_replace(tally->files, file->path, file);
    return file;
}

void
kerf_tally_files(KerfTally *tally, const cJSON *files)
{
    if (tally->files == NULL)
        tally->files = g_tree_new_full(compare_paths, NULL, g_free, g_free);
    KERF_JSON_FOREACH(diff, files) {
        KerfChangedFile *file = entry_for(tally, diff);
        char mark = g_ascii_toupper(*kerf_json_get_string(diff, "status", "modified"));
        file->added += count_of(diff, "added");
        file->removed += count_of(diff, "removed");
        if (file->mark == 'A' && mark == 'D')
            g_tree_remove(tally->files, file->path);
        else if (file->mark == 'D' && mark == 'A')
            file->mark = 'M';
        else if (file->mark == 0 || (file->mark != 'A' && mark != 'M'))
            file->mark = mark;
    }
}
