#include "terminal/input/history.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define CURRENT "history.jsonl"
#define OLDER "history.1.jsonl"

enum { LONGEST_TEXT = 64 << 10, FULL = 512 << 10, MOST_READ = 2 * FULL };

/* Another kerf may be doing the same, or may have done it since `fd` was opened. */
static void
retire(int fd, const struct stat *opened, const char *path)
{
    g_autofree char *older = kerf_path_state(OLDER);
    struct stat named;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 && stat(path, &named) == 0 &&
        named.st_ino == opened->st_ino && rename(path, older) != 0)
        g_debug("%s stays, to be renamed after the next prompt", path);
}

gboolean
kerf_prompts_save(const char *text, const char *folder, GError **error)
{
    if (strlen(text) > LONGEST_TEXT)
        return TRUE;
    g_autofree char *state = kerf_path_state(NULL);
    g_autofree char *path = kerf_path_state(CURRENT);
    g_mkdir_with_parents(state, 0700);
    g_auto(KerfFd) fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat status;
    char last = '\n';
    if (fd < 0 || fstat(fd, &status) != 0 ||
        (status.st_size > 0 && pread(fd, &last, 1, status.st_size - 1) < 0))
        return kerf_fail_errno(error, "Cannot open %s", path);

    g_autoptr(cJSON) entry =
        kerf_json_object("text", kerf_json_string(text), "cwd", kerf_json_string(folder), "time",
                         kerf_json_int(g_get_real_time() / G_USEC_PER_SEC), NULL);
    g_autofree char *printed = kerf_json_print(entry);
    g_autofree char *line = g_strconcat(last == '\n' ? "" : "\n", printed, "\n", NULL);
    if (!kerf_fd_write(fd, line, strlen(line)))
        return kerf_fail_errno(error, "Cannot write %s", path);
    if (status.st_size >= FULL)
        retire(fd, &status, path);
    return TRUE;
}

/* Both get the texts oldest first. */
static void
read_entries(const char *name, const char *folder, GPtrArray *here, GPtrArray *elsewhere)
{
    g_autofree char *path = kerf_path_state(name);
    g_auto(KerfFd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || status.st_size == 0)
        return;
    gsize wanted = MIN(status.st_size, MOST_READ);
    g_autofree char *bytes = g_malloc(wanted);
    gssize length = pread(fd, bytes, wanted, status.st_size - (off_t)wanted);
    if (length <= 0)
        return;
    const char *stop = bytes + length;
    for (const char *at = bytes + kerf_text_bom_length(bytes, length); at < stop;) {
        const char *newline = memchr(at, '\n', stop - at), *end = newline ? newline : stop;
        g_autoptr(cJSON) entry = kerf_json_parse(at, end - at, NULL);
        const char *text = kerf_json_get_string(entry, "text", "");
        gboolean is_here = g_str_equal(kerf_json_get_string(entry, "cwd", ""), folder);
        if (*text != '\0')
            g_ptr_array_add(is_here ? here : elsewhere, g_strdup(text));
        at = end + (end < stop);
    }
}

GPtrArray *
kerf_prompts_load(const GPtrArray *own, const char *folder)
{
    g_autoptr(GPtrArray) here = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) elsewhere = g_ptr_array_new_with_free_func(g_free);
    read_entries(OLDER, folder, here, elsewhere);
    read_entries(CURRENT, folder, here, elsewhere);

    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *const parts[] = { own, here, elsewhere };
    for (gsize part = 0; part < G_N_ELEMENTS(parts); part++)
        for (guint i = parts[part]->len; i-- > 0;)
            if (g_hash_table_add(seen, parts[part]->pdata[i]))
                g_ptr_array_add(all, g_strdup(parts[part]->pdata[i]));
    return all;
}
