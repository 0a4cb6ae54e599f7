#include "provider/compose.h"

cJSON *
kerf_compose_borrow(const cJSON *object, const char *key)
{
    const char *text = kerf_json_get_string(object, key, NULL);
    return text != NULL ? cJSON_CreateStringReference(text) : NULL;
}

cJSON *
kerf_compose_list(cJSON *item)
{
    cJSON *list = cJSON_CreateArray();
    cJSON_AddItemToArray(list, item);
    return list;
}

cJSON *
kerf_compose_arguments(const cJSON *call)
{
    return cJSON_CreateRaw(kerf_json_get_string(call, "arguments", "{}"));
}

cJSON *
kerf_compose_image_url(const cJSON *image)
{
    return kerf_json_printf("data:%s;base64,%s", kerf_json_get_string(image, "mime", ""),
                            kerf_json_get_string(image, "base64", ""));
}

cJSON *
kerf_compose_tool(const cJSON *tool, const char *schema_key)
{
    return kerf_json_object("name", kerf_compose_borrow(tool, "name"), "description",
                            kerf_compose_borrow(tool, "description"), schema_key,
                            kerf_json_copy(kerf_json_get(tool, "parameters")), NULL);
}

cJSON *
kerf_compose_functions(const cJSON *tools)
{
    cJSON *written = cJSON_CreateArray();
    KERF_JSON_FOREACH(tool, tools) {
        cJSON_AddItemToArray(written, kerf_json_typed("function", "function",
                                                      kerf_compose_tool(tool, "parameters"), NULL));
    }
    return written;
}

cJSON *
kerf_compose_effort(const KerfEndpoint *endpoint, cJSON *body)
{
    if (endpoint->effort == KERF_EFFORT_DEFAULT)
        return NULL;
    const char *name = kerf_effort_name(endpoint->effort);
    const cJSON *own = kerf_json_get(kerf_json_get(endpoint->dialect, "efforts"), name);
    if (cJSON_IsString(own))
        return kerf_json_copy(own);
    if (!cJSON_IsObject(own))
        return kerf_json_string(endpoint->effort == KERF_EFFORT_OFF ? "none" : name);
    KERF_JSON_FOREACH(member, own)
        kerf_json_set(body, member->string, kerf_json_copy(member));
    return NULL;
}

void
kerf_compose_mark_cache(cJSON *block)
{
    if (cJSON_IsObject(block))
        kerf_json_set(block, "cache_control", kerf_json_typed("ephemeral", NULL));
}

cJSON *
kerf_compose_last(const cJSON *array)
{
    /* cJSON links the first item back to the last. */
    return kerf_json_first(array) != NULL ? array->child->prev : NULL;
}
