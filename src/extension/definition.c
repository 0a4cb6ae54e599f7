#include "extension/definition.h"

#include "base/error.h"

enum { MAX_NAME = 64 };

static const struct {
    const char *list, *noun, *letters;
} parts[] = {
    [KERF_PART_TOOL] = { "tools", "tool", G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-" },
    [KERF_PART_COMMAND] = { "commands", "command", G_CSET_a_2_z G_CSET_DIGITS "_-" },
    [KERF_PART_SETTING] = { "settings", "setting", G_CSET_a_2_z G_CSET_DIGITS "_" },
};

const char *
kerf_part_list(KerfPart part)
{
    return parts[part].list;
}

const char *
kerf_definition_name(const cJSON *definition)
{
    return kerf_json_get_string(definition, "name", "");
}

gboolean
kerf_definition_check(KerfPart part, const cJSON *definition, GError **error)
{
    const char *name = kerf_definition_name(definition);
    gsize length = strspn(name, parts[part].letters);
    gboolean starts_well = g_ascii_isalpha(*name) || *name == '_' ||
                           (part != KERF_PART_TOOL && g_ascii_isdigit(*name));
    if (name[length] != '\0' || length > MAX_NAME || !starts_well)
        return kerf_fail(error, KERF_ERROR_INVALID, "\"%s\" is not a valid name for a %s.", name,
                         parts[part].noun);
    gboolean described = kerf_json_get_string(definition, "description", NULL) != NULL;
    if (part != KERF_PART_TOOL)
        return described || kerf_fail(error, KERF_ERROR_INVALID, "The %s %s needs a description.",
                                      parts[part].noun, name);
    if (!described || !cJSON_IsObject(kerf_json_get(definition, "parameters")) ||
        kerf_may_from_effect(kerf_json_get_string(definition, "effect", NULL)) == 0)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "The tool %s needs a description, parameters and a known effect.", name);
    return TRUE;
}

/* llama.cpp unrolls such bounds into its grammar, and if that grows too large it lets the model
 * write any call at all. kerf still checks them. */
static void
drop_upper_bounds(cJSON *schema)
{
    for (const char *const *key = (const char *const[]){ "maxLength", "maxItems", NULL };
         *key != NULL; key++) {
        if (cJSON_IsNumber(kerf_json_get(schema, *key)))
            kerf_json_set(schema, *key, NULL);
    }
    KERF_JSON_FOREACH(member, schema)
        drop_upper_bounds(member);
}

cJSON *
kerf_definition_as_sent(const cJSON *tool)
{
    cJSON *entry = kerf_json_pick(tool, "name", "description", "parameters", NULL);
    drop_upper_bounds(entry);
    return entry;
}

KerfMay
kerf_may_from_effect(const char *effect)
{
    const char *const names[] = { "read", "write", "execute", "network", "state" };
    for (guint bit = 0; bit < G_N_ELEMENTS(names); bit++) {
        if (g_strcmp0(effect, names[bit]) == 0)
            return 1 << bit;
    }
    return 0;
}
