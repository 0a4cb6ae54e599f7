#include "env/codec.h"

#include "base/error.h"

#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

static const char *const endings[] = {
    [KERF_END_EXITED] = "exited",
    [KERF_END_TIMED_OUT] = "timed_out",
    [KERF_END_CANCELLED] = "cancelled",
    [KERF_END_STOPPED] = "stopped",
};

cJSON *
kerf_codec_bytes(const char *bytes, gsize length)
{
    gboolean plain = length == 0 || g_utf8_validate_len(bytes, length, NULL);
    g_autofree char *text = plain ? g_strndup(length > 0 ? bytes : "", length)
                                  : g_base64_encode((const guchar *)bytes, length);
    cJSON *string = cJSON_CreateString(text);
    return plain ? string : kerf_json_object("base64", string, NULL);
}

GBytes *
kerf_codec_read_bytes(const cJSON *value)
{
    if (cJSON_IsString(value))
        return g_bytes_new_take(g_strdup(value->valuestring), strlen(value->valuestring));
    const char *text = kerf_json_get_string(value, "base64", "?");
    const char *padding = text + strspn(text, BASE64);
    if (strlen(text) % 4 != 0 || !g_str_has_prefix("==", padding))
        return NULL;
    gsize length;
    guchar *bytes = g_base64_decode(text, &length);
    return g_bytes_new_take(bytes, length);
}

cJSON *
kerf_codec_name(const char *name)
{
    return name != NULL ? kerf_codec_bytes(name, strlen(name)) : NULL;
}

char *
kerf_codec_read_name(const cJSON *value)
{
    g_autoptr(GBytes) bytes = kerf_codec_read_bytes(value);
    if (bytes == NULL)
        return NULL;
    gsize length;
    const char *data = g_bytes_get_data(bytes, &length);
    g_autofree char *name = g_strndup(length > 0 ? data : "", length);
    return strlen(name) == length ? g_steal_pointer(&name) : NULL;
}

char *
kerf_codec_get_name(const cJSON *object, const char *key)
{
    return kerf_codec_read_name(kerf_json_get(object, key));
}

cJSON *
kerf_codec_strv(const char *const *names)
{
    cJSON *list = names != NULL ? cJSON_CreateArray() : NULL;
    for (; names != NULL && *names != NULL; names++)
        cJSON_AddItemToArray(list, kerf_codec_name(*names));
    return list;
}

cJSON *
kerf_codec_names(const GPtrArray *names)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < names->len; i++)
        cJSON_AddItemToArray(list, kerf_codec_name(names->pdata[i]));
    return list;
}

GPtrArray *
kerf_codec_get_names(const cJSON *object, const char *key)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    KERF_JSON_FOREACH(value, kerf_json_get(object, key)) {
        char *name = kerf_codec_read_name(value);
        if (name != NULL)
            g_ptr_array_add(names, name);
    }
    return names;
}

cJSON *
kerf_codec_info(const KerfFileInfo *info)
{
    return kerf_json_object("path", kerf_codec_name(info->path), "kind",
                            kerf_json_string(kerf_kind_name(info->kind)), "mode",
                            kerf_json_int(info->mode), "size", kerf_json_int(info->size),
                            "modified", kerf_json_int(info->modified), NULL);
}

KerfFileInfo *
kerf_codec_read_info(const cJSON *value)
{
    char *path = kerf_codec_get_name(value, "path");
    KerfFileInfo info = { path != NULL ? path : g_strdup(""),
                          kerf_kind_from_name(kerf_json_get_string(value, "kind", NULL)),
                          kerf_json_get_int(value, "mode", 0), kerf_json_get_int(value, "size", 0),
                          kerf_json_get_int(value, "modified", 0) };
    return g_memdup2(&info, sizeof info);
}

static cJSON *
flag(gboolean set)
{
    return set ? kerf_json_bool(TRUE) : NULL;
}

cJSON *
kerf_codec_image(const KerfImage *image)
{
    cJSON *value = cJSON_CreateObject();
    if (image->kind == KERF_KIND_NONE)
        return value;
    kerf_json_set(value, "kind", kerf_json_string(kerf_kind_name(image->kind)));
    kerf_json_set(value, "mode", kerf_json_int(image->mode));
    if (image->bytes != NULL)
        kerf_json_set(
            value, "bytes",
            kerf_codec_bytes(g_bytes_get_data(image->bytes, NULL), g_bytes_get_size(image->bytes)));
    if (image->size != 0)
        kerf_json_set(value, "size", kerf_json_int(image->size));
    /* A number of nanoseconds would be rounded. */
    if (image->modified != 0)
        kerf_json_set(value, "modified", kerf_json_printf("%" G_GINT64_FORMAT, image->modified));
    kerf_json_set(value, "file", kerf_codec_name(image->file));
    kerf_json_set(value, "spare", flag(image->spare));
    return value;
}

gboolean
kerf_codec_read_image(const cJSON *value, KerfImage *image, GError **error)
{
    const char *kind = kerf_json_get_string(value, "kind", "none");
    kerf_image_clear(image);
    *image = (KerfImage){
        kerf_kind_from_name(kind),
        kerf_json_get_int(value, "mode", 0) & 07777,
        kerf_codec_read_bytes(kerf_json_get(value, "bytes")),
        MAX(kerf_json_get_int(value, "size", 0), 0),
        g_ascii_strtoll(kerf_json_get_string(value, "modified", ""), NULL, 10),
        kerf_codec_get_name(value, "file"),
        kerf_json_get_bool(value, "spare", FALSE),
    };
    if (!cJSON_IsObject(value) || !g_str_equal(kind, kerf_kind_name(image->kind)))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "An image is an object whose \"kind\" is none, file, folder or link.");
    if (image->bytes == NULL &&
        (kerf_json_get(value, "bytes") != NULL || image->kind == KERF_KIND_LINK))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "An image's \"bytes\" are a string or {base64}, and a link needs them.");
    return TRUE;
}

cJSON *
kerf_codec_changeset(const KerfChangeset *changeset)
{
    cJSON *list = cJSON_CreateArray();
    g_autoptr(GPtrArray) changes = kerf_changeset_list_below(changeset, "/");
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        gboolean stays = kerf_image_equal(&change->before, &change->after);
        cJSON_AddItemToArray(
            list, kerf_json_object("path", kerf_codec_name(change->path), "before",
                                   kerf_codec_image(&change->before), "after",
                                   stays ? NULL : kerf_codec_image(&change->after), "moved_from",
                                   kerf_codec_name(change->moved_from), "bulk", flag(change->bulk),
                                   "disturbed", flag(change->disturbed), NULL));
    }
    return list;
}

static gboolean
read_change(const cJSON *value, KerfChangeset *changeset, GError **error)
{
    g_autofree char *path = kerf_codec_get_name(value, "path");
    g_autofree char *plain = path != NULL ? g_canonicalize_filename(path, "/") : NULL;
    if (path == NULL || !g_str_equal(path, plain) || g_str_equal(path, "/") ||
        kerf_changeset_find(changeset, path) != NULL)
        return kerf_fail(
            error, KERF_ERROR_INVALID,
            "Each change needs a \"path\" of its own: an absolute one, without . or ..");
    g_auto(KerfImage) before = { 0 };
    if (!kerf_codec_read_image(kerf_json_get(value, "before"), &before, error))
        return FALSE;
    KerfChange *change = kerf_changeset_add(changeset, path, &before);
    change->moved_from = kerf_codec_get_name(value, "moved_from");
    change->bulk = kerf_json_get_bool(value, "bulk", FALSE);
    change->disturbed = kerf_json_get_bool(value, "disturbed", FALSE);
    const cJSON *after = kerf_json_get(value, "after");
    return after == NULL || kerf_codec_read_image(after, &change->after, error);
}

KerfChangeset *
kerf_codec_read_changeset(const cJSON *value, GError **error)
{
    if (!cJSON_IsArray(value)) {
        kerf_fail(error, KERF_ERROR_INVALID, "\"changes\" must be a list.");
        return NULL;
    }
    g_autoptr(KerfChangeset) changeset = kerf_changeset_new();
    KERF_JSON_FOREACH(change, value) {
        if (!read_change(change, changeset, error))
            return NULL;
    }
    return g_steal_pointer(&changeset);
}

cJSON *
kerf_codec_exit(KerfExit exit)
{
    return kerf_json_object("end", kerf_json_string(endings[exit.end]), "code",
                            kerf_json_int(exit.code), "limit", kerf_json_string(exit.limit), NULL);
}

KerfExit
kerf_codec_read_exit(const cJSON *value)
{
    KerfExit exit = { KERF_END_EXITED, (int)kerf_json_get_int(value, "code", 1),
                      g_intern_string(kerf_json_get_string(value, "limit", NULL)) };
    for (gsize end = 0; end < G_N_ELEMENTS(endings); end++) {
        if (g_str_equal(endings[end], kerf_json_get_string(value, "end", "")))
            exit.end = end;
    }
    return exit;
}
