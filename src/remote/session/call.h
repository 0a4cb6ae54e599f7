/* call.h: how the command line, which links no HTTP library, asks a server one thing. */
#pragma once

#include "base/json.h"

/* Blocks, and returns the result. `body` may be NULL. */
typedef cJSON *KerfRemoteCallFunc(const char *url, const char *method, const char *path,
                                  const cJSON *body, GError **error);

#define KERF_REMOTE_CALL_SYMBOL "kerf_remote_call"
__attribute__((visibility("default"))) KerfRemoteCallFunc kerf_remote_call;
