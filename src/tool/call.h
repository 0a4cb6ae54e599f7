/* call.h: the state of one tool call, private to this library. */
#pragma once

#include <kerf/tool.h>

struct KerfCall {
    const KerfHost *host;
    KerfHostCall *handle;
    cJSON *arguments;
    cJSON *result; /* what `finish` will get */
};
