#include "provider/headers.h"

#include "base/error.h"

#include <string.h>

static gboolean
is_printable(const char *text)
{
    while (g_ascii_isprint(*text))
        text++;
    return *text == '\0';
}

static gboolean
check_custom(const cJSON *header, GError **error)
{
    static const char *const framing[] = { "content-length", "content-type", "transfer-encoding",
                                           NULL };
    const char *name = header->string;
    if (*name == '\0' ||
        name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~")] != '\0') {
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "In \"headers\", a name is empty or holds a space, a colon or another "
                         "character that no header's name has.");
    }
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (g_strv_contains(framing, lower))
        return kerf_fail(error, KERF_ERROR_INVALID, "In \"headers\", %s is kerf's to set.", name);
    if (!cJSON_IsString(header) || !is_printable(header->valuestring)) {
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "In \"headers\", the value of %s must be one line of ASCII text.", name);
    }
    return TRUE;
}

static gboolean
is_replaced(const char *line, const cJSON *custom)
{
    KERF_JSON_FOREACH(header, custom) {
        gsize length = strlen(header->string);
        if (g_ascii_strncasecmp(line, header->string, length) == 0 && line[length] == ':')
            return TRUE;
    }
    return FALSE;
}

GStrv
kerf_headers_new(const KerfWire *wire, const cJSON *settings, GError **error)
{
    g_autofree char *key = g_strstrip(g_strdup(kerf_json_get_string(settings, "api_key", "")));
    if (!is_printable(key)) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "The API key holds a line break or another character that no key has; set "
                  "API_KEY or --api-key again.");
        return NULL;
    }
    const cJSON *custom = kerf_json_get(settings, "headers");
    if (custom != NULL && !cJSON_IsObject(custom)) {
        kerf_fail(error, KERF_ERROR_INVALID, "\"headers\" must be an object of names and values.");
        return NULL;
    }

    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    KERF_JSON_FOREACH(header, custom) {
        if (!check_custom(header, error))
            return NULL;
        g_autofree char *line = g_strconcat(header->string, ": ", header->valuestring, NULL);
        g_strv_builder_add(lines, line);
    }
    g_autofree char *key_line = g_strconcat(wire->key_header, key, NULL);
    if (*key != '\0' && !is_replaced(key_line, custom))
        g_strv_builder_add(lines, key_line);
    if (wire->version_header != NULL && !is_replaced(wire->version_header, custom))
        g_strv_builder_add(lines, wire->version_header);
    return g_strv_builder_end(lines);
}
