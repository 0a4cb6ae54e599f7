#include "journal/journal.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/text.h"
#include "journal/blobs.h"
#include "journal/folder.h"
#include "journal/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

struct KerfJournal {
    char *root, *id, *name;
    int sessions, fd; /* -1 until the file exists */
    gboolean torn;    /* the file ends in the middle of a line */
    GQueue backlog;   /* records that could not be written yet */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfJournal, kerf_journal_free)

KerfJournal *
kerf_journal_new(const char *root, const char *id)
{
    KerfJournal *journal = g_new(KerfJournal, 1);
    *journal =
        (KerfJournal){ g_strdup(root), g_strdup(id), g_strconcat(id, KERF_JOURNAL_SUFFIX, NULL),
                       .sessions = -1, .fd = -1 };
    return journal;
}

static void
close_file(KerfJournal *journal)
{
    g_auto(KerfFd) fd = g_steal_fd(&journal->fd);
    g_auto(KerfFd) sessions = g_steal_fd(&journal->sessions);
}

/* On failure errno says why. */
static gboolean
open_file(KerfJournal *journal, gboolean create)
{
    int flags = O_RDWR | O_APPEND | O_NOFOLLOW | O_CLOEXEC | (create ? O_CREAT : 0);
    journal->sessions = kerf_journal_folder_open(journal->root, create);
    if (journal->sessions >= 0)
        journal->fd = openat(journal->sessions, journal->name, flags, 0600);
    if (journal->fd >= 0 && flock(journal->fd, LOCK_EX | LOCK_NB) == 0)
        return TRUE;
    close_file(journal);
    return FALSE;
}

static gboolean
write_record(KerfJournal *journal, const cJSON *record)
{
    g_autofree char *packed = kerf_blobs_pack(journal->sessions, journal->id, record);
    if (packed == NULL)
        return FALSE;
    g_autofree char *line = g_strconcat(journal->torn ? "\n" : "", packed, "\n", NULL);
    off_t end = lseek(journal->fd, 0, SEEK_END);
    if (kerf_fd_write(journal->fd, line, strlen(line))) {
        journal->torn = FALSE;
        return TRUE;
    }
    int saved = errno;
    if (ftruncate(journal->fd, end) != 0)
        journal->torn = TRUE;
    errno = saved;
    return FALSE;
}

static gboolean
write_backlog(KerfJournal *journal)
{
    if (journal->fd < 0 && !open_file(journal, TRUE))
        return FALSE;
    while (journal->backlog.head != NULL && write_record(journal, journal->backlog.head->data))
        cJSON_Delete(g_queue_pop_head(&journal->backlog));
    return journal->backlog.head == NULL;
}

/* Puts the file back if it was deleted while open, as `git clean -x` does. */
static gboolean
restore_if_deleted(KerfJournal *journal)
{
    struct stat status;
    if (journal->fd < 0 || fstat(journal->fd, &status) != 0 || status.st_nlink > 0)
        return TRUE;
    g_autoptr(GMappedFile) old = g_mapped_file_new_from_fd(journal->fd, FALSE, NULL);
    g_auto(KerfFd) old_fd = g_steal_fd(&journal->fd);
    close_file(journal);
    if (old != NULL && open_file(journal, TRUE) && ftruncate(journal->fd, 0) == 0 &&
        kerf_fd_write(journal->fd, g_mapped_file_get_contents(old), g_mapped_file_get_length(old)))
        return TRUE;
    close_file(journal);
    journal->fd = g_steal_fd(&old_fd);
    return FALSE;
}

gboolean
kerf_journal_append(KerfJournal *journal, const cJSON *record, GError **error)
{
    if (restore_if_deleted(journal) && write_backlog(journal) && write_record(journal, record))
        return TRUE;

    int number = errno;
    gboolean for_good = journal->fd < 0 && (number == EACCES || number == EROFS ||
                                            number == EPERM || number == ENOTDIR);
    g_queue_push_tail(&journal->backlog, kerf_json_copy(record));
    return kerf_fail(error, for_good ? KERF_ERROR_DENIED : KERF_ERROR_FAILED,
                     "Cannot save the session in %s/.agents/" KERF_JOURNAL_FOLDER ": %s.",
                     journal->root, g_strerror(number));
}

void
kerf_journal_sync(KerfJournal *journal)
{
    if (journal->fd >= 0)
        fdatasync(journal->fd);
}

void
kerf_journal_free(KerfJournal *journal)
{
    if (journal->backlog.head != NULL)
        write_backlog(journal);
    g_queue_clear_full(&journal->backlog, (GDestroyNotify)cJSON_Delete);
    close_file(journal);
    g_free(journal->root);
    g_free(journal->id);
    g_free(journal->name);
    g_free(journal);
}

KerfJournal *
kerf_journal_open(const char *root, const char *id, GPtrArray *records, GPtrArray *notices,
                  GError **error)
{
    g_autoptr(KerfJournal) journal = kerf_journal_new(root, id);
    if (!open_file(journal, FALSE)) {
        if (errno == EWOULDBLOCK)
            kerf_fail(error, KERF_ERROR_CONFLICT, "Session %s is already open in kerf.", id);
        else
            kerf_fail_errno(error, "Cannot open session %s", id);
        return NULL;
    }
    KerfReading reading = { .sessions = journal->sessions, .id = id, .records = records };
    if (!kerf_reader_read(&reading, journal->fd, error))
        return NULL;
    journal->torn = reading.torn;
    if (reading.damaged > 0) {
        g_autofree char *lines = kerf_text_count(reading.damaged, "damaged line", "damaged lines");
        g_ptr_array_add(
            notices, g_strdup_printf("The session file has %s, from line %u. The rest is loaded.",
                                     lines, reading.first_damaged));
    }

    const cJSON *header = records->len > 0 ? records->pdata[0] : NULL;
    if (kerf_json_get_int(header, "format", 0) > KERF_JOURNAL_FORMAT) {
        kerf_fail(error, KERF_ERROR_INVALID, "Session %s was saved by a later version of kerf.",
                  id);
        return NULL;
    }
    return g_steal_pointer(&journal);
}
