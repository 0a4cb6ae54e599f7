#include "headers.h"

#include "base/error.h"

#define MARK "x-mcp-header"
#define TOKEN G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~"

static gboolean
is_plain(const char *value)
{
    for (const char *at = value; *at != '\0'; at++) {
        if (!g_ascii_isprint(*at))
            return FALSE;
    }
    return *value != ' ' && !g_str_has_suffix(value, " ") &&
           !(g_str_has_prefix(value, "=?base64?") && g_str_has_suffix(value, "?="));
}

void
mcp_headers_add(GStrvBuilder *headers, const char *name, const char *value)
{
    g_autofree char *encoded =
        is_plain(value) ? NULL : g_base64_encode((const guchar *)value, strlen(value));
    g_autofree char *line = encoded != NULL ? g_strdup_printf("%s: =?base64?%s?=", name, encoded)
                                            : g_strdup_printf("%s: %s", name, value);
    g_strv_builder_add(headers, line);
}

static gboolean
is_primitive(const cJSON *type)
{
    const char *const primitives[] = { "string", "integer", "boolean", NULL };
    KERF_JSON_FOREACH(choice, type) {
        if (!is_primitive(choice) && g_strcmp0(choice->valuestring, "null") != 0)
            return FALSE;
    }
    return cJSON_IsArray(type) ||
           (cJSON_IsString(type) && g_strv_contains(primitives, type->valuestring));
}

static gboolean
check_mark(const cJSON *schema, gboolean reachable, GHashTable *seen, GError **error)
{
    const char *name = kerf_json_get_string(schema, MARK, "");
    const char *fault = *name == '\0' || name[strspn(name, TOKEN)] != '\0'
                            ? "is not a header's name"
                        : !reachable || !is_primitive(kerf_json_get(schema, "type"))
                            ? "is not on a string, integer or boolean property"
                        : !g_hash_table_add(seen, g_ascii_strdown(name, -1)) ? "is used twice"
                                                                             : NULL;
    return fault == NULL ||
           kerf_fail(error, KERF_ERROR_INVALID, "Its " MARK " \"%s\" %s.", name, fault);
}

/* `reachable` says that only "properties" lead from the root to `schema`. */
static gboolean
check(const cJSON *schema, gboolean reachable, GHashTable *seen, GError **error)
{
    if (kerf_json_get(schema, MARK) != NULL && !check_mark(schema, reachable, seen, error))
        return FALSE;
    KERF_JSON_FOREACH(member, schema) {
        gboolean has_properties = g_strcmp0(member->string, "properties") == 0;
        KERF_JSON_FOREACH(property, has_properties ? member : NULL) {
            if (!check(property, reachable, seen, error))
                return FALSE;
        }
        if (!has_properties && !check(member, FALSE, seen, error))
            return FALSE;
    }
    return TRUE;
}

gboolean
mcp_headers_check(const cJSON *schema, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return check(schema, TRUE, seen, error);
}

void
mcp_headers_mirror(GStrvBuilder *headers, const cJSON *schema, const cJSON *arguments)
{
    KERF_JSON_FOREACH(value, cJSON_IsObject(arguments) ? arguments : NULL) {
        const cJSON *property = kerf_json_get(kerf_json_get(schema, "properties"), value->string);
        const char *mark = kerf_json_get_string(property, MARK, NULL);
        mcp_headers_mirror(headers, property, value);
        if (mark == NULL || cJSON_IsNull(value))
            continue;
        g_autofree char *name = g_strconcat("Mcp-Param-", mark, NULL);
        g_autofree char *text = cJSON_IsNumber(value) ? g_strdup_printf("%.0f", value->valuedouble)
                                                      : kerf_json_print(value);
        mcp_headers_add(headers, name, cJSON_IsString(value) ? value->valuestring : text);
    }
}
