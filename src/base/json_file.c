#include "base/json_file.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { MOST_MB = 1 };

cJSON *
kerf_json_file_read(const char *path, GError **error)
{
    g_autoptr(GError) fault = NULL;
    gsize length = 0;
    g_autofree char *bytes = kerf_file_read(path, MOST_MB, &length, &fault);
    return kerf_json_file_parse(path, bytes, length, fault, error);
}

cJSON *
kerf_json_file_parse(const char *path, const char *bytes, gsize length, const GError *unread,
                     GError **error)
{
    if (g_error_matches(unread, KERF_ERROR, KERF_ERROR_NOT_FOUND))
        return cJSON_CreateObject();
    if (bytes == NULL) {
        g_propagate_error(error, g_error_copy(unread));
        return NULL;
    }
    g_autoptr(GError) fault = NULL;
    gsize bom = kerf_text_bom_length(bytes, length);
    if (bom + strspn(bytes + bom, " \t\r\n") == length)
        return cJSON_CreateObject();

    g_autoptr(cJSON) object = kerf_json_parse(bytes + bom, length - bom, &fault);
    if (cJSON_IsObject(object))
        return g_steal_pointer(&object);
    kerf_fail(error, KERF_ERROR_INVALID, "%s is %s.", path,
              fault != NULL ? fault->message : "not a JSON object");
    return NULL;
}

/* As people write it: cJSON indents with tabs, and puts one after each colon too. */
static char *
print_for_people(const cJSON *object)
{
    g_autofree char *printed = cJSON_Print(object);
    GString *text = g_string_new(printed);
    g_string_replace(text, ":\t", ": ", 0);
    g_string_replace(text, "\t", "  ", 0);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

gboolean
kerf_json_file_edit(const char *path, KerfJsonEditFunc edit, gpointer data, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_auto(KerfFd) lock = g_mkdir_with_parents(folder, 0700) == 0
                              ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                              : -1;
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) != 0)
        return kerf_fail_errno(error, "Cannot save %s", path);

    g_autoptr(cJSON) object = kerf_json_file_read(path, error);
    if (object == NULL || !edit(object, data, error))
        return FALSE;
    g_autofree char *text = print_for_people(object);
    g_autofree char *target = realpath(path, NULL);
    return g_file_set_contents_full(target != NULL ? target : path, text, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}
