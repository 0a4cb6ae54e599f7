#include "terminal/browser/marks.h"

#include <string.h>

const char *
kerf_browser_name(const char *path)
{
    const char *slash = *path != '\0' ? memrchr(path, '/', strlen(path) - 1) : NULL;
    return slash != NULL ? slash + 1 : path;
}

char *
kerf_browser_parent(const char *path)
{
    return g_strndup(path, kerf_browser_name(path) - path);
}

gboolean
kerf_browser_is_folder(const char *path)
{
    return g_str_has_suffix(path, "/");
}

static KerfMark
mark_named(const char *status)
{
    static const struct {
        const char *status;
        KerfMark mark;
    } names[] = {
        { "untracked", KERF_MARK_UNTRACKED },   { "ignored", KERF_MARK_IGNORED },
        { "added", KERF_MARK_ADDED },           { "deleted", KERF_MARK_DELETED },
        { "conflicted", KERF_MARK_CONFLICTED },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(status, names[i].status))
            return names[i].mark;
    }
    return KERF_MARK_MODIFIED;
}

static KerfMark
own_mark(const KerfMarks *marks, const char *path)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(marks->by_path, path));
}

static void
mark_parents(KerfMarks *marks, const char *path, KerfMark mark)
{
    char *parent = kerf_browser_parent(path);
    KerfMark old = own_mark(marks, parent);
    if (old == KERF_MARK_CONFLICTED || mark == KERF_MARK_CONFLICTED)
        mark = KERF_MARK_CONFLICTED;
    else if (old != KERF_MARK_NONE && old != mark)
        mark = KERF_MARK_MODIFIED;
    if (*parent == '\0' || mark == old) {
        g_free(parent);
        return;
    }
    mark_parents(marks, parent, mark);
    g_hash_table_insert(marks->by_path, parent, GINT_TO_POINTER(mark));
}

static void
record_loss(KerfMarks *marks, const char *path)
{
    g_autofree char *parent = kerf_browser_parent(path);
    GHashTable *losses = kerf_marks_losses(marks, parent);
    if (losses == NULL) {
        losses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_insert(marks->losses, g_strdup(parent), losses);
        if (*parent != '\0')
            record_loss(marks, parent);
    }
    g_hash_table_add(losses, g_strdup(path));
}

static int
compare_paths(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

KerfMarks *
kerf_marks_new(const cJSON *status)
{
    KerfMarks *marks = g_new(KerfMarks, 1);
    *marks = (KerfMarks){
        kerf_json_get_bool(status, "repository", FALSE),
        g_ptr_array_new_with_free_func(g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref),
    };
    KERF_JSON_FOREACH(file, kerf_json_get(status, "files")) {
        const char *path = kerf_json_get_string(file, "path", "");
        KerfMark mark = mark_named(kerf_json_get_string(file, "status", ""));
        /* After git rm --cached, a file is both deleted and untracked. */
        gboolean first = g_hash_table_insert(marks->by_path, g_strdup(path), GINT_TO_POINTER(mark));
        if (mark == KERF_MARK_IGNORED)
            continue;
        if (first)
            g_ptr_array_add(marks->changed, g_strdup(path));
        mark_parents(marks, path, mark);
        if (mark == KERF_MARK_DELETED)
            record_loss(marks, path);
    }
    g_ptr_array_sort(marks->changed, compare_paths);
    return marks;
}

void
kerf_marks_free(KerfMarks *marks)
{
    g_ptr_array_unref(marks->changed);
    g_hash_table_unref(marks->by_path);
    g_hash_table_unref(marks->losses);
    g_free(marks);
}

KerfMark
kerf_marks_get(const KerfMarks *marks, const char *path)
{
    KerfMark mark = own_mark(marks, path);
    if (mark != KERF_MARK_NONE || *path == '\0')
        return mark;
    g_autofree char *parent = kerf_browser_parent(path);
    return kerf_marks_get(marks, parent) == KERF_MARK_IGNORED ? KERF_MARK_IGNORED : KERF_MARK_NONE;
}

GHashTable *
kerf_marks_losses(const KerfMarks *marks, const char *folder)
{
    return g_hash_table_lookup(marks->losses, folder);
}
