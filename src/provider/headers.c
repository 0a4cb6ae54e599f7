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

char *
kerf_header_line(const cJSON *header, gboolean sets_type, GError **error)
{
    static const char *const framing[] = { "content-type", "content-length", "transfer-encoding",
                                           NULL };
    const char *name = header->string;
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (*name == '\0' ||
        name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~")] != '\0')
        kerf_fail(error, KERF_ERROR_INVALID,
                  "In \"headers\", a name is empty or holds a space, a colon or another "
                  "character that no header's name has.");
    else if (g_strv_contains(sets_type ? framing + 1 : framing, lower))
        kerf_fail(error, KERF_ERROR_INVALID, "In \"headers\", %s is kerf's to set.", name);
    else if (!cJSON_IsString(header) || !is_printable(header->valuestring))
        kerf_fail(error, KERF_ERROR_INVALID,
                  "In \"headers\", the value of %s must be one line of ASCII text.", name);
    else
        return g_strconcat(name, ": ", header->valuestring, NULL);
    return NULL;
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
        g_autofree char *line = kerf_header_line(header, FALSE, error);
        if (line == NULL)
            return NULL;
        g_strv_builder_add(lines, line);
    }
    g_autofree char *key_line = g_strconcat(wire->key_header, key, NULL);
    if (*key != '\0' && !is_replaced(key_line, custom))
        g_strv_builder_add(lines, key_line);
    if (wire->version_header != NULL && !is_replaced(wire->version_header, custom))
        g_strv_builder_add(lines, wire->version_header);
    return g_strv_builder_end(lines);
}
