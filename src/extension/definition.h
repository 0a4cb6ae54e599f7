/* definition.h: checks what an extension registers. docs/extensions.md has the members. */
#pragma once

#include "base/json.h"

typedef enum { KERF_PART_TOOL, KERF_PART_COMMAND, KERF_PART_SETTING, KERF_PARTS } KerfPart;

/* What a tool declares that it does. */
typedef enum {
    KERF_MAY_READ = 1 << 0,
    KERF_MAY_WRITE = 1 << 1,
    KERF_MAY_EXECUTE = 1 << 2,
    KERF_MAY_NETWORK = 1 << 3,
    KERF_MAY_STATE = 1 << 4,
    KERF_MAY_ALL = (1 << 5) - 1,
} KerfMay;

/* 0 for an unknown name. */
KerfMay kerf_may_from_effect(const char *effect);

/* "tools", "commands" or "settings", as in a manifest. */
const char *kerf_part_list(KerfPart part);

gboolean kerf_definition_check(KerfPart part, const cJSON *definition, GError **error);

/* Borrowed. */
const char *kerf_definition_name(const cJSON *definition);

/* A tool's, as a request has it. */
cJSON *kerf_definition_as_sent(const cJSON *tool);
