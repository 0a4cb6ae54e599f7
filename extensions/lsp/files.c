#include "files.h"

#include "base/error.h"
#include "base/paths.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE_MB = 4, HURRIED_LISTING_MS = 500, LISTING_MS = 10000 };
enum { CREATED = 1, CHANGED, DELETED };

cJSON *
lsp_uri(const LspServer *server, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, server->root);
    g_autofree char *uri = g_filename_to_uri(whole, NULL, NULL);
    return kerf_json_string(uri);
}

char *
lsp_uri_path(const LspServer *server, const char *uri)
{
    g_autofree char *path = g_filename_from_uri(uri, NULL, NULL);
    if (path == NULL || !kerf_path_is_within(path, server->root))
        return g_steal_pointer(&path);
    const char *rest = path + strlen(server->root);
    return g_strdup(rest + strspn(rest, "/"));
}

cJSON *
lsp_file_admit(KerfCall *call, const char *path, GError **error)
{
    g_autoptr(cJSON) info = kerf_call_request(
        call, "fs.stat", kerf_json_object("path", kerf_json_string(path), NULL), error);
    const char *why = !kerf_json_get_bool(info, "inside", FALSE)     ? "outside the workspace"
                      : kerf_json_get_bool(info, "secret", FALSE)    ? "secret"
                      : kerf_json_get_bool(info, "protected", FALSE) ? "protected by a rule"
                                                                     : NULL;
    if (info != NULL && why != NULL)
        kerf_fail(error, KERF_ERROR_DENIED, "%s is %s, so language servers are kept from it.", path,
                  why);
    return why == NULL ? g_steal_pointer(&info) : NULL;
}

LspText *
lsp_file_read(LspUse *use, const cJSON *admitted, GError **error)
{
    const char *path = kerf_json_get_string(admitted, "path", "");
    const char *kind = kerf_json_get_string(admitted, "kind", "");
    if (!g_str_equal(kind, "file")) {
        kerf_fail(error, KERF_ERROR_INVALID, "%s %s.", path,
                  g_str_equal(kind, "none") ? "does not exist" : "is not a file");
        return NULL;
    }
    if (kerf_json_get_int(admitted, "size", 0) > LARGEST_FILE_MB << 20) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "%s is over %d MB.", path, LARGEST_FILE_MB);
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(cJSON) read =
        kerf_call_stream(use->call, "fs.read", kerf_json_pick(admitted, "path", NULL),
                         kerf_sink_append, bytes, error);
    if (read == NULL || (!g_utf8_validate_len(bytes->str, bytes->len, NULL) &&
                         !kerf_fail(error, KERF_ERROR_INVALID, "%s is not UTF-8 text.", path)))
        return NULL;
    return lsp_text_new(g_steal_pointer(&bytes), use->server->counts_bom);
}

/* A type, unlike a glob, does not override .gitignore. */
static cJSON *
ripgrep_argv(const cJSON *setup, const char *word, gboolean whole)
{
    cJSON *argv = kerf_json_strv((const char *const[]){
        "rg", "--no-config", "--no-require-git", "--null", "--glob=!node_modules", "--type=served",
        word == NULL ? "--files" : NULL, NULL });
    KERF_JSON_FOREACH(extension, kerf_json_get(setup, "extensions")) {
        const char *name = extension->valuestring;
        cJSON_AddItemToArray(argv,
                             kerf_json_printf("--type-add=served:*.%s", name + (*name == '.')));
    }
    KERF_JSON_FOREACH(name, word == NULL ? kerf_json_get(setup, "watched") : NULL)
        cJSON_AddItemToArray(argv, kerf_json_printf("--type-add=served:%s", name->valuestring));
    if (word != NULL) {
        cJSON_AddItemToArray(argv, kerf_json_string(whole ? "-lFw" : "-lFi"));
        cJSON_AddItemToArray(argv, kerf_json_printf("--regexp=%s", word));
    }
    cJSON_AddItemToArray(argv, kerf_json_string("./"));
    return argv;
}

GStrv
lsp_files_list(LspUse *use, const char *word, gboolean whole)
{
    gint64 left = use->deadline - kerf_deadline_in(0);
    gint64 timeout = MIN(left, use->hurried ? HURRIED_LISTING_MS : LISTING_MS);
    if (timeout <= 0)
        return NULL;
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(cJSON) end = kerf_call_stream(
        use->call, "process.inspect",
        kerf_json_object("argv", ripgrep_argv(lsp_server_setup(use->server), word, whole),
                         "timeout_ms", kerf_json_int(timeout), NULL),
        kerf_sink_append, output, NULL);
    if (!g_str_equal(kerf_json_get_string(end, "end", ""), "exited"))
        return NULL;
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (const char *at = output->str; at < output->str + output->len; at += strlen(at) + 1) {
        if (g_str_has_prefix(at, "./") && g_utf8_validate(at, -1, NULL))
            g_strv_builder_add(paths, at + strlen("./"));
    }
    return g_strv_builder_end(paths);
}

/* Not through a service, which would judge the rules for each file. */
static char *
stamp_on_disk(const LspServer *server, const char *path)
{
    g_autofree char *whole = g_build_filename(server->root, path, NULL);
    struct stat status = { 0 };
    stat(whole, &status);
    return g_strdup_printf("%ld %ld.%ld", (long)status.st_size, (long)status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec);
}

static GStrv
stamp_all(KerfCall *call, const LspServer *server, const char *const *paths)
{
    g_autoptr(cJSON) files = server->remote ? kerf_call_gather(call, paths, 0, NULL) : NULL;
    if (server->remote && files == NULL)
        return NULL;
    GStrv stamps = g_new0(char *, g_strv_length((char **)paths) + 1), next = stamps;
    KERF_JSON_FOREACH(file, files)
        *next++ = g_strdup(kerf_json_get_string(file, "stamp", ""));
    for (; !server->remote && *paths != NULL; paths++)
        *next++ = stamp_on_disk(server, *paths);
    return stamps;
}

char *
lsp_file_stamp(KerfCall *call, const LspServer *server, const char *path)
{
    g_auto(GStrv) stamps = stamp_all(call, server, (const char *[]){ path, NULL });
    return stamps != NULL ? g_strdup(*stamps) : g_uuid_string_random();
}

gboolean
lsp_file_is_announced(const LspUse *use, const char *path)
{
    const LspServer *server = use->server;
    g_autofree char *stamp = lsp_file_stamp(use->call, server, path);
    return server->stamps != NULL &&
           g_strcmp0(g_hash_table_lookup(server->stamps, path), stamp) == 0;
}

static void
add_change(LspUse *use, cJSON *changes, const char *path, int type)
{
    g_autoptr(cJSON) admitted = lsp_file_admit(use->call, path, NULL);
    if (admitted == NULL)
        return;
    cJSON_AddItemToArray(changes, kerf_json_object("uri", lsp_uri(use->server, path), "type",
                                                   kerf_json_int(type), NULL));
    /* A change to an open document is counted when it is sent. */
    use->server->epoch += !g_hash_table_contains(use->server->documents, path);
}

void
lsp_files_announce(LspUse *use)
{
    LspServer *server = use->server;
    g_auto(GStrv) paths = lsp_files_list(use, NULL, FALSE);
    g_autofree char **stamps =
        paths != NULL ? stamp_all(use->call, server, (const char *const *)paths) : NULL;
    if (stamps == NULL)
        return;
    g_autoptr(GHashTable) old = server->stamps;
    g_autoptr(cJSON) changes = cJSON_CreateArray();
    server->stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (char **path = paths; *path != NULL; path++) {
        char *stamp = stamps[path - paths];
        g_hash_table_insert(server->stamps, g_strdup(*path), stamp);
        const char *before = old != NULL ? g_hash_table_lookup(old, *path) : stamp;
        if (g_strcmp0(before, stamp) != 0)
            add_change(use, changes, *path, before != NULL ? CHANGED : CREATED);
    }
    g_autoptr(GList) known = old != NULL ? g_hash_table_get_keys(old) : NULL;
    for (const GList *path = known; path != NULL; path = path->next) {
        if (!g_hash_table_contains(server->stamps, path->data))
            add_change(use, changes, path->data, DELETED);
    }
    if (changes->child != NULL)
        lsp_use_notify(use, "workspace/didChangeWatchedFiles",
                       kerf_json_object("changes", g_steal_pointer(&changes), NULL));
}
