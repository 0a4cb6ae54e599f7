#include "journal/blobs.h"

#include "base/fd.h"
#include "base/sync.h"
#include "journal/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

/* A session has one writer, so one temporary name will do. */
#define UNFINISHED "new"

enum { INLINE_SIZE = 32 * 1024, HASH_LENGTH = 64 };

static int
open_folder(int sessions, const char *id)
{
    return openat(sessions, id, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static GMappedFile *
map_blob(int folder, const char *hash)
{
    g_auto(KerfFd) fd = openat(folder, hash, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return fd >= 0 ? g_mapped_file_new_from_fd(fd, FALSE, NULL) : NULL;
}

static gboolean
is_saved(int folder, const char *hash, const char *text)
{
    g_autoptr(GMappedFile) file = map_blob(folder, hash);
    return file != NULL && g_mapped_file_get_length(file) == strlen(text) &&
           memcmp(g_mapped_file_get_contents(file), text, strlen(text)) == 0;
}

static gboolean
save_blob(const char *root, int sessions, const char *id, const char *hash, const char *text)
{
    if (mkdirat(sessions, id, 0700) != 0 && errno != EEXIST)
        return FALSE;
    g_auto(KerfFd) folder = open_folder(sessions, id);
    g_autofree char *name = g_build_filename(id, hash, NULL);
    g_autofree char *path = kerf_journal_folder_path(root, name);
    kerf_sync_new_later(path, 1);
    /* Replacing one would put an earlier turn at the mercy of a power cut. */
    return folder >= 0 && (is_saved(folder, hash, text) ||
                           ((unlinkat(folder, UNFINISHED, 0) == 0 || errno == ENOENT) &&
                            kerf_fd_create(folder, UNFINISHED, text, strlen(text)) &&
                            renameat(folder, UNFINISHED, folder, hash) == 0));
}

void
kerf_blobs_sweep(int sessions, const char *id)
{
    g_auto(KerfFd) folder = open_folder(sessions, id);
    if (folder >= 0)
        unlinkat(folder, UNFINISHED, 0);
}

char *
kerf_blobs_pack(const char *root, int sessions, const char *id, const cJSON *record)
{
    const cJSON *images = kerf_json_get(record, "images");
    if (kerf_json_get(kerf_json_first(images), "base64") == NULL)
        images = NULL;
    g_autofree char *line = images == NULL ? kerf_json_print(record) : NULL;
    if (line != NULL && strlen(line) <= INLINE_SIZE)
        return g_steal_pointer(&line);

    g_autoptr(cJSON) packed = cJSON_CreateObject();
    g_autoptr(cJSON) blobs = cJSON_CreateObject();
    KERF_JSON_FOREACH(member, record) {
        g_autofree char *text = kerf_json_print(member);
        if (member != images && strlen(text) <= INLINE_SIZE) {
            cJSON_AddRawToObject(packed, member->string, text);
            continue;
        }
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
        if (!save_blob(root, sessions, id, hash, text))
            return NULL;
        kerf_json_set(blobs, member->string, kerf_json_string(hash));
    }
    kerf_json_set(packed, "blobs", g_steal_pointer(&blobs));
    return kerf_json_print(packed);
}

static cJSON *
load_blob(int folder, const char *hash)
{
    if (hash == NULL || strspn(hash, "0123456789abcdef") != HASH_LENGTH || hash[HASH_LENGTH] != 0)
        return NULL;
    g_autoptr(GMappedFile) file = map_blob(folder, hash);
    if (file == NULL || g_mapped_file_get_length(file) == 0)
        return NULL;
    return kerf_json_parse(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), NULL);
}

gboolean
kerf_blobs_unpack(int sessions, const char *id, cJSON *record)
{
    g_autoptr(cJSON) blobs = kerf_json_steal(record, "blobs");
    if (!cJSON_IsObject(blobs))
        return TRUE;
    g_auto(KerfFd) folder = open_folder(sessions, id);
    gboolean whole = TRUE;
    KERF_JSON_FOREACH(blob, blobs) {
        cJSON *value = load_blob(folder, cJSON_GetStringValue(blob));
        whole = whole && value != NULL;
        kerf_json_set(record, blob->string, value);
    }
    return whole;
}
