/* disk.h: the host's file services, and what the model has seen of each file. */
#pragma once

#include "base/json.h"

#include <kerf/tool.h>

typedef enum { FILES_NONE, FILES_FILE, FILES_FOLDER, FILES_LINK, FILES_OTHER } FilesKind;

typedef struct {
    char *given;    /* as the model wrote it */
    char *resolved; /* without links; absolute only if it is not inside */
    FilesKind kind;
    gint64 size;
    guint mode;
    gboolean inside, secret;
} FilesStat;

FilesKind files_kind(const cJSON *entry);

/* A missing path is no error. Without `follow`, a final link is described itself. */
FilesStat *files_stat(KerfCall *call, const char *path, gboolean follow, GError **error);

/* The same, but a missing path is an error that suggests names. */
FilesStat *files_find(KerfCall *call, const char *path, gboolean follow, GError **error);
void files_stat_free(FilesStat *stat);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FilesStat, files_stat_free)

cJSON *files_list(KerfCall *call, const char *path, GError **error);
gboolean files_stream(KerfCall *call, const char *path, KerfSink sink, gpointer data,
                      GError **error);

/* All of a regular file that is small enough to change. */
GString *files_load(KerfCall *call, const FilesStat *stat, GError **error);

/* Fails if `bytes`, the start of the file at `path`, are not text. */
gboolean files_check_text(const char *path, const char *bytes, gsize length, GError **error);

char *files_hash(const GString *bytes);

/* The hash of a file as the model last read or wrote it, or NULL. */
char *files_seen_get(KerfCall *call, const char *resolved);

/* A NULL hash forgets the file. */
void files_seen_set(KerfCall *call, const char *resolved, const char *hash);

/* Whether the model has seen the file, but with other bytes than those of `hash`. */
gboolean files_is_stale(KerfCall *call, const char *resolved, const char *hash);
gboolean files_fail_stale(const char *path, GError **error);

/* Entries for files_propose. `expect` is a hash, "" for no file, or NULL. */
cJSON *files_change(const char *op, const char *path, const char *expect);
cJSON *files_change_write(const char *path, const GString *bytes, const char *expect);

/* Takes one change or an array of them. Returns the files written, and sets the call's summary. */
cJSON *files_propose(KerfCall *call, cJSON *changes, GError **error);
