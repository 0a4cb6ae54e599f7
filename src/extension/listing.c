#include "extension/listing.h"

#include "extension/definition.h"

#define SEPARATOR ", "

enum { MOST_NAME_BYTES = 1500 };

GPtrArray *
kerf_listing_on_demand(const cJSON *tools)
{
    GPtrArray *listed = g_ptr_array_new();
    KERF_JSON_FOREACH(tool, tools) {
        if (kerf_json_get_bool(tool, "on_demand", FALSE))
            g_ptr_array_add(listed, tool);
    }
    return listed;
}

char *
kerf_listing_pattern(const cJSON *tool)
{
    const char *prefix = kerf_json_get_string(tool, "prefix", "");
    return *prefix != '\0' ? g_strconcat(prefix, "*", NULL) : NULL;
}

gsize
kerf_listing_bytes(const cJSON *tool, gboolean by_pattern)
{
    g_autofree char *pattern = by_pattern ? kerf_listing_pattern(tool) : NULL;
    return pattern != NULL ? 0 : strlen(kerf_definition_name(tool)) + strlen(SEPARATOR);
}

gboolean
kerf_listing_goes_by_pattern(const GPtrArray *tools)
{
    gsize bytes = 0;
    for (guint i = 0; i < tools->len; i++)
        bytes += kerf_listing_bytes(tools->pdata[i], FALSE);
    return bytes > MOST_NAME_BYTES;
}

char *
kerf_listing_spell(const GPtrArray *tools)
{
    gboolean by_pattern = kerf_listing_goes_by_pattern(tools);
    GString *names = g_string_new(NULL);
    g_autofree char *last = NULL;
    for (guint i = 0; i < tools->len; i++) {
        g_autofree char *pattern = by_pattern ? kerf_listing_pattern(tools->pdata[i]) : NULL;
        if (pattern == NULL || g_strcmp0(pattern, last) != 0)
            g_string_append_printf(names, "%s%s", i > 0 ? SEPARATOR : "",
                                   pattern != NULL ? pattern
                                                   : kerf_definition_name(tools->pdata[i]));
        g_free(last);
        last = g_steal_pointer(&pattern);
    }
    return g_string_free(names, names->len == 0);
}
