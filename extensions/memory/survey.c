#include "survey.h"

#include "journal/reader.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

typedef struct {
    int sessions;
    GArray *items;
    guint from, to;
} Share;

static void
clear_item(gpointer item)
{
    g_free(((IndexItem *)item)->id);
}

/* Each item comes with its file's name, and is left with its id. */
static gpointer
stamp_share(gpointer data)
{
    const Share *share = data;
    for (guint i = share->from; i < share->to; i++) {
        IndexItem *item = &g_array_index(share->items, IndexItem, i);
        struct stat status = { 0 };
        fstatat(share->sessions, item->id, &status, AT_SYMLINK_NOFOLLOW);
        *strrchr(item->id, '.') = '\0';
        guint64 mixed =
            (g_str_hash(item->id) * 1000003ULL + status.st_size) * 1000003 + status.st_ctim.tv_nsec;
        item->stamp = (gint64)((guint64)status.st_mtime << 30 | (mixed * 0x9E3779B97F4A7C15) >> 34);
    }
    return NULL;
}

GArray *
survey(int sessions, const char *own_id)
{
    GArray *items = g_array_new(FALSE, FALSE, sizeof(IndexItem));
    g_array_set_clear_func(items, clear_item);
    DIR *folder = sessions >= 0 ? fdopendir(fcntl(sessions, F_DUPFD_CLOEXEC, 0)) : NULL;
    if (folder == NULL)
        return items;
    g_autofree char *own = g_strconcat(own_id, KERF_JOURNAL_SUFFIX, NULL);
    for (const struct dirent *file; (file = readdir(folder)) != NULL;) {
        if (g_str_has_suffix(file->d_name, KERF_JOURNAL_SUFFIX) && !g_str_equal(file->d_name, own))
            g_array_append_vals(items, &(IndexItem){ .id = g_strdup(file->d_name) }, 1);
    }
    closedir(folder);

    /* Among thousands of sessions this is half of a search's time, so two threads share it. */
    Share first = { sessions, items, 0, items->len / 2 },
          second = { sessions, items, first.to, items->len };
    GThread *helper = g_thread_new("kerf-survey", stamp_share, &first);
    stamp_share(&second);
    g_thread_join(helper);
    return items;
}
