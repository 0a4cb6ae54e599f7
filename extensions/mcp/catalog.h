/* catalog.h: asks a server what it has, and offers that to the session as tools and commands. */
#pragma once

#include "link.h"

/* A server's place among the session's. */
typedef struct {
    const McpSetup *setup;
    const char *const *prefixes; /* of them all */
    int index;
    int share; /* how many servers divide the room in a request */
} McpPlace;

/* {tools, prompts, expires?}: two objects of the server's definitions by kerf's names for them, and
 * the deadline after which to ask again. A tool that is kerf's own has `builtin`. */
cJSON *mcp_catalog_fetch(const McpPlace *place, McpLink *link, KerfCall *call,
                         const cJSON *capabilities, gboolean may_sign_in, GError **error);

/* Replaces the server's tools and commands. With a NULL `catalog`, it says only that they will
 * come. */
void mcp_catalog_offer(const McpPlace *place, KerfCall *call, const cJSON *catalog);
