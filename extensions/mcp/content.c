#include "content.h"

#include "base/picture.h"

void
mcp_content_add_line(McpContent *content, const char *format, ...)
{
    if (content->text->len > 0)
        g_string_append_c(content->text, '\n');
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(content->text, format, args);
    va_end(args);
}

static void
add_image(McpContent *content, const char *bytes, gsize length)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) picture = kerf_picture_new(NULL, bytes, length, &error);
    if (picture == NULL || content->images == KERF_PICTURES_COUNT ||
        content->image_bytes + length > KERF_PICTURES_BYTES) {
        mcp_content_add_line(content, "[An image is left out. %s]",
                             picture == NULL ? error->message : "There are too many.");
        return;
    }
    content->images++;
    content->image_bytes += length;
    g_autofree char *label = kerf_picture_label(picture);
    mcp_content_add_line(content, "%s", label);
    kerf_call_add_image(content->call, kerf_json_pick(picture, "base64", NULL));
}

static void
add_binary(McpContent *content, const cJSON *object, const char *key)
{
    gsize length;
    g_autofree char *bytes =
        (char *)g_base64_decode(kerf_json_get_string(object, key, ""), &length);
    if (kerf_picture_is_one(bytes, length))
        add_image(content, bytes, length);
    else if (g_str_equal(key, "blob") && g_utf8_validate_len(bytes, length, NULL))
        mcp_content_add_line(content, "%.*s", (int)length, bytes);
    else
        mcp_content_add_line(content, "[%zu bytes of %s are left out.]", length,
                             kerf_json_get_string(object, "mimeType", "binary data"));
}

void
mcp_content_add_resource(McpContent *content, const cJSON *resource)
{
    mcp_content_add_line(content, "[%s]", kerf_json_get_string(resource, "uri", "resource"));
    if (kerf_json_get(resource, "blob") != NULL)
        add_binary(content, resource, "blob");
    else
        mcp_content_add_line(content, "%s", kerf_json_get_string(resource, "text", ""));
}

void
mcp_content_add(McpContent *content, const cJSON *block)
{
    if (kerf_json_has_type(block, "text")) {
        mcp_content_add_line(content, "%s", kerf_json_get_string(block, "text", ""));
    } else if (kerf_json_has_type(block, "image") || kerf_json_has_type(block, "audio")) {
        add_binary(content, block, "data");
    } else if (kerf_json_has_type(block, "resource")) {
        mcp_content_add_resource(content, kerf_json_get(block, "resource"));
    } else {
        g_autofree char *printed = kerf_json_print(block);
        mcp_content_add_line(content, "%s", printed);
    }
}

char *
mcp_content_finish(McpContent *content, const McpSetup *setup)
{
    g_autofree char *text = g_string_free(content->text, FALSE);
    return mcp_setup_hide(setup, text);
}
