#include "base/servers.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/json_file.h"
#include "base/paths.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define FOLDER "serve"

static gboolean
is_running(const char *path)
{
    g_auto(KerfFd) fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0;
}

/* Removes the files of those that have ended. */
static cJSON *
find_by(const char *member, const char *wanted)
{
    g_autofree char *folder = kerf_path_state(FOLDER);
    g_autoptr(GPtrArray) names = kerf_sorted_names(folder);
    cJSON *found = cJSON_CreateArray();
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autoptr(cJSON) server = kerf_json_file_read(path, NULL);
        /* One that is empty is about to be locked. */
        if (kerf_json_first(server) != NULL && !is_running(path))
            unlink(path);
        else if (wanted != NULL &&
                 g_strcmp0(kerf_json_get_string(server, member, NULL), wanted) == 0)
            cJSON_AddItemToArray(found, g_steal_pointer(&server));
    }
    return found;
}

int
kerf_servers_announce(const char *folder, const char *url, const char *token, GError **error)
{
    cJSON_Delete(find_by("url", NULL));
    g_autofree char *parent = kerf_path_state(FOLDER);
    g_autofree char *path = g_build_filename(parent, "XXXXXX.json", NULL);
    g_autoptr(cJSON) server =
        kerf_json_object("url", kerf_json_string(url), "token", kerf_json_string(token), "folder",
                         kerf_json_string(folder), "pid", kerf_json_int(getpid()), NULL);
    g_autofree char *text = kerf_json_print(server);
    g_mkdir_with_parents(parent, 0700);
    g_auto(KerfFd) fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0 && flock(fd, LOCK_EX) == 0 && kerf_fd_write(fd, text, strlen(text)))
        return g_steal_fd(&fd);
    kerf_fail_errno(error, "Cannot write in %s", parent);
    return -1;
}

cJSON *
kerf_servers_list(const char *folder)
{
    g_autofree char *canonical = realpath(folder, NULL);
    return find_by("folder", canonical);
}

char *
kerf_servers_address(const cJSON *server)
{
    return g_strconcat(kerf_json_get_string(server, "url", ""),
                       "/#token=", kerf_json_get_string(server, "token", ""), NULL);
}

int
kerf_servers_claim(GError **error)
{
    g_autofree char *folder = kerf_path_state(FOLDER);
    g_mkdir_with_parents(folder, 0700);
    g_auto(KerfFd) fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0)
        return g_steal_fd(&fd);
    kerf_fail_errno(error, "Cannot write in %s", folder);
    return -1;
}

char *
kerf_servers_token(const char *url)
{
    g_autoptr(cJSON) servers = find_by("url", url);
    return g_strdup(kerf_json_get_string(kerf_json_first(servers), "token", NULL));
}

gboolean
kerf_servers_check_token(const char *token, GError **error)
{
    return g_regex_match_simple("^[\\w.~+/=-]{16,512}\\z", token, G_REGEX_RAW, 0) ||
           kerf_fail(
               error, KERF_ERROR_INVALID,
               "A token, as in KERF_TOKEN, is 16 to 512 letters, digits and characters of ._~+/=-");
}
