/* content.h: turns what a server returns into text and images for the model. */
#pragma once

#include "setup.h"

#include <kerf/tool.h>

typedef struct {
    KerfCall *call; /* gets the images */
    GString *text;
    gsize images, image_bytes;
} McpContent;

/* One content block. What the model cannot take becomes a line that says so. */
void mcp_content_add(McpContent *content, const cJSON *block);

/* A {uri, mimeType?, text or blob}. */
void mcp_content_add_resource(McpContent *content, const cJSON *resource);

void mcp_content_add_line(McpContent *content, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Frees it, and returns its text without the server's secrets. */
char *mcp_content_finish(McpContent *content, const McpSetup *setup);
