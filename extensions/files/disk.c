#include "disk.h"

#include "base/error.h"
#include "base/sink.h"
#include "base/text.h"
#include "lines.h"

#include <string.h>

enum { SUGGESTIONS = 3 };

static cJSON *
path_params(const char *path)
{
    return kerf_json_object("path", kerf_json_string(path), NULL);
}

FilesKind
files_kind(const cJSON *entry)
{
    static const char *const names[] = { "none", "file", "folder", "link" };
    const char *name = kerf_json_get_string(entry, "kind", "");
    for (FilesKind kind = FILES_NONE; kind < FILES_OTHER; kind++) {
        if (strcmp(name, names[kind]) == 0)
            return kind;
    }
    return FILES_OTHER;
}

FilesStat *
files_stat(KerfCall *call, const char *path, gboolean follow, GError **error)
{
    cJSON *params = path_params(path);
    kerf_json_set(params, "follow", kerf_json_bool(follow));
    g_autoptr(cJSON) result = kerf_call_request(call, "fs.stat", params, error);
    if (result == NULL)
        return NULL;
    FilesStat *stat = g_new(FilesStat, 1);
    *stat = (FilesStat){
        .given = g_strdup(path),
        .resolved = g_strdup(kerf_json_get_string(result, "path", path)),
        .kind = files_kind(result),
        .size = kerf_json_get_int(result, "size", 0),
        .mode = kerf_json_get_int(result, "mode", 0),
        .inside = kerf_json_get_bool(result, "inside", FALSE),
        .secret = kerf_json_get_bool(result, "secret", FALSE),
    };
    return stat;
}

void
files_stat_free(FilesStat *stat)
{
    g_free(stat->given);
    g_free(stat->resolved);
    g_free(stat);
}

/* How unlike two names are, or G_MAXUINT if one would not be taken for the other. */
static guint
name_distance(const char *wanted, const char *name)
{
    guint distance = kerf_text_distance(wanted, name);
    gsize stem = strcspn(wanted + 1, ".") + 1;
    gboolean alike = distance <= strlen(wanted) / 3 + 1 ||
                     (stem > 2 && g_ascii_strncasecmp(wanted, name, stem) == 0);
    return alike ? distance : G_MAXUINT;
}

/* Appends the entries of `folder` that are most like `wanted`. */
static void
append_similar(GString *out, cJSON *entries, const char *folder, const char *wanted)
{
    for (guint count = 0; count < SUGGESTIONS; count++) {
        cJSON *best = NULL;
        guint least = G_MAXUINT;
        KERF_JSON_FOREACH(entry, entries) {
            guint distance = name_distance(wanted, kerf_json_get_string(entry, "name", ""));
            if (distance < least) {
                best = entry;
                least = distance;
            }
        }
        if (best == NULL)
            return;
        g_autofree char *path = g_build_filename(strcmp(folder, ".") == 0 ? "" : folder,
                                                 kerf_json_get_string(best, "name", ""), NULL);
        g_string_append_printf(out, "%s%s", count > 0 ? ", " : "", path);
        cJSON_Delete(cJSON_DetachItemViaPointer(entries, best));
    }
}

/* Looks in the deepest folder of `path` that exists, unless that would need a question. */
static void
append_suggestions(KerfCall *call, GString *out, const char *path)
{
    g_autofree char *missing = g_strdup(path);
    for (;;) {
        g_autofree char *folder = g_path_get_dirname(missing);
        g_autoptr(FilesStat) stat = files_stat(call, folder, TRUE, NULL);
        if (stat == NULL || !stat->inside || stat->secret || strcmp(folder, missing) == 0)
            return;
        if (stat->kind != FILES_NONE) {
            g_autofree char *name = g_path_get_basename(missing);
            g_autoptr(cJSON) entries = files_list(call, folder, NULL);
            append_similar(out, entries, folder, name);
            return;
        }
        g_free(missing);
        missing = g_steal_pointer(&folder);
    }
}

FilesStat *
files_find(KerfCall *call, const char *path, gboolean follow, GError **error)
{
    g_autoptr(FilesStat) stat = files_stat(call, path, follow, error);
    if (stat == NULL || stat->kind != FILES_NONE)
        return g_steal_pointer(&stat);
    g_autoptr(GString) similar = g_string_new(NULL);
    append_suggestions(call, similar, path);
    if (similar->len > 0)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "%s does not exist. Did you mean %s?", path,
                  similar->str);
    else
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "%s does not exist. Look for it with glob.", path);
    return NULL;
}

cJSON *
files_list(KerfCall *call, const char *path, GError **error)
{
    return kerf_call_request(call, "fs.list", path_params(path), error);
}

gboolean
files_stream(KerfCall *call, const char *path, KerfSink sink, gpointer data, GError **error)
{
    g_autoptr(cJSON) result =
        kerf_call_stream(call, "fs.read", path_params(path), sink, data, error);
    return result != NULL;
}

GString *
files_load(KerfCall *call, const FilesStat *stat, GError **error)
{
    if (stat->kind != FILES_FILE) {
        kerf_fail(error, KERF_ERROR_INVALID, "%s is %s. Give the path of a file.", stat->given,
                  stat->kind == FILES_FOLDER ? "a folder" : "not a regular file");
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    KerfBounded bounded = { bytes, FILES_MAX_SIZE };
    if (stat->size <= FILES_MAX_SIZE &&
        !files_stream(call, stat->given, kerf_sink_bounded, &bounded, error))
        return NULL;
    if (stat->size > FILES_MAX_SIZE || bytes->len > FILES_MAX_SIZE) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE,
                  "%s is over %d MiB, too large for this tool. Change it with run_command.",
                  stat->given, FILES_MAX_MEBIBYTES);
        return NULL;
    }
    return g_steal_pointer(&bytes);
}

gboolean
files_check_text(const char *path, const char *bytes, gsize length, GError **error)
{
    if (!files_is_binary(bytes, length))
        return TRUE;
    return kerf_fail(error, KERF_ERROR_INVALID,
                     "%s is a binary or UTF-16 file of a kind that this tool does not take. "
                     "Inspect or convert it with run_command.",
                     path);
}

char *
files_hash(const GString *bytes)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes->str, bytes->len);
}

char *
files_seen_get(KerfCall *call, const char *resolved)
{
    cJSON *params = kerf_json_object("key", kerf_json_string(resolved), NULL);
    g_autoptr(cJSON) result = kerf_call_request(call, "state.get", params, NULL);
    const char *hash = kerf_json_get_string(result, "value", "");
    return *hash != '\0' ? g_strdup(hash) : NULL;
}

void
files_seen_set(KerfCall *call, const char *resolved, const char *hash)
{
    g_autofree char *seen = files_seen_get(call, resolved);
    if (g_strcmp0(seen, hash) == 0)
        return;
    cJSON *params = kerf_json_object("key", kerf_json_string(resolved), "value",
                                     kerf_json_string(hash != NULL ? hash : ""), NULL);
    cJSON_Delete(kerf_call_request(call, "state.set", params, NULL));
}

gboolean
files_is_stale(KerfCall *call, const char *resolved, const char *hash)
{
    g_autofree char *seen = files_seen_get(call, resolved);
    return seen != NULL && strcmp(seen, hash) != 0;
}

gboolean
files_fail_stale(const char *path, GError **error)
{
    return kerf_fail(error, KERF_ERROR_CONFLICT,
                     "%s has changed since you last read it, so nothing was written. Read it "
                     "again, and keep what was changed.",
                     path);
}

cJSON *
files_change(const char *op, const char *path, const char *expect)
{
    return kerf_json_object("op", kerf_json_string(op), "path", kerf_json_string(path), "expect",
                            kerf_json_string(expect), NULL);
}

cJSON *
files_change_write(const char *path, const GString *bytes, const char *expect)
{
    g_autofree char *base64 = g_base64_encode((const guchar *)bytes->str, bytes->len);
    cJSON *change = files_change("write", path, expect);
    kerf_json_set(change, "base64", kerf_json_string(base64));
    return change;
}

/* After a conflict, such as the user amending a change, the model does not know what the files
 * hold. A record that no longer matches shows that by itself, but a file may have had none. */
static void
doubt_content(KerfCall *call, const char *path, const char *expect)
{
    g_autoptr(FilesStat) stat = path != NULL ? files_stat(call, path, TRUE, NULL) : NULL;
    if (stat == NULL || stat->kind != FILES_FILE)
        return;
    g_autofree char *seen = files_seen_get(call, stat->resolved);
    if (seen == NULL)
        files_seen_set(call, stat->resolved, *expect != '\0' ? expect : "unread");
}

static cJSON *
request_changes(KerfCall *call, cJSON *changes, GError **error)
{
    g_autoptr(cJSON) targets = cJSON_CreateArray();
    KERF_JSON_FOREACH(change, changes)
        cJSON_AddItemToArray(targets, kerf_json_pick(change, "path", "to", "expect", NULL));
    g_autoptr(GError) fault = NULL;
    cJSON *params = kerf_json_object("changes", changes, NULL);
    cJSON *result = kerf_call_request(call, "changes.propose", params, &fault);
    if (result != NULL)
        return result;
    KERF_JSON_FOREACH(target, fault->code == KERF_ERROR_CONFLICT ? targets : NULL) {
        doubt_content(call, kerf_json_get_string(target, "path", NULL),
                      kerf_json_get_string(target, "expect", ""));
        doubt_content(call, kerf_json_get_string(target, "to", NULL), "");
    }
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}

cJSON *
files_propose(KerfCall *call, cJSON *changes, GError **error)
{
    if (!cJSON_IsArray(changes)) {
        cJSON *only = changes;
        changes = cJSON_CreateArray();
        cJSON_AddItemToArray(changes, only);
    }
    g_autoptr(cJSON) result = request_changes(call, changes, error);
    if (result == NULL)
        return NULL;
    gint64 added = 0, removed = 0;
    KERF_JSON_FOREACH(file, kerf_json_get(result, "files")) {
        added += kerf_json_get_int(file, "added", 0);
        removed += kerf_json_get_int(file, "removed", 0);
    }
    kerf_call_set_summary(call, "+%" G_GINT64_FORMAT " -%" G_GINT64_FORMAT, added, removed);
    return kerf_json_steal(result, "files");
}
