#include "extension/schema.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

static gboolean check(const cJSON *schema, cJSON *value, const char *where, GError **error);

static const char *
type_of(const cJSON *value)
{
    if (cJSON_IsNumber(value)) {
        double number = value->valuedouble;
        return ABS(number) < 9e18 && number == (double)(gint64)number ? "integer" : "number";
    }
    return cJSON_IsString(value)   ? "string"
           : cJSON_IsBool(value)   ? "boolean"
           : cJSON_IsArray(value)  ? "array"
           : cJSON_IsObject(value) ? "object"
                                   : "null";
}

/* `type` is a name, a list of names, or absent. */
static gboolean
allows_type(const cJSON *type, const char *actual)
{
    if (cJSON_IsString(type)) {
        return strcmp(type->valuestring, actual) == 0 ||
               (strcmp(type->valuestring, "number") == 0 && strcmp(actual, "integer") == 0);
    }
    KERF_JSON_FOREACH(choice, type) {
        if (allows_type(choice, actual))
            return TRUE;
    }
    return type == NULL;
}

static gboolean
check_type(const cJSON *schema, const cJSON *value, const char *where, GError **error)
{
    const cJSON *type = kerf_json_get(schema, "type");
    if (allows_type(type, type_of(value)))
        return TRUE;
    g_autofree char *wanted =
        cJSON_IsString(type) ? g_strdup(type->valuestring) : kerf_json_print(type);
    return kerf_fail(error, KERF_ERROR_INVALID, "%s must be of type %s, not %s.",
                     *where != '\0' ? where : "The arguments", wanted, type_of(value));
}

static gboolean
check_choice(const cJSON *schema, const cJSON *value, const char *where, GError **error)
{
    const cJSON *choices = kerf_json_get(schema, "enum");
    if (choices == NULL)
        return TRUE;
    KERF_JSON_FOREACH(choice, choices) {
        if (cJSON_Compare(choice, value, TRUE))
            return TRUE;
    }
    g_autofree char *printed = kerf_json_print(choices);
    return kerf_fail(error, KERF_ERROR_INVALID, "%s must be one of %s.", where, printed);
}

static gboolean
check_range(const cJSON *schema, const char *least_key, const char *most_key, double amount,
            const char *subject, const char *where, GError **error)
{
    double least = kerf_json_get_double(schema, least_key, amount);
    double most = kerf_json_get_double(schema, most_key, amount);
    if (amount >= least && amount <= most)
        return TRUE;
    return kerf_fail(error, KERF_ERROR_INVALID, "%s%s must be at %s %.15g.", subject, where,
                     amount < least ? "least" : "most", amount < least ? least : most);
}

static gboolean
check_items(const cJSON *schema, const cJSON *array, const char *where, GError **error)
{
    if (!check_range(schema, "minItems", "maxItems", cJSON_GetArraySize(array),
                     "The number of items in ", where, error))
        return FALSE;
    guint index = 0;
    KERF_JSON_FOREACH(item, array) {
        g_autofree char *inner = g_strdup_printf("%s[%u]", where, index++);
        if (!check(kerf_json_get(schema, "items"), item, inner, error))
            return FALSE;
    }
    return TRUE;
}

static char *
member_path(const char *where, const char *name)
{
    return g_strconcat(where, *where != '\0' ? "." : "", name, NULL);
}

static gboolean
fail_unknown(const cJSON *properties, const char *name, const char *inner, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    KERF_JSON_FOREACH(property, cJSON_IsObject(properties) ? properties : NULL)
        g_ptr_array_add(names, property->string);
    const char *nearest = kerf_text_nearest(name, (const char *const *)names->pdata);
    g_autofree char *shown = kerf_text_headline(inner, 100);
    return kerf_fail(error, KERF_ERROR_INVALID, "%s is not a parameter.%s%s%s", shown,
                     nearest ? " Did you mean " : "", nearest ? nearest : "", nearest ? "?" : "");
}

static gboolean
check_member(const cJSON *schema, cJSON *object, cJSON *member, const char *where, GError **error)
{
    const cJSON *properties = kerf_json_get(schema, "properties");
    const cJSON *rule = kerf_json_get(properties, member->string);
    if (rule == NULL)
        rule = kerf_json_get(schema, "additionalProperties");

    if (cJSON_IsNull(member) &&
        (cJSON_IsFalse(rule) || !allows_type(kerf_json_get(rule, "type"), "null"))) {
        cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
        return TRUE;
    }
    g_autofree char *inner = member_path(where, member->string);
    return cJSON_IsFalse(rule) ? fail_unknown(properties, member->string, inner, error)
                               : check(rule, member, inner, error);
}

static gboolean
check_members(const cJSON *schema, cJSON *object, const char *where, GError **error)
{
    for (cJSON *member = object->child, *next; member != NULL; member = next) {
        next = member->next;
        if (!check_member(schema, object, member, where, error))
            return FALSE;
    }
    g_auto(GStrv) required = kerf_json_get_strv(schema, "required");
    for (char **name = required; *name != NULL; name++) {
        g_autofree char *inner = member_path(where, *name);
        if (kerf_json_get(object, *name) == NULL)
            return kerf_fail(error, KERF_ERROR_INVALID, "%s is required.", inner);
    }
    return TRUE;
}

static gboolean
check(const cJSON *schema, cJSON *value, const char *where, GError **error)
{
    if (!cJSON_IsObject(schema))
        return TRUE;
    if (!check_type(schema, value, where, error) || !check_choice(schema, value, where, error))
        return FALSE;
    if (cJSON_IsNumber(value))
        return check_range(schema, "minimum", "maximum", value->valuedouble, "", where, error);
    if (cJSON_IsString(value))
        return check_range(schema, "minLength", "maxLength", g_utf8_strlen(value->valuestring, -1),
                           "The length of ", where, error);
    if (cJSON_IsArray(value))
        return check_items(schema, value, where, error);
    return !cJSON_IsObject(value) || check_members(schema, value, where, error);
}

gboolean
kerf_schema_check(const cJSON *schema, cJSON *value, GError **error)
{
    return check(schema, value, "", error);
}

static void
append_type(GString *text, const cJSON *schema)
{
    const cJSON *items = kerf_json_get(schema, "items");
    if (items != NULL) {
        append_type(text, items);
        g_string_append(text, "[]");
    } else if (kerf_json_get(schema, "properties") != NULL) {
        g_autofree char *members = kerf_schema_signature(schema);
        g_string_append_printf(text, "{%s}", members);
    } else {
        g_string_append(text, kerf_json_get_string(schema, "type", "any"));
    }
}

char *
kerf_schema_signature(const cJSON *schema)
{
    g_auto(GStrv) required = kerf_json_get_strv(schema, "required");
    const cJSON *properties = kerf_json_get(schema, "properties");
    GString *text = g_string_new(NULL);
    KERF_JSON_FOREACH(property, cJSON_IsObject(properties) ? properties : NULL) {
        gboolean needed = g_strv_contains((const char *const *)required, property->string);
        g_string_append_printf(text, "%s%s%s: ", text->len > 0 ? ", " : "", property->string,
                               needed ? "" : "?");
        append_type(text, property);
    }
    return g_string_free(text, FALSE);
}
